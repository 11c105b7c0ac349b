"""The public functions for projects, and `save_model`. Each function that changes a project saves it."""

from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Skipped
from nbgui.core.io import model_file
from nbgui.core.io.label_tables import LabelRow
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Model
from nbgui.core.project.catalogue import ChangedPictures, with_digests
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.label_files import find_samples, with_labels, write_labels
from nbgui.core.project.label_import import read_labels
from nbgui.core.project.opening import is_project, open_project
from nbgui.core.project.packs import write_pack
from nbgui.core.project.picture_files import check_files, keeping_withheld_labels, unhashed, with_hashed
from nbgui.core.project.project import Project
from nbgui.core.project.relinking import relink_project
from nbgui.core.project.saving import refreshed

Name = str | PathLike[str]


def load_project(project: Project | Name, progress: Progress = SILENT) -> Project:
    """Open a project, taking in the files that have been added, moved or changed since it was last opened.

    Parameters
    ----------
    project : Project or path
        A project file or a pack. An open project is updated with whatever has been saved to its file since, and is
        opened again if any of its pictures has been overwritten.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Project
        The project as it is now.
    """
    if isinstance(project, Project):
        latest, outdated = refreshed(project)
        if outdated and latest.path:
            return load_project(latest.save().origin, progress)
        try:
            check_files(latest, progress)
        except ChangedPictures:
            if not latest.origin:
                raise
            return _opened(latest.save().origin, progress)
        return latest
    require_project(str(project))
    return _opened(project, progress)


def label_pictures(
    project: Project | Name,
    labels: Name | Mapping[Name, str],
    progress: Progress = SILENT,
    *,
    rejected: Mapping[Name, str] | None = None,
    class_column: str | None = None,
) -> tuple[Project, tuple[Skipped, ...]]:
    """Give labels to a project's pictures, and save it.

    Parameters
    ----------
    project : Project or path
        A project of pictures.
    labels : path or mapping of path to str
        A table with the columns `file`, `label` and perhaps `not`, or a mapping of file to label. A new name creates a
        class, and an empty one makes the picture unlabelled. Another tool's table, its annotation file, or its folder
        of VOC, YOLO or Labelme files serves too.
    progress : Progress, optional
        Receives reports, and can cancel.
    rejected : mapping of path to str, optional
        As the column `not`: a class that each picture is not, or "*" for "none of these".
    class_column : str, optional
        The column with the labels, where a table has several that could be.

    Returns
    -------
    Project
        The project with the labels.
    tuple of Skipped
        The rows that were not applied, each with its `input` and `reason`.
    """
    project, folder, unused = load_project(project, progress), None, tuple[Skipped, ...]()
    if isinstance(labels, Mapping):
        rows = [LabelRow(str(file), str(label or "")) for file, label in labels.items()]
    else:
        rows, unused = read_labels(project, Path(labels), progress, ReadOptions(class_column=class_column))
        folder = Path(labels).resolve().parent
    rows += [LabelRow(str(file), "", name) for file, name in (rejected or {}).items() if name]
    found, unknown = find_samples(project, rows, folder)
    project = project.edited(with_labels(project, found))
    return project.save().with_split(progress).save(), unknown + unused


def keep_changed_labels(project: Project | Name, progress: Progress = SILENT) -> Project:
    """Give each overwritten picture the label that its file had before, and save the project.

    Parameters
    ----------
    project : Project or path
        The project. Its `changed_files` are the pictures whose labels are held back.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Project
        The project with those labels in use again.
    """
    project = load_project(project, progress)
    return project.edited(keeping_withheld_labels(project)).save().with_split(progress).save()


def relink(project: Project | Name, folder: Name, progress: Progress = SILENT) -> Project:
    """Find a project's missing pictures or data file by their content, and save where they are now.

    Parameters
    ----------
    project : Project or path
        The project. Give its path if its data file is missing, for it cannot be loaded then.
    folder : path
        The folder to search, with its subfolders.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Project
        The project, opened again. Its `missing` lists the pictures that were still not found.
    """
    origin = project.save().origin if isinstance(project, Project) else str(project)
    require_project(origin)
    return load_project(relink_project(origin, Path(folder).expanduser(), progress), progress)


def export_labels(
    project: Project | Name, path: Name, progress: Progress = SILENT, *, with_rejections: bool = False
) -> int:
    """Write a CSV file with the columns `file` and `label`, and a row for each picture that has a class.

    Parameters
    ----------
    project : Project or path
        A project of pictures.
    path : path
        The CSV file, which may not be one of the project's files. The paths in it start from its folder.
    progress : Progress, optional
        Receives reports, and can cancel.
    with_rejections : bool, default False
        Whether to add the column `not`, and rows for the pictures that have only that.

    Returns
    -------
    int
        The number of rows written.
    """
    project = load_project(project, progress)
    guard_export(path, project=project)
    return write_labels(project, Path(path), with_rejections)


def export_pack(project: Project | Name, path: Name, progress: Progress = SILENT) -> None:
    """Write a pack: one zip of the project and its pictures, which opens like a project on any computer.

    Parameters
    ----------
    project : Project or path
        The project to pack.
    path : path
        The pack. Its name ends in `.zip`, and it may not be one of the project's files.
    progress : Progress, optional
        Receives reports, and can cancel.
    """
    if Path(path).suffix.lower() != ".zip":
        raise NbguiError(tr("A pack's name ends in .zip, and {name} does not.", name=Path(path).name))
    project = load_project(project, progress)
    guard_export(path, project=project)
    write_pack(project, Path(path), progress)


def save_model(model: Model, path: Name) -> None:
    """Write a model file, which `load_model` reads.

    Parameters
    ----------
    model : Model
        A trained model, such as the `model` of the run that `train` returns.
    path : path
        The file to write. It may replace an earlier model, but no file that the model was trained on.
    """
    guard_export(path, inputs=model.inputs)
    model_file.save_model(model, path)


def _opened(origin: Name, progress: Progress) -> Project:
    opened = with_all_digests(open_project(origin, progress=progress), progress)
    with suppress(NbguiError):  # A project that cannot be written to can still be read.
        opened = opened.save()
    return opened


def require_project(name: str) -> None:
    """Refuse a name that is not that of a project file or a pack."""
    if not Path(name).expanduser().exists():
        raise NbguiError(tr("There is no project called {name}.", name=name))
    if not is_project(name):
        raise NbguiError(tr("{name} is not a project or a pack.", name=name))


def with_all_digests(project: Project, progress: Progress) -> Project:
    """Return the project with a digest for every file that can be read."""
    return with_hashed(project, with_digests(unhashed(project), progress))
