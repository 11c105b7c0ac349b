"""The runs on this data set."""

from PySide6.QtWidgets import QAbstractItemView

from nbgui.core.base import wording
from nbgui.core.models import summaries
from nbgui.core.project.record import RunSummary
from nbgui.ui.session import Session
from nbgui.ui.widgets.labels import named
from nbgui.ui.widgets.text_table import Cell, Index, TextTable, figure

_HEADERS = [
    Cell("Settings"),
    figure("Accuracy"),
    figure("95% interval"),
    figure("Cal. error", "The expected calibration error: the mean gap between confidence and accuracy"),
    figure("Time"),
]


class RunsTable(TextTable):
    def __init__(self, session: Session) -> None:
        super().__init__("Runs")
        named(self, "runsTable", "Runs")
        self._session = session
        self._runs: tuple[RunSummary, ...] = ()
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.clicked.connect(self._bring_back)
        self.activated.connect(self._bring_back)

    def refresh(self) -> None:
        session = self._session
        self._runs = session.project.record.runs if session.project else ()
        self.show_rows(_HEADERS, [self._line(run) for run in self._runs])
        self.fit_height(8)

    def _line(self, run: RunSummary) -> list[Cell]:
        current = self._session.model is not None and run.settings == self._session.model.settings
        settings = summaries.settings_summary(run.settings)
        texts = (
            wording.percent(run.accuracy),
            " to ".join(map(wording.percent, run.interval)),
            f"{run.calibration_error:.3f}",
            wording.duration(run.seconds),
        )
        hint = f"{settings}\nTrained on {run.train_count:,}"
        return [Cell(settings, hint, bold=current), *(figure(text, bold=current) for text in texts)]

    def _bring_back(self, index: Index) -> None:
        self._session.bring_back(self._runs[index.row()].settings)
