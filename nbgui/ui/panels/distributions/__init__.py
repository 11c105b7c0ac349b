"""The Distributions tab: each class's density for any pixel, feature or column."""

from PySide6.QtGui import QHideEvent

from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.table.model import TableModel
from nbgui.ui.panels.distributions.columns import ColumnsView
from nbgui.ui.panels.distributions.curve_view import CurveView
from nbgui.ui.panels.distributions.pictures import PicturesView
from nbgui.ui.session import Session
from nbgui.ui.widgets.layouts import LazyPanel, column
from nbgui.ui.widgets.text import Placeholder


class DistributionsPanel(LazyPanel):
    """A `PicturesView` or a `ColumnsView`, to suit the model. The one in use borrows the shared `CurveView`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.curves = CurveView()
        self.plot = self.curves.plot
        self.pictures, self.columns = PicturesView(session, self.curves), ColumnsView(session, self.curves)
        self._placeholder = Placeholder(self, column(self.pictures, self.columns, self.curves, margin=8))
        for signal in (session.model_changed, session.selection.changed):
            signal.connect(self.invalidate)
        session.activity_changed.connect(self._update_placeholder)
        session.selection.feature_opened.connect(self.pictures.open_feature)

    def refresh(self) -> None:
        model = self._session.model
        self._update_placeholder()
        self.pictures.setVisible(isinstance(model, PictureModel))
        self.columns.setVisible(isinstance(model, TableModel))
        if isinstance(model, PictureModel):
            self.pictures.show_model(model)
        elif isinstance(model, TableModel):
            self.columns.show_model(model)

    def hideEvent(self, event: QHideEvent) -> None:
        """Put off a chart that is not ready. It may read every training picture, which would slow the next tab."""
        if self._session.jobs.busy("curves"):
            self._session.jobs.cancel("curves")
            self.invalidate()

    def _update_placeholder(self) -> None:
        self._placeholder.set_message("" if self._session.model else self._session.why_no_results())
