"""The Results tab: accuracy, the confusion matrix, precision and recall, calibration, and earlier runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from nbgui.core.base import wording
from nbgui.core.base.language import tr, translatable
from nbgui.core.models import summaries
from nbgui.core.models.cautions import cautions, has_serious_cautions
from nbgui.core.models.metrics import Leakage, Metrics, Reliability
from nbgui.core.project.record import RunSummary
from nbgui.core.review.ordering import Filter
from nbgui.ui.session import Session
from nbgui.ui.theme import Tone, tone
from nbgui.ui.widgets.chart_export import show_export_menu
from nbgui.ui.widgets.layouts import LazyPanel, boxed, column, row, scrolling
from nbgui.ui.widgets.plot import Plot
from nbgui.ui.widgets.text import Label, Placeholder, named, styled
from nbgui.ui.widgets.text_table import Cell, Index, TextTable, number_cell

_MAX_VISIBLE_CLASSES = 12
_CENTRE = Qt.AlignmentFlag.AlignHCenter
_TICKS = [[(tenths / 10, f"{tenths * 10}%") for tenths in (0, 5, 10)]]


class ConfusionMatrix(TextTable):
    """The confusion matrix, with true classes as rows. Clicking a cell filters the test grid to its samples."""

    def __init__(self, session: Session) -> None:
        super().__init__(tr("Confusion matrix"))
        named(self, "confusionMatrix", tr("Confusion matrix"))
        self._session = session
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setFont(styled(self.font(), "small"))
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setHighlightSections(False)
        self.verticalHeader().setMaximumWidth(150)
        self.verticalHeader().show()
        self.clicked.connect(self._filter)
        self.activated.connect(self._filter)

    def show_metrics(self, classes: Sequence[str], metrics: Metrics) -> None:
        shares, colours = metrics.shares, self._session.colours(classes)

        def cell(true: int, predicted: int) -> Cell:
            count = int(metrics.confusion[true, predicted])
            hint = tr(
                "{count:,} of {true} taken for {said}: {share}",
                count=count,
                true=classes[true],
                said=classes[predicted],
                share=wording.percent(shares[true, predicted]),
            )
            fill = tone("accent" if true == predicted else "bad", round(170 * shares[true, predicted]))
            return Cell(
                str(count), hint, fill=fill, tone=None if count else "muted", bold=true == predicted, align=_CENTRE
            )

        columns = [Cell(name, tr("Predicted: {name}", name=name), align=_CENTRE) for name in classes]
        rows = [
            Cell(name, tr("True: {name}", name=name), colour) for name, colour in zip(classes, colours, strict=True)
        ]
        self.cells.fill(columns, len(classes), cell, rows)
        fits = len(classes) <= _MAX_VISIBLE_CLASSES
        self.horizontalHeader().setDefaultSectionSize(72)
        self.horizontalHeader().setSectionResizeMode(
            QHeaderView.ResizeMode.Stretch if fits else QHeaderView.ResizeMode.Fixed
        )
        self.fit_height(_MAX_VISIBLE_CLASSES)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_export_menu(self, event)

    def _filter(self, index: Index) -> None:
        self._session.test_filtered.emit(Filter(true=index.row(), predicted=index.column()))


class ReliabilityPlot(Plot):
    """The reliability diagram: accuracy against confidence, before calibration and, where there is one, after it."""

    def __init__(self) -> None:
        super().__init__(tr("Reliability diagram"), tr("Claimed"), tr("Share right"))
        self.series: dict[str, tuple[Reliability, Tone]] = {}
        self.setFixedHeight(190)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.08)
        for side in ("bottom", "left"):
            self.getAxis(side).setTicks(_TICKS)
        self._legend = self.addLegend(offset=(2, 1), verticalSpacing=-9, labelTextSize="8pt")
        self.restyled.connect(self._draw)

    def show_metrics(self, metrics: Metrics, calibrated: bool) -> None:
        self.series = {translatable("uncalibrated"): (metrics.raw_reliability, "warning")}
        if calibrated:
            self.series[translatable("calibrated")] = metrics.reliability, "accent"
        self._draw()

    def _draw(self) -> None:
        self.clear()
        self._legend.setLabelTextColor(tone("muted"))
        self.plot([0, 1], [0, 1], pen=pg.mkPen(tone("muted"), style=Qt.PenStyle.DashLine))
        for (name, (bins, colour)), symbol in zip(self.series.items(), "so", strict=False):
            style = {"symbol": symbol, "symbolSize": 6, "symbolBrush": tone(colour), "symbolPen": None}
            self.plot(bins.confidence, bins.accuracy, pen=pg.mkPen(tone(colour), width=1.5), name=tr(name), **style)


class RunsTable(TextTable):
    """A table of the project's runs. Clicking one restores its settings and its model."""

    def __init__(self, session: Session) -> None:
        super().__init__(tr("Runs"))
        named(self, "runsTable", tr("Runs"))
        self._session = session
        self._runs: tuple[RunSummary, ...] = ()
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.clicked.connect(self._restore_run)
        self.activated.connect(self._restore_run)

    def refresh(self) -> None:
        session = self._session
        self._runs = session.project.runs if session.project else ()
        headers = [
            Cell(tr("Settings")),
            number_cell(tr("Rows") if session.is_table else tr("Pictures"), tr("How many the model was trained on")),
            number_cell(tr("Accuracy")),
            number_cell(tr("95% interval")),
            number_cell(
                tr("Cal. error"), tr("The expected calibration error: the mean gap between confidence and accuracy")
            ),
            number_cell(tr("Time")),
        ]
        shown = session.run and RunSummary.of(session.run)
        self.show_rows(headers, [_run_cells(run, run == shown) for run in self._runs])
        self.fit_height(8)

    def _restore_run(self, index: Index) -> None:
        session = self._session
        session.restore_run(replace(self._runs[index.row()].settings, weights=session.settings.weights))


