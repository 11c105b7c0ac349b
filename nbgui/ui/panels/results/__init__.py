"""How well the model did."""

from functools import cached_property

from PySide6.QtWidgets import QAbstractItemView

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.models import summaries
from nbgui.core.models.cautions import cautions, is_grave
from nbgui.core.models.metrics import Leakage, Metrics
from nbgui.ui.panels.results.matrix import ConfusionMatrix
from nbgui.ui.panels.results.reliability import ReliabilityPlot
from nbgui.ui.panels.results.runs import RunsTable
from nbgui.ui.session import Session
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import boxed, column, row, scrolling
from nbgui.ui.widgets.lazy import LazyPanel
from nbgui.ui.widgets.placeholder import Placeholder
from nbgui.ui.widgets.text_table import Cell, TextTable, figure


def _headers() -> list[Cell]:
    return [
        Cell(tr("Class")),
        figure(tr("Tested")),
        figure(tr("Precision"), tr("Of the samples given this answer, the share that really are in the class")),
        figure(tr("Recall"), tr("Of the samples really in the class, the share given this answer")),
    ]


class ResultsPanel(LazyPanel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._leakage: Leakage | None = None
        self.headline, self.context = Label(style="title", wrap=True), Label(style="muted", wrap=True)
        self.cautions = Label(wrap=True)
        self.matrix, self.mistake = ConfusionMatrix(session), Label(style="small", wrap=True)
        self.classes = TextTable(tr("Each class's results"))
        self.classes.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.confidence = Label(style="small", wrap=True)
        self.runs = RunsTable(session)
        per_class = column(Label(tr("Each class"), "heading"), self.classes, None, spacing=4)
        honesty = Label(tr("Can the confidence be believed?"), "heading", hint=tr("The reliability diagram"))
        self._honesty = column(honesty, self.confidence, None, spacing=4)
        page = column(
            column(self.headline, self.context, self.cautions, spacing=2),
            column(
                Label(tr("Confusion: true class down, predicted across"), "heading"),
                self.matrix,
                self.mistake,
                spacing=4,
            ),
            row((per_class, 1), (self._honesty, 1), spacing=14),
            column(Label(tr("Runs: click one to bring it back"), "heading"), self.runs, spacing=4),
            None,
            margin=10,
            spacing=12,
        )
        self._placeholder = Placeholder(self, column(scrolling(boxed(page))))
        session.model_changed.connect(self.invalidate)
        session.activity_changed.connect(self._explain)
        session.jobs.changed.connect(self._follow_leakage)

    @cached_property
    def reliability(self) -> ReliabilityPlot:
        """Made when first drawn on: each plot made at launch delays the window."""
        plot = ReliabilityPlot()
        self._honesty.insertWidget(1, plot)
        return plot

    def refresh(self) -> None:
        run = self._session.run
        self._explain()
        if run is None or run.metrics is None:
            return
        metrics, classes, calibrated = run.metrics, run.model.classes, bool(run.model.settings.calibrate)
        self.headline.setText(summaries.accuracy_summary(run))
        self.context.setText(summaries.accuracy_context(metrics))
        grave = is_grave(run)
        self.cautions.say("\n".join(f"⚠ {caution}" if grave else caution for caution in cautions(run)))
        self.cautions.set_tone("warning" if grave else "muted")
        self.matrix.show_metrics(classes, metrics)
        self.mistake.setText(
            tr("{mistake} Click a cell to see its samples.", mistake=summaries.worst_confusion(classes, metrics))
        )
        self._show_classes(classes, metrics)
        self.reliability.show_metrics(metrics, calibrated)
        self.confidence.setText(summaries.confidence_summary(metrics, calibrated))
        self.runs.refresh()

    def _show_classes(self, classes: tuple[str, ...], metrics: Metrics) -> None:
        colours, shares = self._session.colours(classes), (metrics.precision, metrics.recall)

        def cell(label: int, place: int) -> Cell:
            if place == 0:
                return Cell(classes[label], swatch=colours[label])
            return figure(f"{metrics.support[label]:,}" if place == 1 else wording.percent(shares[place - 2][label]))

        self.classes.show_cells(_headers(), len(classes), cell)
        self.classes.fit_height(10)

    def _explain(self) -> None:
        run = self._session.run
        reasons = "\n".join(cautions(run)) if run else ""
        self._placeholder.explain("" if run and run.metrics else reasons or self._session.why_no_results())

    def _follow_leakage(self) -> None:
        """The search for copies ends after the result is shown."""
        run = self._session.run
        if run and run.findings.leakage is not self._leakage:
            self._leakage = run.findings.leakage
            self.invalidate()
