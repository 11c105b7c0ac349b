"""The tabs that show the test samples and the training samples."""

from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.core.models.model import Run
from nbgui.core.models.predictions import Predictions
from nbgui.core.models.training import predict_training
from nbgui.ui.browser.browser import Browser
from nbgui.ui.browser.listing import Listing
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import LazyPanel, column
from nbgui.ui.widgets.text import Placeholder


class EvaluatedPanel(QWidget):
    """A browser of the samples on which accuracy is measured, with their predictions once there is a run."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.browser = Browser(session, "testGrid", tr("Test samples"), own=True)
        self._placeholder = Placeholder(self, column(self.browser, margin=8))
        session.model_changed.connect(self._refresh)
        session.dataset_changed.connect(self._refresh)
        session.activity_changed.connect(self._update_placeholder)
        session.test_filtered.connect(self.browser.set_filter)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        dataset = session.run.dataset if session.run else session.dataset
        samples = dataset and (dataset.evaluated if session.run else dataset.test)
        listing = None
        if dataset and samples:
            predictions = session.run.predictions if session.run else None
            listing = Listing(
                samples.source, dataset.classes, session.colours(dataset.classes), samples.labels, predictions
            )
        self.browser.show_listing(listing)
        self._update_placeholder()

    def _update_placeholder(self) -> None:
        self._placeholder.set_message("" if self.browser.listing else self._session.why_no_results())


class TrainingPanel(LazyPanel):
    """A browser of the training samples. Their predictions are computed only when the sort order needs them."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._predicted: tuple[Run, Predictions] | None = None
        self.browser = Browser(session, "trainingGrid", tr("Training samples"), own=True, predicted=False)
        self._placeholder = Placeholder(self, column(self.browser, margin=8))
        self.browser.filtered.connect(self.invalidate)
        session.dataset_changed.connect(self.invalidate)
        session.model_changed.connect(self.invalidate)
        session.activity_changed.connect(self._update_placeholder)
        session.opened.connect(self._forget)

    def refresh(self) -> None:
        session, dataset = self._session, self._session.dataset
        run = session.run if session.data_is_trained else None
        if self._predicted and self._predicted[0] is not run:
            self._predicted = None
        sorting = self.browser.filter.sorts_by_answers
        if run and sorting and self._predicted is None:
            session.jobs.start(
                "training answers",
                lambda progress: (run, predict_training(run, progress)),
                self._set_predictions,
                title=tr("Sorting"),
            )
        else:
            session.jobs.cancel("training answers")
        predictions = self._predicted[1] if self._predicted and sorting else None
        if run and predictions:
            dataset = run.dataset
        listing = None
        if dataset and len(dataset.train):
            colours = session.colours(dataset.classes)
            listing = Listing(dataset.train.source, dataset.classes, colours, dataset.train.labels, predictions)
        self.browser.show_listing(listing)
        self._update_placeholder()

    def _set_predictions(self, result: tuple[Run, Predictions]) -> None:
        self._predicted = result
        self.invalidate()

    def _forget(self) -> None:
        self._session.jobs.cancel("training answers")
        self._predicted = None

    def _update_placeholder(self) -> None:
        session = self._session
        empty = tr(
            "Drop a folder of pictures here for each class.\n\nOr press “Add class”, and drag pictures onto its name."
        )
        self._placeholder.set_message(
            "" if self.browser.listing else empty if session.dataset else session.why_no_results()
        )
