"""How well the model did."""

from functools import cached_property

from PySide6.QtWidgets import QAbstractItemView

from nbgui.core.base import wording
from nbgui.core.models import summaries
from nbgui.core.models.metrics import Metrics
from nbgui.ui.panels.results.matrix import ConfusionMatrix
from nbgui.ui.panels.results.reliability import ReliabilityPlot
from nbgui.ui.panels.results.runs import RunsTable
from nbgui.ui.session import Session
from nbgui.ui.widgets.labels import Label
from nbgui.ui.widgets.layouts import boxed, column, row, scrolling
from nbgui.ui.widgets.lazy import LazyPanel
from nbgui.ui.widgets.placeholder import Placeholder
from nbgui.ui.widgets.text_table import Cell, TextTable, figure

_HEADERS = [
    Cell("Class"),
    figure("Tested"),
    figure("Precision", "Of the samples given this answer, the share that really are in the class"),
    figure("Recall", "Of the samples really in the class, the share given this answer"),
]


class ResultsPanel(LazyPanel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.headline, self.context = Label(style="title", wrap=True), Label(style="muted", wrap=True)
        self.matrix, self.mistake = ConfusionMatrix(session), Label(style="small", wrap=True)
        self.classes = TextTable("Each class's results")
        self.classes.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.confidence = Label(style="small", wrap=True)
        self.runs = RunsTable(session)
        per_class = column(Label("Each class", "heading"), self.classes, None, spacing=4)
        honesty = Label("Can the confidence be believed?", "heading", hint="The reliability diagram")
        self._honesty = column(honesty, self.confidence, None, spacing=4)
        page = column(
            column(self.headline, self.context, spacing=0),
            column(
                Label("Confusion: true class down, predicted across", "heading"), self.matrix, self.mistake, spacing=4
            ),
            row((per_class, 1), (self._honesty, 1), spacing=14),
            column(Label("Runs: click one to bring it back", "heading"), self.runs, spacing=4),
            None,
            margin=10,
            spacing=12,
        )
        self._placeholder = Placeholder(self, column(scrolling(boxed(page))))
        session.model_changed.connect(self.invalidate)
        session.activity_changed.connect(self._explain)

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
        self.matrix.show_metrics(classes, metrics)
        self.mistake.setText(f"{summaries.worst_confusion(classes, metrics)} Click a cell to see its samples.")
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

        self.classes.show_cells(_HEADERS, len(classes), cell)
        self.classes.fit_height(10)

    def _explain(self) -> None:
        run = self._session.run
        self._placeholder.explain("" if run and run.metrics else self._session.why_no_results())
