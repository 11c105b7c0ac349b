"""Projects for programs and for the command line. Each function that changes a project saves it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Skipped
from nbgui.core.io import model_file
from nbgui.core.io.folders import is_picture
from nbgui.core.io.label_tables import read_label_table
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Model
from nbgui.core.project.catalogue import ChangedPictures, with_digests
from nbgui.core.project.export_guard import guard_export
from nbgui.core.project.label_files import find_samples, with_labels, write_labels
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.opening import is_project, open_project, read_project, source_path
from nbgui.core.project.packs import write_pack
from nbgui.core.project.picture_files import check_files, keeping_withheld_labels, prepare_addition, with_hashed
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes, DataSource, Record
from nbgui.core.project.relinking import relink_project
from nbgui.core.project.saving import project_file, refreshed, save_as

Name = str | PathLike[str]


def new_project(
    path: Name,
    data: Name | Iterable[Name],
    *,
    unlabelled: bool = False,
    settings: Settings = Settings(),
    options: ReadOptions = ReadOptions(),
    progress: Progress = SILENT,
) -> Project:
    """Make a project of data sets, folders and picture files. `unlabelled` ignores the classes that they give."""
    file = project_file(Path(path))
    _refuse_existing(file.path)
    names = [str(data)] if isinstance(data, str | PathLike) else [str(each) for each in data]
    loose = [Path(name) for name in names if is_picture(Path(name)) and Path(name).is_file()]
    if projects := [name for name in names if is_project(name)]:
        raise NbguiError(tr("{name} is a project already.", name=projects[0]))
    paths = dict.fromkeys(source_path(name, options, unlabelled) for name in names if Path(name) not in loose)
    record = Record(file.path.stem, tuple(DataSource(each, unlabelled) for each in paths), replace(options, test=None))
    project = read_project(record, options, progress).with_settings(settings)
    skipped = project.skipped
    if loose:
        if project.is_table:
            raise NbguiError(tr("A table cannot share a project with other data."))
        addition = prepare_addition(project, loose, progress, unlabelled=True)
        project, keys = addition.into(project)
        new = (key for key in keys if project.overlay.added[project.overlay.rows_by_id[key]])
        project = project.edited(project.edits.placing(new, project.samples.edited.place_of(UNLABELLED)))
        project, skipped = project.changed(Changes(facts={"is_pile": not project.classes})), skipped + addition.skipped
    if names and not project.is_table and not len(project.pictures):
        cause = f" ({skipped[0].input}: {skipped[0].reason})" if skipped else ""
        raise NbguiError(tr("There is no picture that can be read{cause}.", cause=cause))
    project = _with_all_digests(project.with_split(progress), progress)
    _refuse_existing(file.path)
    overlay = replace(project.overlay, base=replace(project.overlay.base, skipped=skipped))
    return save_as(replace(project, samples=replace(project.samples, overlay=overlay)), file.path, progress)


def load_project(project: Project | Name, progress: Progress = SILENT) -> Project:
    """Open a project file or a pack, with the files that have come, moved or changed since it was last opened.

    Given an open project, this returns it with whatever has been saved to its file since. It is opened again if
    any of its pictures has been overwritten.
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
    _require_project(str(project))
    return _opened(project, progress)


def label_pictures(
    project: Project | Name, labels: Name | Mapping[Name, str], progress: Progress = SILENT
) -> tuple[Project, tuple[Skipped, ...]]:
    """Apply a table of `file` and `label`, or a mapping. Returns the project, and the rows that are not applied."""
    if isinstance(labels, Mapping):
        pairs, folder = [(str(file), str(label or "")) for file, label in labels.items()], None
    else:
        pairs, folder = read_label_table(Path(labels), progress=progress), Path(labels).resolve().parent
    project = load_project(project, progress)
    found, unknown = find_samples(project, pairs, folder)
    project = project.edited(with_labels(project, found))
    return project.save().with_split(progress).save(), unknown


def keep_changed_labels(project: Project | Name, progress: Progress = SILENT) -> Project:
    """Give the labels of overwritten pictures to what their files hold now, and return the project."""
    project = load_project(project, progress)
    return project.edited(keeping_withheld_labels(project)).save().with_split(progress).save()


def relink(project: Project | Name, folder: Name, progress: Progress = SILENT) -> Project:
    """Find the missing pictures, or the missing data file, under the folder, by their content."""
    origin = project.save().origin if isinstance(project, Project) else str(project)
    _require_project(origin)
    return load_project(relink_project(origin, Path(folder).expanduser(), progress), progress)


def export_labels(project: Project | Name, path: Name, progress: Progress = SILENT) -> int:
    """Write `file,label` for the labelled pictures, with paths from the table's folder, and return how many."""
    project = load_project(project, progress)
    guard_export(path, project=project)
    return write_labels(project, Path(path))


def export_pack(project: Project | Name, path: Name, progress: Progress = SILENT) -> None:
    """Write one zip of the project and its pictures, which opens like a project on any computer."""
    if Path(path).suffix.lower() != ".zip":
        raise NbguiError(tr("A pack's name ends in .zip, and {name} does not.", name=Path(path).name))
    project = load_project(project, progress)
    guard_export(path, project=project)
    write_pack(project, Path(path), progress)


def save_model(model: Model, path: Name) -> None:
    """Write a model file. It may replace an earlier model, but no file that the model was trained on."""
    guard_export(path, inputs=model.inputs)
    model_file.save_model(model, path)


def _opened(origin: Name, progress: Progress) -> Project:
    opened = _with_all_digests(open_project(origin, progress=progress), progress)
    with suppress(NbguiError):  # A project that cannot be written to can still be read.
        opened = opened.save()
    return opened


def _require_project(name: str) -> None:
    if not Path(name).expanduser().exists():
        raise NbguiError(tr("There is no project called {name}.", name=name))
    if not is_project(name):
        raise NbguiError(tr("{name} is not a project or a pack.", name=name))


def _refuse_existing(path: Path) -> None:
    if path.exists():
        raise NbguiError(tr("{path} exists already: choose another name.", path=path))


def _with_all_digests(project: Project, progress: Progress) -> Project:
    unread = {key: file for key, file in project.record.files.items() if not file.digest}
    return with_hashed(project, with_digests(unread, progress))
