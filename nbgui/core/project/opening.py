"""Opening a project: one that the user saved, or the one that is kept for any data set."""

import time
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.loading import SAMPLES, dataset_key
from nbgui.core.io.options import NoClassesError, ReadOptions
from nbgui.core.project import version1
from nbgui.core.project.edits import Changes
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.ledger import ABSENT, Ledger
from nbgui.core.project.overlay import Labelling, Overlay
from nbgui.core.project.project import Project
from nbgui.core.project.record import ADDED, FACTS, DataSource, Record
from nbgui.core.project.sources import MissingData, read_sources
from nbgui.core.project.store import PROJECT_SUFFIX, DamagedProject, ProjectFile

TAUGHT = "taught:"
"""Put before a name, this opens a data set that is nothing but the user's edits."""
PILE = "pile:"
"""Put before a folder, a file or a sample's name, this opens its pictures without their labels."""


def open_project(
    data: str | PathLike[str], options: ReadOptions | None = None, progress: Progress = SILENT, quick: bool = False
) -> Project:
    """A project file; or any data set, with the work that was done on it. Nothing is saved.

    Without `options`, the data is read as it was the last time. With `quick`, unlabelled files are listed and not
    opened, so a broken one is not noticed.
    """
    origin, file = locate_project(str(data), options)
    warnings: list[str] = []
    changes, revision = _read_file(file, warnings)
    saved = record = Record().changed(changes)
    earlier = _read_version_1(origin, warnings) if file.is_automatic and not revision else {}
    if file.is_automatic:
        record = _automatic_record(origin, record.changed(earlier))
    project = read_project(record, options, progress, quick, warnings)
    project = replace(project, origin=origin, file=file, saved=saved, revision=revision)
    if options is None and project.options != record.options:
        # The remembered choices stay in the file, for the day when the data fits them again.
        project = replace(project, saved=_as_if_saved(saved, project.record))
    project = (version1.with_reasons(project) if earlier else project).with_split(progress)
    _ = project.overlay.rows_by_id, project.dataset  # Cached here, so that the window's thread finds them ready.
    return project


def locate_project(data: str, options: ReadOptions | None = None) -> tuple[str, ProjectFile]:
    """The text that stands for the project however it was named, and its file, which may not exist yet."""
    if data.lower().endswith(PROJECT_SUFFIX) and not data.startswith(TAUGHT):
        file = ProjectFile(Path(data).expanduser().resolve())
        return str(file.path), file
    prefix = PILE if data.startswith(PILE) else ""
    origin = data if data.startswith(TAUGHT) else prefix + source_path(data.removeprefix(prefix), options, prefix)
    return origin, ProjectFile.automatic(origin)


def source_path(data: str, options: ReadOptions | None = None, prefix: str | None = None) -> str:
    """The path or the sample's name under which a project knows that data.

    With a `prefix`, a place that has an automatic project keeps it, whatever has become of the data since.
    """
    try:
        named = data if data in SAMPLES and not Path(data).exists() else str(Path(data).expanduser().resolve())
        if prefix is not None and data and ProjectFile.automatic(prefix + named).path.is_file():
            return named
    except (OSError, ValueError, RuntimeError):
        return dataset_key(data)  # Which says what is wrong with the name.
    try:
        return named if prefix and Path(named).is_dir() else dataset_key(data, options or ReadOptions())
    except NoClassesError:
        return named


def read_project(
    record: Record, options: ReadOptions | None, progress: Progress, quick: bool, warnings: list[str]
) -> Project:
    """The project that a record describes, with no file."""
    before = record
    if options is None:
        overlay, record = _read_as_remembered(record, progress, quick, warnings)
    else:
        overlay, record = read_sources(_with_options(record, options), progress, quick)
    column, earlier = overlay.base.class_column, before.class_column or before.options.class_column
    if earlier and earlier != column:
        record = replace(record, edits=record.edits.without_class_edits(overlay.base.classes), runs=Ledger())
        if options is None:
            text = tr("The class column is now “{column}”, and no longer “{earlier}”.", column=column, earlier=earlier)
            warnings.append(text)
    given = overlay.given[~overlay.added | (overlay.given == UNLABELLED)]
    is_pile = bool((given == UNLABELLED).all()) if len(given) and record.sources else record.is_pile
    record = replace(record, class_column=column, is_pile=is_pile and not record.classes)
    overlay = replace(overlay, base=replace(overlay.base, notes=(*warnings, *overlay.base.notes)))
    return Project("", overlay, record, Labelling.of(overlay, record.edits), warnings=tuple(warnings))


def _read_file(file: ProjectFile, warnings: list[str]) -> tuple[Changes, int]:
    if not file.is_automatic:
        return file.read()
    try:
        return file.read() if file.path.is_file() and file.path.stat().st_size else ({}, 0)
    except DamagedProject:
        aside = file.path.rename(file.path.with_suffix(f".damaged-{time.time_ns()}"))
        warnings.append(tr("Your earlier edits could not be read. Their file is kept as {path}.", path=aside))
        return {}, 0


def _read_version_1(origin: str, warnings: list[str]) -> Changes:
    try:
        return version1.read_edits(origin)
    except DamagedProject as error:
        warnings.append(str(error))
        return {}


def _automatic_record(origin: str, record: Record) -> Record:
    """Until the user gives a label, a folder that had no classes is free to gain some."""
    if origin.startswith(TAUGHT):
        return replace(record, name=origin.removeprefix(TAUGHT))
    sources = record.sources or (DataSource(origin.removeprefix(PILE)),)
    if not len(record.edits.placed) and not origin.endswith(PROJECT_SUFFIX):
        sources = (replace(sources[0], unlabelled=origin.startswith(PILE)), *sources[1:])
    return replace(record, sources=sources)


def _read_as_remembered(record: Record, progress: Progress, quick: bool, warnings: list[str]) -> tuple[Overlay, Record]:
    """Where the file has changed so that the remembered choices no longer fit, as many are kept as can be."""
    try:
        return read_sources(record, progress, quick)
    except MissingData:
        raise
    except NbguiError as error:
        options = record.options
        fewer = replace(options, columns=()), replace(options, columns=(), class_column=None), ReadOptions()
        for each in dict.fromkeys(each for each in fewer if each != options):
            with suppress(NbguiError):
                read = read_sources(replace(record, options=each), progress, quick)
                warnings.append(tr("The data can no longer be read as you chose before. {reason}", reason=error))
                return read
        raise


def _as_if_saved(saved: Record, record: Record) -> Record:
    edits = replace(saved.edits, names=record.edits.names, merged=record.edits.merged)
    return replace(saved, options=record.options, class_column=record.class_column, runs=record.runs, edits=edits)


def _with_options(record: Record, options: ReadOptions) -> Record:
    """Without what the catalogue knows only because of the earlier options."""
    if options.test and options.test != "none" and (test := Path(options.test).expanduser()).exists():
        options = replace(options, test=str(test.parent.resolve() / test.name))
    before, files = record.options, dict(record.files.items())
    if options.test != before.test:
        files = {key: ABSENT if file.role == "test" else file for key, file in files.items()}
    if options.labels_from != before.labels_from:
        files = {
            key: each if each is ABSENT or each.role in ADDED else each._replace(label=None)
            for key, each in files.items()
        }
        record = replace(record, sources=tuple(replace(each, unlabelled=False) for each in record.sources))
    conventions = record.conventions if options == before else None
    return record.changed({"files": files, FACTS: {"options": options, "conventions": conventions}})
