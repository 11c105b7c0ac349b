"""The right-hand panel: the selected picture or row, its prediction, and the pages that explain it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.data.pictures import Pictures
from nbgui.core.explain.explanation import Explanation
from nbgui.core.models.predictions import Predictions
from nbgui.core.review.seen_in_training import TrainingNote, seen_in_training
from nbgui.core.review.similar import Neighbours
from nbgui.ui.browser.strip import TrainingStrip
from nbgui.ui.drops import DraggedPictures, start_drag
from nbgui.ui.panels.sample.form import RowForm
from nbgui.ui.panels.sample.why import EvidencePanel
from nbgui.ui.session import Session
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.controls import Choice, button, set_tab_visible
from nbgui.ui.widgets.layouts import boxed, column, row, scrolling
from nbgui.ui.widgets.legend import Legend
from nbgui.ui.widgets.picture_view import PictureView
from nbgui.ui.widgets.text import ElidedLabel, Label, named, tooltip_html
from nbgui.ui.widgets.text_table import Cell, TextTable, number_cell

_PAIRED_PICTURE_SIDE = 104
_NEIGHBOURS_SHOWN = 4
_MAX_BARS = 10
_BARE_PICTURE_SIDE = 270


class SamplePanel(QWidget):
    """The selected sample with its predicted class and probabilities, above the Why, Similar and Working pages."""

    def __init__(self, session: Session, choose_files: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._heading, self._title = Label(style="heading"), ElidedLabel(style="small")
        self._title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.pictures, self.form = InputPictures(session), RowForm(session)
        self.alone = PictureView(tr("The picture as given"), _BARE_PICTURE_SIDE)
        self.prediction = named(ElidedLabel(style="title"), "predictionLabel", tr("Prediction"))
        self.verdict = ElidedLabel()
        self.caution = Label(style="small", wrap=True)
        self.bars = ProbabilityBars()
        self.why, self.similar, self.scores = EvidencePanel(session), SimilarPictures(session), ScoresTable(session)
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        pages = {tr("Why"): self.why, tr("Similar"): self.similar, tr("Working"): self.scores}
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        answer = row((self.prediction, 1), self.verdict)
        self._answer_box = boxed(column(answer, self.caution, self.bars, (self.tabs, 1), spacing=4))
        self._waiting = Label(style="muted", wrap=True)
        self._hint = ElidedLabel(style="small")
        top = row(self._heading, (self._title, 1))
        parts = top, row(None, self.alone, None), self.pictures, self.form, (self._answer_box, 100), self._waiting, None
        footer = row((self._hint, 1), button(tr("Classify…"), choose_files))
        footer.setContentsMargins(8, 0, 8, 4)
        self.setLayout(column(scrolling(boxed(column(*parts, margin=8))), footer, spacing=2))
        self.setMinimumWidth(290)
        session.selection.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        explanation, query, table = session.selection.explanation, session.selection.query, session.is_table
        self._heading.setText(tr("This row") if table else tr("This picture"))
        self._title.setText(query.title if query else "")
        self._hint.setText(tr("Type a row, or choose a file") if table else tr("Drop or paste a picture"))
        self._answer_box.setVisible(explanation is not None)
        self._waiting.set_text_or_hide("" if explanation else self._why_no_answer())
        self.alone.setVisible(session.selection.bare_picture is not None)
        self.alone.show_picture(session.selection.bare_picture)
        self.pictures.setVisible(session.selection.picture is not None)
        self.form.setVisible(session.selection.row is not None)
        set_tab_visible(self.tabs, self.similar, not table and session.run is not None)
        set_tab_visible(self.tabs, self.scores, not table)
        self.tabs.tabBar().setVisible(not table)
        # The Tab key would stick at a tab widget whose bar is hidden.
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus if table else Qt.FocusPolicy.TabFocus)
        if explanation is None:
            self.prediction.clear()
        else:
            self._show_answer(explanation)

    def _why_no_answer(self) -> str:
        if self._session.selection.withheld:
            return tr(
                "The model's guess stays hidden until you have labelled this picture, so that it cannot sway you."
            )
        if self._session.model and not self._session.is_table:
            return tr("Drop a picture to see its answer.")
        return tr("The answer appears here once there is a trained model.")

    def _show_answer(self, explanation: Explanation) -> None:
        predictions, classes, truth = explanation.predictions, explanation.model.classes, explanation.query.truth
        label = predictions.labels[0]
        answer = classes[label] if label >= 0 else tr("No answer")
        self.prediction.setText(answer)
        self.prediction.setToolTip(
            tooltip_html(tr("{name}, {sure} sure", name=answer, sure=wording.probability(predictions.confidence[0])))
        )
        run, query = self._session.run, explanation.query
        in_training = seen_in_training(run, query.source, query.row) if run and run.model is explanation.model else None
        if in_training is not None:
            self.verdict.set_text_or_hide(in_training.verdict)
            self.verdict.set_tone("muted")
        else:
            self.verdict.set_text_or_hide(
                "" if truth is None else tr("✓ right") if truth == answer else tr("✗ truly {name}", name=truth)
            )
            self.verdict.set_tone("good" if truth == answer else "bad")
        self.caution.set_text_or_hide(_caution(predictions, in_training))
        self.caution.set_tone(
            "muted" if in_training is not None and in_training.sentence and not in_training.doubted else "warning"
        )
        shown = predictions.ranking(0)[:_MAX_BARS]
        names = [classes[index] for index in shown]
        self.bars.show_bars(names, predictions.probabilities[0, shown].tolist(), self._session.colours(names))


class InputPictures(QWidget):
    """The picture as given beside the preprocessed one that the model saw, with switches to fit and invert it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.given, self.seen = (
            PictureView(tr("The picture as given"), _PAIRED_PICTURE_SIDE),
            PictureView(tr("What the model saw"), _PAIRED_PICTURE_SIDE),
        )
        self._seen_caption = Label(style="small")
        self.invert = named(QCheckBox(tr("Inverted")), "invertSwitch", tr("Inverted"))
        self.invert.setToolTip(
            tooltip_html(tr("The training pictures are light on dark, so dark on light is turned round"))
        )
        fits = [(tr("Crop to fit"), "crop"), (tr("Pad to fit"), "pad")]
        self.fit = Choice(tr("Fit"), fits, lambda fit: session.selection.adjust(fit=fit))
        self._switches = boxed(row(self.fit, None, self.invert))
        pairs = (
            column(self.given, Label(tr("given"), "small"), spacing=0),
            column(self.seen, self._seen_caption, spacing=0),
        )
        for pair in pairs:
            pair.itemAt(1).setAlignment(Qt.AlignmentFlag.AlignHCenter)  # type: ignore[union-attr]
        self.setLayout(column(row(None, pairs[0], None, pairs[1], None), self._switches, spacing=2))
        self.given.setToolTip(tooltip_html(tr("Drag it onto a class to teach the model")))
        self.given.dragged.connect(self._drag)
        self.invert.clicked.connect(lambda on: session.selection.adjust(invert=on))
        session.selection.changed.connect(self._refresh)

    def _refresh(self) -> None:
        explanation = self._session.selection.picture
        if explanation is None:
            return
        query, frame = explanation.query, explanation.model.frame
        self.given.show_picture(explanation.given)
        self.seen.show_picture(explanation.seen.pixels)
        self._seen_caption.setText(tr("seen, {width}×{height}", width=frame.width, height=frame.height))
        self._switches.setVisible(query.truth is None or explanation.seen.inverted)
        self.fit.set_value(query.fit or frame.fit)
        self.invert.setVisible(explanation.model.light_on_dark)
        self.invert.setChecked(explanation.seen.inverted)

    def _drag(self) -> None:
        query = self._session.selection.query
        if query is not None and isinstance(query.source, Pictures):
            dragged = DraggedPictures(query.source, [query.row], own=query.truth is not None)
            start_drag(self, dragged, self.given.image)


