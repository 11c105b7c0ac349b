"""Bayes' rule for the selected picture, in logarithms."""

from PySide6.QtWidgets import QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.ui.session import Session
from nbgui.ui.widgets.labels import Label, named
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.text_table import Cell, TextTable, figure


def _headers() -> list[Cell]:
    return [
        Cell(tr("Class")),
        figure(tr("Log\nprior"), tr("The logarithm of the class's probability before the picture is seen")),
        figure(tr("Log-\nlikelihood"), tr("The logarithms of the class's densities, added up over the features")),
        figure(tr("Posterior"), tr("The class's probability once the picture is seen")),
    ]


class ScoresTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.table = named(TextTable(tr("Working")), "workingTable", tr("Working"))
        self.table.shrink()
        self._rule = Label(style="small", wrap=True)
        layout = column((self.table, 1), self._rule)
        layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(layout)
        session.selection.changed.connect(self._refresh)

    def _refresh(self) -> None:
        explanation = self._session.selection.picture
        if explanation is None:
            self.table.cells.clear()
            return
        answer, classes = explanation.predictions, explanation.model.classes

        def cell(label: int, place: int) -> Cell:
            best = label == answer.labels[0]
            if place == 0:
                return Cell(classes[label], bold=best)
            if place == 3:
                share = answer.probabilities[0, label]
                return figure(wording.probability(share), f"{share:.6g}", best)
            return figure(wording.number((answer.log_prior, answer.log_likelihood)[place - 1][0, label]))

        self.table.show_cells(_headers(), len(classes), cell)
        plain = tr("Add the two logarithms, take the exponential, and scale to a total of 1.")
        calibrated = tr(
            "Add the two logarithms, divide by the temperature ({temperature:.4g}), take the exponential, "
            "and scale to a total of 1.",
            temperature=answer.temperature,
        )
        self._rule.setText(plain if answer.temperature == 1 else calibrated)
