"""Opening a project: a file that the user saved, a pack, or the automatic project that is kept for any data set."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.folders import picture_folders
from nbgui.core.io.loading import SAMPLES, dataset_key
from nbgui.core.io.options import NoClassesError, ReadOptions
from nbgui.core.io.questions import offered_values
from nbgui.core.project import edits_file
from nbgui.core.project.catalogue import file_names
from nbgui.core.project.edits import EditChanges, Edits
from nbgui.core.project.journal import following, read_pending
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.moved_folders import adopt_moved_project
from nbgui.core.project.originals import Originals
from nbgui.core.project.packs import is_pack, unpacked
from nbgui.core.project.persistent_map import PersistentMap
from nbgui.core.project.project import Project
from nbgui.core.project.record import ADDED, Changes, DataSource, Record
from nbgui.core.project.samples import ProjectSamples
from nbgui.core.project.sources import MissingData, read_sources
from nbgui.core.project.spot_checks import inferring_pools
from nbgui.core.project.store import PROJECT_SUFFIX, DamagedProject, ProjectFile

TAUGHT = "taught:"
"""The prefix that, before a name, opens a data set with no source: it holds only the pictures that the user adds."""
PILE = "pile:"
"""The prefix that, before a folder, a file or a sample's name, opens its pictures without their labels."""


def open_project(
    data: str | PathLike[str],
    options: ReadOptions | None = None,
    progress: Progress = SILENT,
    quick: bool = False,
    unsaved: Sequence[Project] = (),
) -> Project:
    """Open a project file, a pack, or any data set together with the edits made to it. Nothing is saved.

    Without `options`, the data is read as it was the last time. With `quick`, unlabelled files are listed and not
    opened, so a broken one is not noticed. `unsaved` are open projects that could not be saved: if this is one of them,
    its pictures keep their keys, so that `saving.with_work_of` can bring its labels over.
    """
    origin, file = locate_project(str(data), options, progress)
    file, warnings = file.identified(), list[str]()
    changes, revision = _read_file(file, warnings)
    saved = record = Record().changed(changes)
    for each in unsaved:
        record = record.changed(Changes(files=each.unsaved.files)) if each.file == file else record
    with suppress(NbguiError):  # A damaged journal is reported when it is needed for a sort.
        record = record.changed(following(record, read_pending(file)))
    earlier = _read_edits_file(origin, warnings) if file.is_automatic and not revision else Changes()
    if file.is_automatic and not origin.endswith(PROJECT_SUFFIX):
        record = _automatic_record(origin, record.changed(earlier))
    elif not file.is_automatic:
        record = replace(record, name=file.path.stem)
    project = read_project(record, options, progress, quick, warnings)
    project = replace(project, origin=origin, file=file, saved=saved, revision=revision)
    if options is None and project.options not in (record.options, replace(record.options, labels_from="folders")):
        # The remembered choices stay in the file, for the day when the data fits them again.
        project = replace(project, saved=_as_if_saved(saved, project.record))
    project = (edits_file.with_inferred_edits(project) if earlier else project).with_split(progress)
    _ = project.originals.rows_by_id, project.dataset  # Cached here, so that the window's thread finds them ready.
    return project


def is_project(name: str) -> bool:
    """Return whether the name is that of a project file or a pack."""
    return name.lower().endswith(PROJECT_SUFFIX) or is_pack(Path(name).expanduser())


def locate_project(
    data: str, options: ReadOptions | None = None, progress: Progress = SILENT
) -> tuple[str, ProjectFile]:
    """Return the project's origin, which is the same however it was named, and its file, which may not exist yet."""
    if data.startswith(TAUGHT):
        return data, ProjectFile.automatic(data)
    if is_project(data):
        path = Path(data).expanduser().resolve()
        file = ProjectFile(unpacked(path, progress) if is_pack(path) else path)
        return str(file.path), file
    prefix, name = PILE * data.startswith(PILE), data.removeprefix(PILE)
    # A place that has a project keeps it, whatever has become of the data since.
    if not ProjectFile.automatic(prefix + (source := _absolute(name))).path.is_file():
        source = source_path(name, options, bool(prefix))
    origin = prefix + source
    if not ProjectFile.automatic(origin).path.exists() and source not in SAMPLES:
        adopt_moved_project(source, origin)
        origin = _same_pile(origin, source)
    return origin, ProjectFile.automatic(origin)


