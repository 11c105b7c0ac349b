"""The runs on this data set."""

from dataclasses import replace

from PySide6.QtWidgets import QAbstractItemView

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.models import summaries
from nbgui.core.project.record import RunSummary
from nbgui.ui.session import Session
from nbgui.ui.widgets.labels import named
from nbgui.ui.widgets.text_table import Cell, Index, TextTable, figure


class RunsTable(TextTable):
    def __init__(self, session: Session) -> None:
        super().__init__(tr("Runs"))
        named(self, "runsTable", tr("Runs"))
        self._session = session
        self._runs: tuple[RunSummary, ...] = ()
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.clicked.connect(self._bring_back)
        self.activated.connect(self._bring_back)

    def refresh(self) -> None:
        session = self._session
        self._runs = session.project.runs if session.project else ()
        headers = [
            Cell(tr("Settings")),
            figure(tr("Rows") if session.is_table else tr("Pictures"), tr("How many the model was trained on")),
            figure(tr("Accuracy")),
            figure(tr("95% interval")),
            figure(
                tr("Cal. error"), tr("The expected calibration error: the mean gap between confidence and accuracy")
            ),
            figure(tr("Time")),
        ]
        shown = session.run and RunSummary.of(session.run)
        self.show_rows(headers, [_line(run, run == shown) for run in self._runs])
        self.fit_height(8)

    def _bring_back(self, index: Index) -> None:
        session = self._session
        session.bring_back(replace(self._runs[index.row()].settings, weights=session.settings.weights))


def _line(run: RunSummary, current: bool) -> list[Cell]:
    settings, (low, high) = summaries.settings_summary(run.settings), map(wording.percent, run.interval)
    texts = (
        f"{run.train_count:,}",
        wording.percent(run.accuracy),
        tr("{low} to {high}", low=low, high=high),
        f"{run.calibration_error:.3f}",
        wording.duration(run.seconds),
    )
    return [Cell(settings, settings, bold=current), *(figure(text, bold=current) for text in texts)]
