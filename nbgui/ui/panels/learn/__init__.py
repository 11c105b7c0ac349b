"""The Learn tab: five lessons to play with."""

from pkgutil import resolve_name

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QPushButton, QStackedWidget, QWidget

from nbgui.core.base.language import tr, translatable
from nbgui.ui.panels.learn.lesson import Lesson
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.layouts import column, row

_LESSONS = (
    (translatable("Play tennis"), "tennis:TennisLesson"),
    (translatable("Fifteen irises"), "irises:IrisLesson"),
    (translatable("The bottle cap"), "bottle_cap:BottleCapLesson"),
    (translatable("Generated data"), "generated:GeneratedLesson"),
    (translatable("From flowers to pictures"), "pictures:PictureLesson"),
)
__all__ = ["LearnPanel"]


class _PillButton(QPushButton):
    """A checkable, rounded button. A plain pressed one hardly differs from its neighbours in the dark scheme."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setCheckable(True)
        self.setMinimumSize(60, self.fontMetrics().height() + 10)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def paintEvent(self, event: QPaintEvent) -> None:
        chosen, area = self.isChecked(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(tone("accent", 255 if self.hasFocus() else 0))
            painter.setBrush(tone("accent" if chosen else "line" if self.underMouse() else "track"))
            painter.drawRoundedRect(area, area.height() / 2, area.height() / 2)
            painter.setPen(self.palette().highlightedText().color() if chosen else tone("ink"))
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() - 16)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


class LearnPanel(QWidget):
    """A row of buttons above a stack of lessons, each of which is imported and built when it is first shown."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(tr("Learn"))
        self._session = session
        self._built: dict[int, Lesson] = {}
        self._pages = QStackedWidget()
        self.buttons = QButtonGroup(self)
        for number, (title, _) in enumerate(_LESSONS):
            self.buttons.addButton(_PillButton(f"{number + 1}   {tr(title)}"), number)
        self.buttons.button(0).setChecked(True)
        self.buttons.idClicked.connect(self._show)
        self.setLayout(column(row(*self.buttons.buttons(), spacing=4), (self._pages, 1), margin=8, spacing=8))

    @property
    def lesson(self) -> Lesson:
        """The lesson on show."""
        return self._built[self.buttons.checkedId()]

    def showEvent(self, event: QShowEvent) -> None:
        self._show(self.buttons.checkedId())

    def _show(self, number: int) -> None:
        if number not in self._built:
            title, name = _LESSONS[number]
            self._built[number] = resolve_name(f"{__package__}.{name}")(self._session, tr(title))
            self._pages.addWidget(self._built[number])
        self._pages.setCurrentWidget(self._built[number])