def _run_cells(run: RunSummary, current: bool) -> list[Cell]:
    settings, (low, high) = summaries.settings_summary(run.settings), map(wording.percent, run.interval)
    texts = (
        f"{run.train_count:,}",
        wording.percent(run.accuracy),
        tr("{low} to {high}", low=low, high=high),
        f"{run.calibration_error:.3f}",
        wording.duration(run.seconds),
    )
    return [Cell(settings, settings, bold=current), *(number_cell(text, bold=current) for text in texts)]


def _class_headers() -> list[Cell]:
    return [
        Cell(tr("Class")),
        number_cell(tr("Tested")),
        number_cell(tr("Precision"), tr("Of the samples given this answer, the share that really are in the class")),
        number_cell(tr("Recall"), tr("Of the samples really in the class, the share given this answer")),
    ]


class ResultsPanel(LazyPanel):
    """The Results tab, which shows the current run's metrics or says why there are none."""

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
        heading = Label(tr("Can the confidence be believed?"), "heading", hint=tr("The reliability diagram"))
        self._calibration_column = column(heading, self.confidence, None, spacing=4)
        page = column(
            column(self.headline, self.context, self.cautions, spacing=2),
            column(
                Label(tr("Confusion: true class down, predicted across"), "heading"),
                self.matrix,
                self.mistake,
                spacing=4,
            ),
            row((per_class, 1), (self._calibration_column, 1), spacing=14),
            column(Label(tr("Runs: click one to bring it back"), "heading"), self.runs, spacing=4),
            None,
            margin=10,
            spacing=12,
        )
        self._placeholder = Placeholder(self, column(scrolling(boxed(page))))
        session.model_changed.connect(self.invalidate)
        session.activity_changed.connect(self._update_placeholder)
        session.jobs.changed.connect(self._follow_leakage)

    @cached_property
    def reliability(self) -> ReliabilityPlot:
        """The reliability diagram, which is made on first use: each plot made at launch delays the window."""
        plot = ReliabilityPlot()
        self._calibration_column.insertWidget(1, plot)
        return plot

    def refresh(self) -> None:
        run = self._session.run
        self._update_placeholder()
        if run is None or run.metrics is None:
            return
        metrics, classes, calibrated = run.metrics, run.model.classes, bool(run.model.settings.calibrate)
        self.headline.setText(summaries.accuracy_summary(run))
        self.context.setText(summaries.accuracy_context(metrics))
        grave = has_serious_cautions(run)
        self.cautions.set_text_or_hide("\n".join(f"⚠ {caution}" if grave else caution for caution in cautions(run)))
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
        colours, scores = self._session.colours(classes), (metrics.precision, metrics.recall)

        def cell(label: int, col: int) -> Cell:
            if col == 0:
                return Cell(classes[label], swatch=colours[label])
            return number_cell(f"{metrics.support[label]:,}" if col == 1 else wording.percent(scores[col - 2][label]))

        self.classes.show_cells(_class_headers(), len(classes), cell)
        self.classes.fit_height(10)

    def _update_placeholder(self) -> None:
        run = self._session.run
        reasons = "\n".join(cautions(run)) if run else ""
        self._placeholder.set_message("" if run and run.metrics else reasons or self._session.why_no_results())

    def _follow_leakage(self) -> None:
        """Refresh once the search for leakage (copies of training samples) ends, which is after the result is shown."""
        run = self._session.run
        if run and run.findings.leakage is not self._leakage:
            self._leakage = run.findings.leakage
            self.invalidate()
