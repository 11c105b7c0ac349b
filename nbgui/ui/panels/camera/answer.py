"""The live prediction for the newest frame."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr
from nbgui.core.camera import FramePrediction, predict_frame
from nbgui.core.explain import heatmap
from nbgui.core.models.picture.model import PictureModel
from nbgui.ui.qimage import frame_pixels
from nbgui.ui.session import Session
from nbgui.ui.theme import evidence_colours, rgb
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.legend import Legend
from nbgui.ui.widgets.text import ElidedLabel, Label, named

_MAX_BARS = 10
_CHANNEL = "live answer"


class LiveAnswerPanel(QWidget):
    """A panel that classifies frames in the background, and shows the predicted class and the probabilities.

    While one frame is being classified only the newest other waits, so no prediction is over two inferences old.
    """

    answered = Signal(QImage)
    """The frame whose prediction has just been shown."""
    evidence_changed = Signal(object)
    """The evidence map as an RGBA overlay, or None."""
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
        self.evidence_box.toggled.connect(self._classify)
        session.model_changed.connect(self._reset)
        session.activity_changed.connect(self._explain_no_prediction)
        self._reset()

    def take_frame(self, image: QImage) -> None:
        """Classify a new frame. A null image says that the frames have stopped."""
        self._image = image
        if image.isNull():
            self._reset()
        else:
            self._classify()

    def _classify(self) -> None:
        model, image, with_evidence = self._session.model, self._image, self.evidence_box.isChecked()
        if isinstance(model, PictureModel) and not image.isNull() and self.isVisible():
            self._session.jobs.start(
                _CHANNEL,
                lambda _: predict_frame(model, frame_pixels(image), with_evidence),
                lambda answer: self._show(answer, image),
                failed=self._fail,
                latest=True,
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._classify()

    def _reset(self) -> None:
        """Drop the pending prediction, and classify the frame again or, failing that, clear the panel.

        Empty bars keep their room, so that the layout does not jump.
        """
        self._session.jobs.cancel(_CHANNEL)
        if self.isVisible() and self._session.model and not self._image.isNull():
            self._classify()
            return
        names = self._session.classes[:_MAX_BARS]
        self.bars.show_bars(names, [None] * len(names), self._session.colours(names))
        self.prediction.setText("–")
        self._show_evidence(None)
        self._explain_no_prediction()

    def _explain_no_prediction(self) -> None:
        session = self._session
        if session.model is None:
            waiting = tr("Training…") if session.training else tr("Press Train to see answers.")
            self.remark.setText(tr("Record two classes to see answers.") if session.needs_examples else waiting)
        elif self._image.isNull():
            self.remark.clear()
        else:
            return
        self.remark.set_tone("muted")

    def _show(self, answer: FramePrediction, image: QImage) -> None:
        predictions, classes = answer.predictions, answer.model.classes
        self.prediction.setText(classes[predictions.labels[0]])
        self.remark.setText(tr("⚠ Unfamiliar: like none of the classes") if predictions.unfamiliar[0] else "")
        self.remark.set_tone("warning")
        shown = sorted(predictions.ranking(0)[:_MAX_BARS])  # In the classes' own order, or the bars would jump about.
        names = [classes[label] for label in shown]
        self.bars.show_bars(names, predictions.probabilities[0, shown].tolist(), self._session.colours(names))
        self._show_evidence(answer if self.evidence_box.isChecked() else None)
        self.answered.emit(image)

    def _show_evidence(self, answer: FramePrediction | None) -> None:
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
