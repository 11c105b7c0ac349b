"""A few training pictures, each of which can be made the selection."""

from collections.abc import Sequence

from nbgui.core.data.dataset import Dataset
from nbgui.ui.session import Session
from nbgui.ui.widgets.picture_strip import PictureStrip


class TrainingStrip(PictureStrip):
    def __init__(self, session: Session, name: str, places: int, side: int) -> None:
        super().__init__(name, places, side)
        self._session = session
        self._dataset: Dataset | None = None
        self.rows: Sequence[int] = ()
        self.picked.connect(self._select)
        session.thumbnails.ready.connect(self._fetch)
        session.opened.connect(self.show_rows)

    def show_rows(self, dataset: Dataset | None = None, rows: Sequence[int] = ()) -> None:
        self._dataset, self.rows = dataset, rows
        self._fetch()

    def _fetch(self) -> None:
        pictures = self._dataset.pictures if self._dataset else None
        get = self._session.thumbnails.get
        self.show_images([get(pictures, row) for row in self.rows] if pictures else [])

    def _select(self, place: int) -> None:
        if self._dataset is not None:
            self._session.selection.ask_sample(self._dataset, self._dataset.train, self.rows[place])
