"""The training pictures most like the selected one, from each of the two classes being compared."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nbgui.core.base.language import tr
from nbgui.core.review.similar import Neighbours
from nbgui.ui.browser.strip import TrainingStrip
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import column
from nbgui.ui.widgets.legend import Legend

_COUNT = 4


class Similar(QWidget):
    """The index is built only once this page is shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._index: Neighbours | None = None
        self._legends = Legend(), Legend()
        self.strips = [TrainingStrip(session, tr("Similar training pictures"), _COUNT, 80) for _ in self._legends]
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
                session.jobs.start("similar", partial(Neighbours.of, run), self._take, title=tr("Comparing"))
            return
        query = explanation.query
        itself = query.row if query.source is run.dataset.train.source else None
        pair = explanation.evidence.label, explanation.evidence.versus
        for label, legend, strip in zip(pair, self._legends, self.strips, strict=True):
            name = run.model.classes[label]
            legend.show_entries([tr("Most like it in {name}", name=name)], session.colours([name]))
            rows = self._index.nearest(explanation.inspection, label, _COUNT + 1).tolist()
            strip.show_rows(run.dataset, [row for row in rows if row != itself][:_COUNT])

    def _take(self, index: Neighbours) -> None:
        self._index = index
        self._refresh()
