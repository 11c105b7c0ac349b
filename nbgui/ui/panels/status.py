"""The accuracy, and the progress of whatever is running."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QStatusBar

from nbgui.core.models import summaries
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.labels import ElidedLabel, Label, named

_STEPS = 1000


class StatusPanel(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.accuracy = named(Label(style="strong"), "accuracyLabel", "Accuracy")
        self.accuracy.setIndent(8)
        self._task = ElidedLabel(style="muted")
        self.bar = named(QProgressBar(), "progressBar", "Progress")
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(180, 12)
        self.cancel_button = named(button("Cancel", session.jobs.cancel_titled), "cancelButton", "Cancel")
        self.addWidget(self.accuracy)
        for widget in (self._task, self.bar, self.cancel_button):
            self.addPermanentWidget(widget)
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel_button.sizeHint().height() + 6)
        # Queued, because a progress bar paints at once, which must not happen in the middle of a change.
        session.jobs.changed.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)
        for signal in (session.model_changed, session.settings_changed, session.activity_changed):
            signal.connect(self._show_accuracy)
        self._show_progress()

    def _show_accuracy(self) -> None:
        session = self._session
        stale = session.run is not None and not session.up_to_date
        text = summaries.accuracy_summary(session.run) if session.run else ""
        self.accuracy.setText(f"{text}, out of date" if stale and not session.training else text)
        self.accuracy.set_tone("muted" if stale else "ink")

    def _show_progress(self) -> None:
        status = self._session.jobs.status
        for widget in (self._task, self.bar, self.cancel_button):
            widget.setVisible(status is not None)
        if status is not None:
            self._task.setText(str(status))
            self.bar.setRange(0, 0 if status.fraction is None else _STEPS)
            self.bar.setValue(round((status.fraction or 0) * _STEPS))
