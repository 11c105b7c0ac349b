"""The status bar's line on a pile: how much is labelled, how much of the rest is right, and Finish."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import row
from nbgui.ui.widgets.text import ElidedLabel, named, tooltip_html


class PileStatus(QWidget):
    def __init__(self, session: Session, finish: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        pile = session.pile
        self.estimate = named(ElidedLabel(style="strong"), "estimateLabel", tr("Progress of the sorting"))
        self.resume_button = button(tr("Go on measuring"), pile.measuring.resume)
        layout = row(self.estimate, button(tr("Finish…"), finish, tr("Ctrl+Enter")), self.resume_button, None)
        layout.setContentsMargins(8, 0, 0, 0)
        self.setLayout(layout)
        for signal in (pile.replaced, pile.labelled, pile.results_changed, pile.measuring.advanced):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        pile, results = self._session.pile, self._session.pile.results
        self.resume_button.setVisible(pile.measuring.paused)
        self.estimate.setText(pile.status_line)
        self.estimate.set_tone("muted" if pile.is_recomputing else "ink")
        self.estimate.setToolTip(tooltip_html("\n".join(results.advice) if results else ""))
