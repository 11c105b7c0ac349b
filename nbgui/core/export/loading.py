"""Making and loading a project for a command, so that a pile's files are read once: as they are measured."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.features.weights import needs_download
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.picture_types import is_picture
from nbgui.core.pile.features import PileFeatures
from nbgui.core.project.api import Name, load_project, require_project, with_all_digests
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.opening import is_project, open_project, read_project, source_path
from nbgui.core.project.picture_files import (
    prepare_addition,
    with_events,
    with_readings,
)
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes, DataSource, Record
from nbgui.core.project.saving import project_file, save_as

_LARGE_FILE = 200_000
"""The mean size in bytes from which reading a file twice costs more than a little."""


def new_project(
    path: Name,
    data: Name | Iterable[Name],
    *,
    unlabelled: bool = False,
    settings: Settings = Settings(),
    options: ReadOptions = ReadOptions(),
    progress: Progress = SILENT,
) -> Project:
    """Create a project file from data sets, folders and picture files.

    A pile of large photos is measured at once, unless that needs a download, so that each file is read only once.

    Parameters
    ----------
    path : path
        The new file. Its name ends in `.nbproject`, and it must not exist yet.
    data : path or iterable of paths
        Data files, folders, pictures, or names of bundled samples. A table cannot be combined with other data.
    unlabelled : bool, default False
        Whether to ignore the classes that the data gives.
    settings : Settings, default Settings()
        The training settings to store.
    options : ReadOptions, default ReadOptions()
        How to read the data.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Project
        The new project. Its `skipped` lists the files that could not be read.
    """
    file = project_file(Path(path))
    _refuse_existing(file.path)
    names = [str(data)] if isinstance(data, str | PathLike) else [str(each) for each in data]
    loose = [Path(name) for name in names if is_picture(Path(name)) and Path(name).is_file()]
    if projects := [name for name in names if is_project(name)]:
        raise NbguiError(tr("{name} is a project already.", name=projects[0]))
    paths = dict.fromkeys(source_path(name, options, unlabelled) for name in names if Path(name) not in loose)
    record = Record(file.path.stem, tuple(DataSource(each, unlabelled) for each in paths), replace(options, test=None))
    project = read_project(record, options, progress, quick=True).with_settings(settings)
    if _has_large_unread_files(project) and not needs_download(settings):
        with suppress(NbguiError):  # The first command that needs the features says what is wrong.
            project = replace(_measured(replace(project, file=file), settings, progress), file=None)
    if _is_unchecked(project, needs_digests=False):
        project = read_project(project.record, options, progress)
    skipped = project.skipped
    if loose:
        if project.is_table:
            raise NbguiError(tr("A table cannot share a project with other data."))
        addition = prepare_addition(project, loose, progress, unlabelled=True)
        project, keys = addition.into(project)
        new = (key for key in keys if project.originals.added[project.originals.rows_by_id[key]])
        project = project.edited(project.edits.placing(new, project.samples.edited.place_of(UNLABELLED)))
        project, skipped = project.changed(Changes(facts={"is_pile": not project.classes})), skipped + addition.skipped
    if names and not project.is_table and not len(project.pictures):
        cause = f" ({skipped[0].input}: {skipped[0].reason})" if skipped else ""
        raise NbguiError(tr("There is no picture that can be read{cause}.", cause=cause))
    project = with_all_digests(project.with_split(progress), progress)
    _refuse_existing(file.path)
    originals = replace(project.originals, base=replace(project.originals.base, skipped=skipped))
    return save_as(replace(project, samples=replace(project.samples, originals=originals)), file.path, progress)


def load_pile(
    project: Project | Name, weights: str | None, progress: Progress, measures: bool = True
) -> tuple[Project, Settings]:
    """Return the current project and its settings with those weights. Raises `NbguiError` if it has no pictures.

    If the caller `measures` the pile, its new files are checked and hashed by the same read that measures them.
    """
    if not isinstance(project, Project):
        require_project(str(project))
        project = open_project(project, progress=progress, quick=True)
        if (was_unchecked := _is_unchecked(project)) and measures and project.has_pile:
            project = _measured(project, replace(project.settings, weights=weights), progress)
        with suppress(NbguiError):  # A project that cannot be written to can still be read.
            project = project.save()
        if was_unchecked and _is_unchecked(project):
            project = load_project(project.origin, progress)
    else:
        project = load_project(project, progress)
    if project.is_table:
        raise NbguiError(tr("Only pictures can be sorted, and {name} is a table.", name=project.name))
    if not len(project.pictures):
        raise NbguiError(tr("None of the pictures of {name} can be found.", name=project.name))
    return project, replace(project.settings, weights=weights)


def _measured(project: Project, settings: Settings, progress: Progress) -> Project:
    """Put the pictures' features into the project's store, and return the project with what their files showed."""
    features = PileFeatures.start(project.pictures, settings, progress, project)
    if features.store is None:
        return project
    return with_events(with_readings(project, features.advanced(progress=progress).readings))


def _is_unchecked(project: Project, needs_digests: bool = True) -> bool:
    """Return whether a quick opening has taken any file on trust, or left its metadata unread."""
    files = project.originals.entries(project.record).values()
    return not all(file.decodes and (file.digest or not needs_digests) for file in files) or bool(
        project.originals.lacking_metadata(project.record)
    )


def _has_large_unread_files(project: Project) -> bool:
    sizes = [sum(file.stamp[:1]) for _, file in project.record.files.items()]
    return project.is_pile and sum(sizes) > _LARGE_FILE * len(sizes)


def _refuse_existing(path: Path) -> None:
    if path.exists():
        raise NbguiError(tr("{path} exists already: choose another name.", path=path))
