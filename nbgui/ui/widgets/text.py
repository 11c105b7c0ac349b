"""Labels, fonts and escaping, which keep the user's names for classes and files from being read as markup."""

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


def tooltip_html(text: str) -> str:
    """Return the text escaped for a tooltip, which would render anything that looks like HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def escape_mnemonics(text: str) -> str:
    """Return the text escaped for a button or a menu, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def named(widget: _Widget, object_name: str, accessible_name: str) -> _Widget:
    """Set the widget's object name and accessible name, and return it."""
    widget.setObjectName(object_name)
    widget.setAccessibleName(accessible_name)
    return widget


def styled(font: QFont, style: Style) -> QFont:
    """Return a copy of the font with the size, weight and capitals of that style."""
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * _SCALES.get(style, 1))
    font.setBold(style in ("heading", "strong", "title"))
    if style == "heading":
        font.setCapitalization(QFont.Capitalization.AllUppercase)
        font.setLetterSpacing(QFont.SpacingType.PercentageSpacing, 106)
    return font


class Label(QLabel):
    """A plain-text label in one of the text styles. `hint` is its tooltip, where the statistical term goes."""

    def __init__(self, text: str = "", style: Style = "body", *, wrap: bool = False, hint: str = "") -> None:
        super().__init__()
        self._tone: Tone = "muted" if style in ("muted", "small", "heading") else "ink"
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setToolTip(tooltip_html(hint))
        self.setFont(styled(self.font(), style))
        self.set_tone(self._tone)
        if wrap:
            self.setMinimumWidth(40)

    def set_tone(self, name: Tone) -> None:
        """Colour the text with that theme colour, which then follows the light or dark scheme."""
        self._tone = name
        if self.palette().windowText().color() != tone(name):
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, tone(name))
            self.setPalette(palette)

    def set_text_or_hide(self, text: str) -> None:
        """Set the text, and hide the label if it is empty."""
        self.setText(text)
        self.setHidden(not text)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.EnabledChange) and self.isEnabled():
            self.set_tone(self._tone)


class ElidedLabel(Label):
    """A one-line label that elides its text rather than widen its panel."""

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


class Placeholder(QStackedLayout):
    """A layout that shows either a panel's contents or a message that says why there are none."""

    def __init__(self, parent: QWidget, contents: QLayout) -> None:
        super().__init__(parent)
        self.label = Label(style="muted", wrap=True)
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.label.setMargin(32)
        self.addWidget(self.label)
        self.addWidget(boxed(contents))

    def set_message(self, reason: str) -> None:
        """Show the message `reason` or, where it is empty, the contents."""
        self.label.setText(reason)
        self.setCurrentIndex(0 if reason else 1)
