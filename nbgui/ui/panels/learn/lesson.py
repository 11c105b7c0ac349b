"""What the lessons share: a few sentences beside something to play with."""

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
class Idea:
    """A paragraph, and what sets the lesson up to show it."""

    heading: str
    text: str
    show: Callable[[], object]


class Lesson(QWidget):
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
        return self.layout() is not None

    def build(self) -> Iterator[None]:
        """Make the widgets and `arrange` them. Plots are slow to make, so yield to the event loop after each."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show what follows from the controls, in the present colours."""
        raise NotImplementedError

    def open_data(self) -> None:
        """Open the lesson's data in the main tabs."""
        raise NotImplementedError

    def arrange(self, ideas: list[Idea], stage: QLayout) -> None:
        """Lay the lesson out. In a small window both sides scroll."""
        paragraphs: list[Item] = []
        for idea in ideas:
            show = button(tr("Show me"), idea.show)
            show.setAccessibleName(tr("Show me: {heading}", heading=idea.heading))
            show.setFixedHeight(show.fontMetrics().height() + 6)
            heading = row((Label(idea.heading, "strong", wrap=True), 1), show)
            paragraphs.append(column(heading, Label(idea.text, wrap=True), spacing=2))
        text = scrolling(boxed(column(*paragraphs, None, margin=4, spacing=12)))
        text.setFixedWidth(_TEXT_WIDTH)
        opener = button(tr("Open this data in the main tabs"), self.open_data)
        play = scrolling(boxed(stage))
        play.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setLayout(row(column((text, 1), opener), (play, 1), spacing=12))
        self.refresh()

    def deferred(self, act: Callable[[], object]) -> Callable[[], None]:
        """A call that acts once, on the loop's next turn, however many controls have changed."""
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
