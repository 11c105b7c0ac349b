"""The selected picture or row: its answer, and why."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.explain.explanation import Explanation
from nbgui.core.models.predictions import Predictions
from nbgui.core.review.story import Story, seen_in_training
from nbgui.ui.panels.sample.form import RowForm
from nbgui.ui.panels.sample.pictures import GivenAndSeen
from nbgui.ui.panels.sample.scores import ScoresTable
from nbgui.ui.panels.sample.similar import Similar
from nbgui.ui.panels.sample.why import Why
from nbgui.ui.session import Session
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.controls import button, offer_tab
from nbgui.ui.widgets.labels import ElidedLabel, Label, named, tip
from nbgui.ui.widgets.layouts import boxed, column, row, scrolling
from nbgui.ui.widgets.picture_view import PictureView

_BARS = 10
_ALONE_SIDE = 270


class SamplePanel(QWidget):
    def __init__(self, session: Session, choose_files: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._heading, self._title = Label(style="heading"), ElidedLabel(style="small")
        self._title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.pictures, self.form = GivenAndSeen(session), RowForm(session)
        self.alone = PictureView(tr("The picture as given"), _ALONE_SIDE)
        self.prediction = named(ElidedLabel(style="title"), "predictionLabel", tr("Prediction"))
        self.verdict = ElidedLabel()
        self.caution = Label(style="small", wrap=True)
        self.bars = ProbabilityBars()
        self.why, self.similar, self.scores = Why(session), Similar(session), ScoresTable(session)
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        pages = {tr("Why"): self.why, tr("Similar"): self.similar, tr("Working"): self.scores}
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        answer = row((self.prediction, 1), self.verdict)
        self._found = boxed(column(answer, self.caution, self.bars, (self.tabs, 1), spacing=4))
        self._waiting = Label(style="muted", wrap=True)
        self._hint = ElidedLabel(style="small")
        top = row(self._heading, (self._title, 1))
        parts = top, row(None, self.alone, None), self.pictures, self.form, (self._found, 100), self._waiting, None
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
        self._found.setVisible(explanation is not None)
        self._waiting.say("" if explanation else self._why_no_answer())
        self.alone.setVisible(session.selection.unanswered is not None)
        self.alone.show_picture(session.selection.unanswered)
        self.pictures.setVisible(session.selection.picture is not None)
        self.form.setVisible(session.selection.row is not None)
        offer_tab(self.tabs, self.similar, not table and session.run is not None)
        offer_tab(self.tabs, self.scores, not table)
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
            tip(tr("{name}, {sure} sure", name=answer, sure=wording.probability(predictions.confidence[0])))
        )
        run, query = self._session.run, explanation.query
        story = seen_in_training(run, query.source, query.row) if run and run.model is explanation.model else None
        if story is not None:
            self.verdict.say(story.verdict)
            self.verdict.set_tone("muted")
        else:
            self.verdict.say(
                "" if truth is None else tr("✓ right") if truth == answer else tr("✗ truly {name}", name=truth)
            )
            self.verdict.set_tone("good" if truth == answer else "bad")
        self.caution.say(_caution(predictions, story))
        self.caution.set_tone("muted" if story is not None and story.sentence and not story.doubted else "warning")
        shown = predictions.ranking(0)[:_BARS]
        names = [classes[index] for index in shown]
        self.bars.show_bars(names, predictions.probabilities[0, shown].tolist(), self._session.colours(names))


def _caution(predictions: Predictions, story: Story | None) -> str:
    if predictions.labels[0] < 0:
        return tr("Every class rules this row out.")
    if story is not None and story.sentence:
        return story.sentence
    return tr("⚠ This looks like none of my classes.") if predictions.unfamiliar[0] else ""
