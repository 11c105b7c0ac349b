"""Deciding what to do with files that the user drops, pastes or chooses."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.data.conventions import Conventions
from nbgui.core.explain.explanation import Query
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.io.folders import contents
from nbgui.core.io.loading import is_data_file
from nbgui.core.io.model_file import MODEL_SUFFIX
from nbgui.core.io.picture_types import is_picture
from nbgui.core.project.opening import PILE, is_project
from nbgui.ui import dialogs
from nbgui.ui.drops import DraggedPictures, files_of
from nbgui.ui.session import Session


def kind_of_paths(paths: Sequence[Path]) -> Literal["pictures", "folders", "data", "model", "project"]:
    """Return what the paths seem to hold, from their names and a folder's listing.

    A folder with subfolders, or with a table beside its pictures, is "folders": it may or may not be a data set.
    """
    if not paths or any(map(is_picture, paths)):
        return "pictures"
    if paths[0].suffix.lower() == MODEL_SUFFIX:
        return "model"
    if is_project(str(paths[0])):
        return "project"
    if len(paths) > 1 or not paths[0].is_dir():
        return "data" if is_data_file(paths[0]) else "pictures"
    try:
        files, subfolders = contents(paths[0])
    except NbguiError:
        return "data"  # Opening it will say what is wrong.
    if not subfolders and not any(map(is_picture, files)):
        return "data"
    return "folders" if subfolders or any(map(is_data_file, files)) else "pictures"


class FileRouter:
    """The dispatcher that hands the user's files to the session, to be opened, classified or added to a class."""

    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._window = session, window

    def receive(self, mime: QMimeData, act: Callable[[list[Path]], object] | None = None) -> None:
        """Pass the files of a drop or a paste to `act`, which is `route` by default, and report any refusal."""
        try:
            (act or self.route)(files_of(mime))
        except NbguiError as error:
            self._session.report(error)

    def route(self, paths: Sequence[Path]) -> None:
        """Classify pictures, open data, projects and models, and ask what to do with a folder that has subfolders."""
        kind = kind_of_paths(paths)
        if kind == "folders":
            choices = {
                tr("Open as a data set"): lambda: self.open(paths),
                tr("Sort as a pile"): lambda: self.sort(paths),
                tr("Classify its pictures"): lambda: self.classify(paths),
            }
            text = tr(
                "“{name}” has subfolders or a table. Do they give its pictures classes to learn?", name=paths[0].name
            )
            dialogs.offer_choices(self._window, tr("Folder"), text, choices)
        elif kind == "pictures":
            self.classify(paths)
        else:
            self.open(paths)

    def teach(self, label: int | None, mime: QMimeData) -> None:
        """Add what was dropped to that class or, if `label` is None, to a new one."""
        if isinstance(mime, DraggedPictures):
            self._session.teaching.teach(mime.pictures, mime.rows, mime.own, label)
        else:
            self.receive(mime, lambda paths: self._session.teaching.add_files(paths, label))

    def open(self, paths: Sequence[Path]) -> None:
        self._session.open(str(paths[0]))

    def sort(self, paths: Sequence[Path]) -> None:
        """Open a folder's pictures as a pile, whatever their subfolders."""
        self._session.open(PILE + str(paths[0]))

    def classify(self, paths: Sequence[Path]) -> None:
        """Make a single picture the selection, and send anything else to the Answers tab."""
        self._session.notified.emit(None)
        if len(paths) == 1 and not paths[0].is_dir() and not is_data_file(paths[0]):
            model = self._session.model
            self._session.selection.select_external(
                Query(FilePictures(paths, None, model.conventions if model else Conventions()), 0)
            )
        elif paths:
            self._session.answering.classify(paths)