def source_path(name: str, options: ReadOptions | None, unlabelled: bool) -> str:
    """Return the absolute path, or the bundled sample's name, under which a project records that data."""
    try:
        return _absolute(name) if unlabelled and Path(name).is_dir() else dataset_key(name, options or ReadOptions())
    except NoClassesError:
        return _absolute(name)


def _same_pile(origin: str, source: str) -> str:
    """Return the origin to use, so that a pile begun with or without the `PILE` prefix is not begun a second time."""
    other = source if origin != source else PILE + source
    if ProjectFile.automatic(origin).path.exists() or not (file := ProjectFile.automatic(other)).path.exists():
        return origin
    with suppress(NbguiError):
        is_pile = file.facts().get("is_pile")
        if is_pile and (origin != source or (Path(source).is_dir() and not picture_folders(Path(source)))):
            return other
    return origin


def _absolute(name: str) -> str:
    with suppress(OSError, ValueError, RuntimeError):  # Reading the data says what is wrong with such a name.
        path = Path(name).expanduser()
        if name and (name not in SAMPLES or path.exists()):
            return str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)
    return name


def read_project(
    record: Record, options: ReadOptions | None, progress: Progress, quick: bool = False, warnings: Sequence[str] = ()
) -> Project:
    """Read a record's sources, and return the project that it describes, with no file. See `open_project`."""
    before, warnings = record, list(warnings)
    if options is None:
        originals, record = _read_as_remembered(record, progress, quick, warnings)
        if by_folders := _read_by_folders_again(before, originals, progress, quick):
            originals, record = by_folders
            before = replace(before, options=record.options)
            warnings.append(tr("The classes are still the folders, as in your edits, although others were found."))
    else:
        originals, record = read_sources(_with_options(record, options), progress, quick)
    earlier = before.class_column
    if earlier is None and record.options.class_column != before.options.class_column:
        earlier = before.options.class_column  # All that edits of version 1 say.
    column = originals.base.class_column or earlier
    if earlier and earlier != column:
        record = replace(record, edits=record.edits.without_class_edits(originals.base.classes), runs=PersistentMap())
        if options is None:
            text = tr("The class column is now “{column}”, and no longer “{earlier}”.", column=column, earlier=earlier)
            warnings.append(text)
    given = originals.given[~originals.added | (originals.given == UNLABELLED)]
    is_pile = bool((given == UNLABELLED).all()) if len(given) and record.sources else record.is_pile
    if record.options.labels_from == "keywords" and column:  # Keywords that are written later may add a family.
        record = replace(record, options=replace(record.options, class_column=column))
    record = replace(record, class_column=column, is_pile=is_pile and not record.classes)
    if options is None and _is_labelled_by_table(originals) and (kept := _renamed_against_table(before, record)):
        record = record.changed(Changes(edits=EditChanges(placed=kept)))
        warnings.append(_table_warning([record.files[key].path for key in kept]))
    project = Project("", record, ProjectSamples.of(originals, record))
    if len(record.check) and not len(record.pools):
        project = project.changed(inferring_pools(originals, before, project.labels))
    arrived = _new_pictures(before, record, originals) if len(before.files) and not options else ()
    project = replace(project, opening_warnings=tuple(warnings), arrived=arrived)
    notes = (*project.warnings, *([missing_warning(project)] if project.missing else []), *originals.base.notes)
    originals = replace(originals, base=replace(originals.base, name=project.name, notes=notes))
    return replace(project, samples=replace(project.samples, originals=originals))


def _new_pictures(before: Record, record: Record, originals: Originals) -> tuple[str, ...]:
    """Return the keys of the pictures that have joined since `before`, other than by overwriting a file."""
    changed = record.files.changes_since(before.files)
    replacing = {file.successor for _, file in record.files.items()} if changed else set()
    return tuple(key for key in originals.entries(record, changed) if key not in before.files and key not in replacing)


def missing_warning(project: Project) -> str:
    return tr_count(
        "{count:,} picture is missing, and keeps its label: {names}.",
        "{count:,} pictures are missing, and keep their labels: {names}.",
        len(project.missing),
        names=file_names(project.missing),
    )


def _table_warning(paths: Sequence[str]) -> str:
    return tr_count(
        "{count:,} picture was renamed, and keeps its label although the table gives its new name another: {names}.",
        "{count:,} pictures were renamed, and keep their labels although the table gives others: {names}.",
        len(paths),
        names=file_names(paths),
    )