class SimilarPictures(QWidget):
    """The Similar page: the nearest training pictures in each of the two classes being compared.

    The index of neighbours is built only once this page is shown.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._index: Neighbours | None = None
        self._legends = Legend(), Legend()
        self.strips = [
            TrainingStrip(session, tr("Similar training pictures"), _NEIGHBOURS_SHOWN, 80) for _ in self._legends
        ]
        layout = column(self._legends[0], self.strips[0], self._legends[1], self.strips[1], None, spacing=4)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)
        session.model_changed.connect(self._forget)
        session.selection.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _forget(self) -> None:
        self._index = None
        self._session.jobs.cancel("similar")
        for strip in self.strips:
            strip.show_rows()

    def _refresh(self) -> None:
        session, run, explanation = self._session, self._session.run, self._session.selection.picture
        if not (self.isVisible() and run and explanation and explanation.model is run.model):
            return
        if self._index is None:
            if not session.jobs.busy("similar"):
                session.jobs.start("similar", partial(Neighbours.of, run), self._set_index, title=tr("Comparing"))
            return
        query = explanation.query
        itself = query.row if query.source is run.fitted.source else None
        pair = explanation.evidence.label, explanation.evidence.versus
        for label, legend, strip in zip(pair, self._legends, self.strips, strict=True):
            name = run.model.classes[label]
            legend.show_entries([tr("Most like it in {name}", name=name)], session.colours([name]))
            rows = self._index.nearest(explanation.inspection, label, _NEIGHBOURS_SHOWN + 1).tolist()
            strip.show_rows(run, [row for row in rows if row != itself][:_NEIGHBOURS_SHOWN])

    def _set_index(self, index: Neighbours) -> None:
        self._index = index
        self._refresh()


class ScoresTable(QWidget):
    """The Working page: each class's log prior, log-likelihood and posterior for the selected picture."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.table = named(TextTable(tr("Working")), "workingTable", tr("Working"))
        self.table.use_small_font()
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
                return number_cell(wording.probability(share), f"{share:.6g}", best)
            return number_cell(wording.number((answer.log_prior, answer.log_likelihood)[place - 1][0, label]))

        self.table.show_cells(_score_headers(), len(classes), cell)
        plain = tr("Add the two logarithms, take the exponential, and scale to a total of 1.")
        calibrated = tr(
            "Add the two logarithms, divide by the temperature ({temperature:.4g}), take the exponential, "
            "and scale to a total of 1.",
            temperature=answer.temperature,
        )
        self._rule.setText(plain if answer.temperature == 1 else calibrated)


def _caution(predictions: Predictions, in_training: TrainingNote | None) -> str:
    """Return the remark under a prediction, if any: no class fits, or the sample was trained on, or is unfamiliar."""
    if predictions.labels[0] < 0:
        return tr("Every class rules this row out.")
    if in_training is not None and in_training.sentence:
        return in_training.sentence
    return tr("⚠ This looks like none of my classes.") if predictions.unfamiliar[0] else ""


def _score_headers() -> list[Cell]:
    return [
        Cell(tr("Class")),
        number_cell(tr("Log\nprior"), tr("The logarithm of the class's probability before the picture is seen")),
        number_cell(tr("Log-\nlikelihood"), tr("The logarithms of the class's densities, added up over the features")),
        number_cell(tr("Posterior"), tr("The class's probability once the picture is seen")),
    ]
