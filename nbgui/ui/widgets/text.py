"""Text on screen that stays text, whatever the user has called a class or a file."""

import html
from typing import Literal, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QLayout, QStackedLayout, QWidget

from nbgui.ui.theme import Tone, tone
from nbgui.ui.widgets.layouts import boxed

Style = Literal["body", "muted", "small", "heading", "strong", "title"]
_Widget = TypeVar("_Widget", bound=QWidget)

_SCALES: dict[Style, float] = {"small": 0.9, "heading": 0.85, "title": 1.35}


def tip(text: str) -> str:
    """For a tooltip, which would render anything that looks like HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For a button or a menu, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def named(widget: _Widget, object_name: str, accessible_name: str) -> _Widget:
    widget.setObjectName(object_name)
    widget.setAccessibleName(accessible_name)
    return widget


def styled(font: QFont, style: Style) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * _SCALES.get(style, 1))
    font.setBold(style in ("heading", "strong", "title"))
    if style == "heading":
        font.setCapitalization(QFont.Capitalization.AllUppercase)
        font.setLetterSpacing(QFont.SpacingType.PercentageSpacing, 106)
    return font


class Label(QLabel):
    """Plain text. `hint` is its tooltip, where the statistical term goes."""

    def __init__(self, text: str = "", style: Style = "body", *, wrap: bool = False, hint: str = "") -> None:
        super().__init__()
        self._tone: Tone = "muted" if style in ("muted", "small", "heading") else "ink"
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setToolTip(tip(hint))
        self.setFont(styled(self.font(), style))
        self.set_tone(self._tone)
        if wrap:
            self.setMinimumWidth(40)

    def set_tone(self, name: Tone) -> None:
        self._tone = name
        if self.palette().windowText().color() != tone(name):
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, tone(name))
            self.setPalette(palette)

    def say(self, text: str) -> None:
        """Set the text, and take up no room where there is none."""
        self.setText(text)
        self.setHidden(not text)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isEnabled():
            self.set_tone(self._tone)


class ElidedLabel(Label):
    """One line of text that is cut short rather than widen its panel."""

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


class Placeholder(QStackedLayout):
    def __init__(self, parent: QWidget, contents: QLayout) -> None:
        super().__init__(parent)
        self.label = Label(style="muted", wrap=True)
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.label.setMargin(32)
        self.addWidget(self.label)
        self.addWidget(boxed(contents))

    def explain(self, reason: str) -> None:
        """Show the reason or, where it is empty, the contents."""
        self.label.setText(reason)
        self.setCurrentIndex(0 if reason else 1)
