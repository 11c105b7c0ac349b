"""The answer for the newest frame."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr
from nbgui.core.camera import LiveAnswer, answer_frame
from nbgui.core.explain import heatmap
from nbgui.core.models.picture.model import PictureModel
from nbgui.ui.qimage import frame_pixels
from nbgui.ui.session import Session
from nbgui.ui.theme import evidence_colours, rgb
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.legend import Legend
from nbgui.ui.widgets.text import ElidedLabel, Label, named

_BARS = 10
_CHANNEL = "live answer"


class LiveAnswerPanel(QWidget):
    """While one frame is being answered only the newest other waits, so no answer is over two inferences old."""

    answered = Signal(QImage)
    """The frame that the answer on show is for."""
    evidence_changed = Signal(object)
    """The evidence as a layer of colours, or None."""
    failed = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._image = QImage()
        self.prediction = named(ElidedLabel(style="title"), "liveAnswerLabel", tr("Answer"))
        self.remark = ElidedLabel(style="small")
        self.bars, self.legend = ProbabilityBars(), Legend()
        self.evidence_box = QCheckBox(tr("Show the evidence"))
        self.setLayout(column(Label(tr("Answer"), "heading"), self.prediction, self.remark, self.bars, spacing=4))
        self.evidence_box.toggled.connect(self._ask)
        session.model_changed.connect(self._start_afresh)
        session.activity_changed.connect(self._say_why_none)
        self._start_afresh()

    def take_frame(self, image: QImage) -> None:
        """A null image says that the frames have stopped."""
        self._image = image
        if image.isNull():
            self._start_afresh()
        else:
            self._ask()

    def _ask(self) -> None:
        model, image, with_evidence = self._session.model, self._image, self.evidence_box.isChecked()
        if isinstance(model, PictureModel) and not image.isNull() and self.isVisible():
            self._session.jobs.start(
                _CHANNEL,
                lambda _: answer_frame(model, frame_pixels(image), with_evidence),
                lambda answer: self._show(answer, image),
                failed=self._fail,
                latest=True,
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _start_afresh(self) -> None:
        """Empty bars keep the room, so that the buttons below stay where they are."""
        self._session.jobs.cancel(_CHANNEL)
        if self.isVisible() and self._session.model and not self._image.isNull():
            self._ask()
            return
        names = self._session.classes[:_BARS]
        self.bars.show_bars(names, [None] * len(names), self._session.colours(names))
        self.prediction.setText("–")
        self._show_evidence(None)
        self._say_why_none()

    def _say_why_none(self) -> None:
        session = self._session
        if session.model is None:
            waiting = tr("Training…") if session.training else tr("Press Train to see answers.")
            self.remark.setText(tr("Record two classes to see answers.") if session.needs_examples else waiting)
        elif self._image.isNull():
            self.remark.clear()
        else:
            return
        self.remark.set_tone("muted")

    def _show(self, answer: LiveAnswer, image: QImage) -> None:
        predictions, classes = answer.predictions, answer.model.classes
        self.prediction.setText(classes[predictions.labels[0]])
        self.remark.setText(tr("⚠ Unfamiliar: like none of the classes") if predictions.unfamiliar[0] else "")
        self.remark.set_tone("warning")
        shown = sorted(predictions.ranking(0)[:_BARS])  # In the classes' own order, or the bars would jump about.
        names = [classes[label] for label in shown]
        self.bars.show_bars(names, predictions.probabilities[0, shown].tolist(), self._session.colours(names))
        self._show_evidence(answer if self.evidence_box.isChecked() else None)
        self.answered.emit(image)

    def _show_evidence(self, answer: LiveAnswer | None) -> None:
        if answer is None or (found := answer.evidence) is None:
            self.legend.show_entries([], [])
            self.evidence_changed.emit(None)
            return
        names = [answer.model.classes[label] for label in (found.label, found.versus)]
        colours = evidence_colours(*self._session.colours(names))
        self.legend.show_entries([tr("for {name}", name=name) for name in names], colours)
        self.evidence_changed.emit(heatmap.evidence_layer(found.evidence, *map(rgb, colours)))

    def _fail(self, error: Exception) -> None:
        self._session.jobs.cancel(_CHANNEL)
        self.failed.emit(error)
