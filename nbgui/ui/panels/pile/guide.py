"""The four steps of sorting a pile, with the next one marked and explained."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from nbgui.core.base.language import tr
from nbgui.core.pile.guide import Step, next_step
from nbgui.core.pile.spot_check import Assessment
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label, named, styled

_ADVICE_LINES = 2


class Guide(QFrame):
    """A button for each step, above a sentence on the one to take now."""

    chosen = Signal(str)
    """The user wants to take that `Step`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, pile = session, session.pile
        self.step: Step = "name"
        titles: dict[Step, str] = {
            "name": tr("1 Name"),
            "label": tr("2 Label"),
            "check": tr("3 Check"),
            "finish": tr("4 Finish"),
        }
        self.buttons = {step: button(title, partial(self._choose, step)) for step, title in titles.items()}
        for each in self.buttons.values():
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.setMinimumWidth(1)
        self.advice = named(Label(wrap=True), "nextStep", tr("Next step"))
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.advice.setMinimumHeight(_ADVICE_LINES * self.fontMetrics().lineSpacing())
        self.setFrameShape(QFrame.Shape.StyledPanel)
        heading = row(Label(tr("Next step"), "heading"), None, Label(tr("Ctrl+G"), "small"))
        self.setLayout(column(heading, row(*self.buttons.values(), spacing=2), self.advice, margin=6, spacing=4))
        for signal in (pile.replaced, pile.labelled, pile.results_changed):
            signal.connect(self._refresh)

    def go_on(self) -> None:
        """Take the step that is marked."""
        self._choose(self.step)

    def _choose(self, step: Step) -> None:
        self.chosen.emit(step)

    def _refresh(self) -> None:
        pile = self._session.pile
        assessment = pile.results.assessment if pile.results else Assessment()
        self.step, advice = next_step(pile.labels, len(self._session.classes), len(pile.unchecked), assessment)
        self.advice.setText(advice)
        for step, each in self.buttons.items():
            each.setFlat(step != self.step)
            each.setDefault(step == self.step)
            each.setFont(styled(self.font(), "strong" if step == self.step else "body"))
