"""The status bar."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from nbgui.core.base.language import tr
from nbgui.core.models import summaries
from nbgui.core.models.cautions import cautions, has_serious_cautions
from nbgui.core.models.leakage import find_leakage
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import boxed, row
from nbgui.ui.widgets.text import ElidedLabel, Label, named, tooltip_html

_PROGRESS_STEPS = 1000
_LEAKAGE_CHANNEL = "copies in the test"


class StatusPanel(QStatusBar):
    """The accuracy with its context and warnings, and the progress of whatever is running."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.accuracy = named(Label(style="strong"), "accuracyLabel", tr("Accuracy"))
        self.accuracy.setIndent(8)
        self.context = ElidedLabel(style="muted")
        self.caution = named(ElidedLabel(), "cautionLabel", tr("Warning about the accuracy"))
        self._figures = boxed(row(self.accuracy, self.context, (self.caution, 1), spacing=12))
        self._left = row((self._figures, 1))
        self._task = ElidedLabel(style="muted")
        self.bar = named(QProgressBar(), "progressBar", tr("Progress"))
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(180, 12)
        self.cancel_button = named(button(tr("Cancel"), session.jobs.cancel_titled), "cancelButton", tr("Cancel"))
        self.addWidget(boxed(self._left), 1)
        for widget in (self._task, self.bar, self.cancel_button):
            self.addPermanentWidget(widget)
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel_button.sizeHint().height() + 6)
        # Queued, because a progress bar paints at once, which must not happen in the middle of a change.
        session.jobs.changed.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)
        for signal in (session.model_changed, session.settings_changed, session.activity_changed):
            signal.connect(self._show_accuracy)
        session.model_changed.connect(self._find_leakage)
        self._show_progress()

    def add_estimate(self, estimate: QWidget) -> None:
        """Add the widget for a pile's estimated accuracy, which replaces the test accuracy unless it is hidden."""
        self._left.addWidget(estimate, 1)
        estimate.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Show the test accuracy only while the widget given to `add_estimate` is hidden."""
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._figures.setVisible(event.type() == QEvent.Type.HideToParent)
        return False

    def _find_leakage(self) -> None:
        """Look for copies of training pictures among the test ones in the background, and update the warnings."""
        run, jobs = self._session.run, self._session.jobs
        if run is None or run.dataset.is_table:
            jobs.cancel(_LEAKAGE_CHANNEL)
        else:
            jobs.start(_LEAKAGE_CHANNEL, lambda progress: find_leakage(run, progress), lambda _: self._show_accuracy())

    def _show_accuracy(self) -> None:
        session, run = self._session, self._session.run
        stale = run is not None and not session.up_to_date
        text = summaries.accuracy_summary(run) if run else ""
        self.accuracy.setText(tr("{result}, out of date", result=text) if stale and not session.training else text)
        self.accuracy.set_tone("muted" if stale else "ink")
        metrics, warnings = run and run.metrics, cautions(run) if run else ()
        self.context.setText(summaries.short_context(metrics) if metrics else "")
        self.context.setToolTip(tooltip_html(summaries.accuracy_context(metrics)) if metrics else "")
        serious = run is not None and has_serious_cautions(run)
        self.caution.setText(" ".join(("⚠",) * serious + warnings))
        self.caution.set_tone("warning" if serious else "muted")
        self.caution.setToolTip(tooltip_html("\n\n".join(warnings)))

    def _show_progress(self) -> None:
        status = self._session.jobs.status
        for widget in (self._task, self.bar, self.cancel_button):
            widget.setVisible(status is not None)
        if status is not None:
            self._task.setText(str(status))
            self.bar.setRange(0, 0 if status.fraction is None else _PROGRESS_STEPS)
            self.bar.setValue(round((status.fraction or 0) * _PROGRESS_STEPS))
