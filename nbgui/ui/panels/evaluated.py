"""The samples that the model was judged on, with its answers."""

from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.ui.browser.browser import Browser
from nbgui.ui.browser.listing import Listing
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.placeholder import Placeholder


class EvaluatedPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.browser = Browser(session, "testGrid", tr("Test samples"), own=True)
        self._placeholder = Placeholder(self, column(self.browser, margin=8))
        session.model_changed.connect(self._refresh)
        session.dataset_changed.connect(self._refresh)
        session.activity_changed.connect(self._explain)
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
        self._explain()

    def _explain(self) -> None:
        self._placeholder.explain("" if self.browser.listing else self._session.why_no_results())
