"""The base class of the lessons, which lays out a few paragraphs beside something to play with."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QLayout, QWidget

from nbgui.core.base.language import tr
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import Item, boxed, column, row, scrolling
from nbgui.ui.widgets.text import Label

_TEXT_WIDTH = 252


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of a lesson, with the callback of its "Show me" button."""

    heading: str
    text: str
    show: Callable[[], object]


class Lesson(QWidget):
    """A lesson's page. It is built in steps from a timer, so that the window stays responsive."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session = session
        self.setAccessibleName(title)
        self._steps = self.build()
        self._builder = QTimer(self)
        self._builder.timeout.connect(self._build_more)
        self._builder.start()

    @property
    def ready(self) -> bool:
        """Whether `build` has laid the lesson out."""
        return self.layout() is not None

    def build(self) -> Iterator[None]:
        """Make the widgets and `arrange` them. Plots are slow to make, so yield to the event loop after each."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Redraw from the controls' values, in the current theme's colours."""
        raise NotImplementedError

    def open_data(self) -> None:
        """Open the lesson's data in the main tabs."""
        raise NotImplementedError

    def arrange(self, paragraphs: list[Paragraph], stage: QLayout) -> None:
        """Lay out the paragraphs beside the interactive `stage`, and refresh. In a small window both sides scroll."""
        items: list[Item] = []
        for paragraph in paragraphs:
            show = button(tr("Show me"), paragraph.show)
            show.setAccessibleName(tr("Show me: {heading}", heading=paragraph.heading))
            show.setFixedHeight(show.fontMetrics().height() + 6)
            heading = row((Label(paragraph.heading, "strong", wrap=True), 1), show)
            items.append(column(heading, Label(paragraph.text, wrap=True), spacing=2))
        text = scrolling(boxed(column(*items, None, margin=4, spacing=12)))
        text.setFixedWidth(_TEXT_WIDTH)
        opener = button(tr("Open this data in the main tabs"), self.open_data)
        play = scrolling(boxed(stage))
        play.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setLayout(row(column((text, 1), opener), (play, 1), spacing=12))
        self.refresh()

    def debounced(self, act: Callable[[], object]) -> Callable[[], None]:
        """Return a function that runs `act` once on the event loop's next turn, however often it is called before."""
        timer = QTimer(self, singleShot=True)
        timer.timeout.connect(act)
        return lambda: timer.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.ready:
            self.refresh()

    def _build_more(self) -> None:
        try:
            next(self._steps)
        except StopIteration:
            self._builder.stop()