def _renamed_against_table(before: Record, record: Record) -> dict[str, str | None]:
    """Return the earlier class of each picture that has moved to a name for which the table of labels has another."""
    earlier = ((key, old, record.files.get(key, old)) for key, old in before.files.items() if old.label)
    moved = {key: old.label for key, old, new in earlier if new.path != old.path and new.label not in (old.label, None)}
    return {key: label for key, label in moved.items() if key not in record.edits.placed and label in record.classes}


def _is_labelled_by_table(originals: Originals) -> bool:
    return any(Remedy("labels_from") in getattr(note, "remedies", ()) for note in originals.base.notes)


def _read_file(file: ProjectFile, warnings: list[str]) -> tuple[Changes, int]:
    """Return the file's entries and revision. A damaged automatic project is set aside, with a warning."""
    if not file.is_automatic:
        return file.read()
    try:
        return file.read() if file.path.is_file() and file.path.stat().st_size else (Changes(), 0)
    except DamagedProject:
        aside = file.path.rename(file.path.with_suffix(f".damaged-{time.time_ns()}"))
        warnings.append(tr("Your earlier edits could not be read. Their file is kept as {path}.", path=aside))
        return Changes(), 0


def _read_edits_file(origin: str, warnings: list[str]) -> Changes:
    try:
        return edits_file.read_edits(origin)
    except DamagedProject as error:
        warnings.append(str(error))
        return Changes()


def _automatic_record(origin: str, record: Record) -> Record:
    """Return the record with the name and the source that an automatic project's origin implies.

    Until the user gives a label, a folder that had no classes is free to gain some.
    """
    if origin.startswith(TAUGHT):
        return replace(record, name=origin.removeprefix(TAUGHT))
    sources = record.sources or (DataSource(origin.removeprefix(PILE)),)
    if not len(record.edits.placed):
        sources = (replace(sources[0], unlabelled=origin.startswith(PILE)), *sources[1:])
    return replace(record, sources=sources, name=SAMPLES.get(sources[0].path, record.name))


def _read_as_remembered(
    record: Record, progress: Progress, quick: bool, warnings: list[str]
) -> tuple[Originals, Record]:
    """Read the sources with the stored options or, if the data no longer fits those, with as many as still do."""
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


def _read_by_folders_again(
    before: Record, originals: Originals, progress: Progress, quick: bool
) -> tuple[Originals, Record] | None:
    """Read the class folders, if another source has overruled them since the user's edits; else return None."""
    options = before.options
    chosen = any(
        (options.labels_from, options.class_column, options.label_file, options.class_level, before.class_column)
    )
    # A table of 0 and 1 has no class column, so only its classes show that it was read before.
    as_before = not originals.base.class_column and before.classes and {*before.classes} <= {*originals.base.classes}
    is_overruled = _is_labelled_by_table(originals) or "folders" in offered_values(originals.base, "labels_from")
    if not is_overruled or chosen or as_before or before.edits == Edits():
        return None
    with suppress(NbguiError):
        read = read_sources(replace(before, options=replace(before.options, labels_from="folders")), progress, quick)
        classes = set(read[0].base.classes)
        if len(classes) > 1 and (not before.classes or classes & set(before.classes)):
            return read
    return None


def _as_if_saved(saved: Record, record: Record) -> Record:
    """Return `saved` with the options of `record` and all that depends on them, so that `save` leaves those out."""
    edits = replace(saved.edits, names=record.edits.names, merged=record.edits.merged)
    return replace(saved, options=record.options, class_column=record.class_column, runs=record.runs, edits=edits)


def _with_options(record: Record, options: ReadOptions) -> Record:
    """Return the record with new reading options, less what the catalogue knew only because of the earlier ones."""
    if options.test and options.test != "none" and (test := Path(options.test).expanduser()).exists():
        options = replace(options, test=str(test.parent.resolve() / test.name))
    before, files = record.options, dict(record.files.items())
    if options.test != before.test:
        files |= {key: file._replace(successor=key) for key, file in files.items() if file.role == "test"}
    if options.labels_from != before.labels_from:
        files |= {key: each._replace(label=None) for key, each in files.items() if each.role not in ADDED}
        record = replace(record, sources=tuple(replace(each, unlabelled=False) for each in record.sources))
    conventions = record.conventions if options == before else None
    return record.changed(Changes(files=files, facts={"options": options, "conventions": conventions}))
