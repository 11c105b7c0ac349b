"""The Camera tab, which classifies a camera's or a video's frames live and records them as training pictures."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr
from nbgui.ui.panels.camera.answer import LiveAnswerPanel
from nbgui.ui.panels.camera.preview import Preview
from nbgui.ui.panels.camera.record_buttons import RecordButtons
from nbgui.ui.panels.camera.recorder import Recorder
from nbgui.ui.panels.camera.sources import SourceBar
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import boxed, column, row, scrolling
from nbgui.ui.widgets.text import named, tooltip_html

_SIDE_WIDTH = 290


class CameraPanel(QWidget):
    """The Camera tab. It hands each frame from the source to the preview, the live prediction and the recorder."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        named(self, "cameraView", tr("Camera"))
        self.sources, self.preview = SourceBar(session.jobs), Preview()
        self.answer, self.recorder = LiveAnswerPanel(session), Recorder(session, self)
        self.record_buttons = RecordButtons(session, self.recorder)
        self.mirror_box = QCheckBox(tr("Mirror"))
        self.mirror_box.setToolTip(
            tooltip_html(tr("Only the view is mirrored. The model and the recordings get the true picture"))
        )
        side = scrolling(boxed(column(self.record_buttons, self.answer, None, spacing=16)))
        side.setFixedWidth(_SIDE_WIDTH)
        switches = row(self.answer.evidence_box, (self.answer.legend, 1), self.mirror_box, spacing=12)
        self.setLayout(row((column(self.sources, (self.preview, 1), switches), 1), side, margin=8, spacing=14))

        self.sources.arrived.connect(self._take_frame)
        self.sources.stopped.connect(self._stop)
        self.sources.changed.connect(lambda: self.mirror_box.setChecked(isinstance(self.sources.source, bytes)))
        self.mirror_box.toggled.connect(self.preview.set_mirrored)
        self.answer.evidence_changed.connect(self.preview.show_evidence)
        self.answer.failed.connect(self._fail)
        self.recorder.changed.connect(lambda: self.preview.set_recording(self.recorder.recording is not None))
        session.model_changed.connect(self._follow_session)
        session.dataset_changed.connect(self._follow_session)
        self._follow_session()

    def _take_frame(self, image: QImage) -> None:
        self.preview.show_frame(image)
        self.answer.take_frame(image)
        self.recorder.take_frame(image)

    def _stop(self, reason: str) -> None:
        self._take_frame(QImage())
        self.preview.show_message(reason)

    def _fail(self, error: Exception) -> None:
        """Turn the source off and report the error, which the next frame would only bring again."""
        self.sources.turn_off()
        self._session.report(error)

    def _follow_session(self) -> None:
        model = self._session.model
        self.preview.set_model_frame(model.input_frame if model else None)
        self.record_buttons.setVisible(self._session.teaching.takes_pictures)
