"""Reading a project's sources, and bringing its catalogue up to date with what they hold now."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset, Samples, Skipped
from nbgui.core.data.split import hold_out
from nbgui.core.io.companions import exports_of
from nbgui.core.io.file_pictures import FilePictures, Known, open_pictures
from nbgui.core.io.folders import has_pictures
from nbgui.core.io.join_splits import check_classes
from nbgui.core.io.labelling.from_keywords import NoKeywordsError
from nbgui.core.io.loading import SAMPLES, data_files, load_or_unlabelled, load_unlabelled, read_dataset
from nbgui.core.io.masks import Mask
from nbgui.core.io.metadata import read_all_metadata
from nbgui.core.io.options import NoClassesError
from nbgui.core.project.catalogue import Matching, digest_of, is_conclusive, match, new_key, stamp_of
from nbgui.core.project.edits import UNLABELLED_PLACE, EditChanges
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.originals import Originals, ProjectPictures
from nbgui.core.project.record import ADDED, Changes, DataSource, PictureFile, Record

_ALWAYS_LISTED = 60


class MissingData(NbguiError):
    """Raised when an array or a table that a project reads is not where it was."""


def read_sources(record: Record, progress: Progress, quick: bool) -> tuple[Originals, Record]:
    """Return the sources' samples, and the record updated with the files that have been added, moved or changed.

    With `quick`, unlabelled files are not opened to see whether they are pictures, nor a pile's for metadata.
    """
    listed = record.files.items()
    by_path = cache(lambda: {file.path: file for _, file in listed if not file.successor})
    trusts_loose = quick and bool(record.classes)

    def is_known(path: Path) -> bool:
        file = by_path().get(str(path))
        return (
            file is not None
            and (file.decodes or (trusts_loose and not file.label))
            and file.stamp == stamp_of(file.path)[: max(3, len(file.stamp))]
        )

    known = Known(is_known, record.conventions, has_metadata=True)
    read = [_read(record, number, known, progress) for number in range(len(record.sources))]
    found = [each for each in read if each is not None]
    sources = tuple(
        _as_read(source, each, bool(record.classes)) for source, each in zip(record.sources, read, strict=True)
    )
    record = replace(record, sources=sources, name=record.name or (found[0].base.name if found else ""))
    if any(each.base.is_table for each in found):
        if len(sources) > 1 or len(record.files):
            raise NbguiError(tr("A table cannot share a project with other data."))
        return found[0], record
    arrays = [each for each in found if not _holds_files(each)]
    record, present, skipped = _scan_files(record, [each for each in found if each not in arrays], progress, quick)
    record = _with_classes(record, found)
    base = _base_dataset(record, found, skipped)
    originals = _join_arrays(base, arrays).with_files([key for key in record.files if key in present], record.files)
    if len(present) < len(record.files):
        originals = replace(originals, absent=tuple(key for key in record.files if key not in present))
    if record.classes or not quick:
        record = record.changed(Changes(metadata=read_all_metadata(originals.lacking_metadata(record), progress)))
    return originals.with_events(record), replace(record, conventions=base.conventions if len(record.files) else None)


def _read(record: Record, number: int, known: Known, progress: Progress) -> Originals | None:
    """Read one source. Return None for a folder that has gone or been emptied: the catalogue still has its pictures."""
    source = record.sources[number]
    options = record.options if number == 0 else replace(record.options, test=None, class_names=None)
    if source.path not in SAMPLES and not Path(source.path).exists():
        if source.holds_files:
            return None
        raise MissingData(tr("The data of “{name}” is no longer at {path}.", name=record.name, path=source.path))
    if source.holds_files and Path(source.path).is_dir() and not has_pictures(Path(source.path)):
        return None
    if source.unlabelled:
        return Originals.of(_without_labels(source, record, known, progress))
    try:
        dataset = load_or_unlabelled(source.path, options, progress, known)
    except NoKeywordsError:
        if not (source.holds_files and options.class_column and options.class_column == record.class_column):
            raise
        dataset = None
    # Once the labelled pictures have been moved out, a few new ones must not be read in some other way.
    if dataset is None or (source.holds_files and dataset.is_table):
        return Originals.of(_without_labels(source, record, known, progress))
    originals = Originals.of(dataset)
    if dataset.test or record.options.test is not None or _holds_files(originals) or not len(dataset.train):
        return originals
    return Originals.of(hold_out(dataset, options.seed, progress))


def _holds_files(originals: Originals) -> bool:
    return not originals.base.is_table and all(part.path(0) for part in originals.pictures.parts if len(part))


def _without_labels(source: DataSource, record: Record, known: Known, progress: Progress) -> Dataset:
    on_trust = replace(known, readable=lambda path: True)
    if source.holds_files or (Path(source.path).is_dir() and has_pictures(Path(source.path))):
        on_trust = replace(on_trust, listed=_listed(record))
        return load_unlabelled(source.path, progress, on_trust, options=record.options)
    try:
        dataset = read_dataset(source.path, replace(record.options, test=None, labels_from=None), progress, on_trust)
    except NoClassesError:
        return load_unlabelled(source.path, progress, on_trust, options=record.options)
    if dataset.is_table:
        raise NbguiError(tr("{name} is a table, and only pictures can be left unlabelled.", name=dataset.name))
    pictures, nothing = Originals.of(dataset).pictures, Samples(FilePictures([]), np.empty(0, np.intp))
    return replace(dataset, classes=(), train=nothing, test=None, evaluation="none", unlabelled=pictures)


def _listed(record: Record) -> set[str]:
    """Return the paths that a pile's folder need not list, because `_scan_files` looks at the catalogue's own.

    Until there is a label, a few are listed all the same, so that any keywords in them are offered.
    """
    paths = [file.path for _, file in record.files.items() if not file.successor] if record.conventions else []
    return set(paths).difference(() if record.edits.placed else paths[:: 1 + len(paths) // _ALWAYS_LISTED])


def _as_read(source: DataSource, found: Originals | None, has_classes: bool) -> DataSource:
    """Return the source updated with what reading it found.

    A folder that had no classes stays so, even when its pictures are sorted into folders inside it.
    """
    if found is None:
        return source
    was_labelled = has_classes and source.holds_files and not source.unlabelled
    source = replace(source, unlabelled=not (found.base.classes or was_labelled), holds_files=_holds_files(found))
    return (
        source if source.path in SAMPLES or (source.holds_files and Path(source.path).is_dir()) else identified(source)
    )


def identified(source: DataSource) -> DataSource:
    """Return the source, which is an array, a table or a zip, with its stamp and digest up to date."""
    files = list(dict.fromkeys([source.path, *map(str, data_files(source.path))]))
    stamp = tuple(number for file in files for number in stamp_of(file))
    if stamp == source.stamp:
        return source
    digests = "".join(digest_of(file, stamp_of(file)) for file in files)
    return replace(source, stamp=stamp, digest=hashlib.sha256(digests.encode()).hexdigest())


def _scan_files(
    record: Record, found: Sequence[Originals], progress: Progress, quick: bool
) -> tuple[Record, set[str], tuple[Skipped, ...]]:
    """Return the record with its catalogue up to date, the keys of the files present, and the unreadable files."""
    files, preferred_keys = _source_files(found)
    left_out = (each for originals in found for each in originals.base.skipped)
    unreadable = {each.input for each in left_out if not isinstance(each, Mask)} - files.keys()
    real_folder, unchanged, others = cache(os.path.realpath), {}, {}
    for key, entry in record.files.items():
        if not entry.successor and entry.path not in files and entry.path not in unreadable:
            # Its folder may have been moved, and a link left in its place.
            folder, _, name = entry.path.rpartition(os.sep)
            if (stamp := stamp_of(entry.path)) and f"{real_folder(folder)}{os.sep}{name}" not in files:
                if stamp == entry.stamp and is_conclusive(stamp):
                    unchanged[key] = entry
                    continue
                files[entry.path] = PictureFile(entry.path, stamp, role=entry.role if entry.role in ADDED else "train")
        others[key] = entry
    if files:
        here = (entry.path for entry in others.values() if not entry.successor and entry.path in files)
        for path in exports_of([*here, *(entry.path for entry in unchanged.values())], files):
            del files[path]
    matching = match(others, list(files.values()), record.edits.judged, progress, unchanged.values())
    entries = unchanged | _keyed(record, matching, preferred_keys)
    unchecked = {key: each for key, each in entries.items() if not each.decodes}
    to_decode = {key: each for key, each in unchecked.items() if not quick or each.broken or each.role in ADDED}
    known = Known(conventions=record.conventions)
    _, skipped = open_pictures([Path(each.path) for each in to_decode.values()], progress, known=known)
    bad = {each.input for each in skipped}
    entries |= {
        key: each._replace(decodes=each.path not in bad, broken=each.path in bad) for key, each in to_decode.items()
    }
    changes = {
        key: each for key, each in entries.items() if each is not unchanged.get(key) and each != record.files.get(key)
    }
    inherited = _successions(record, entries)
    entries = {key: each for key, each in entries.items() if not each.broken}
    renamed = _renamed_classes(record.files, entries)
    record = record.changed(Changes(files=changes)).changed(inherited)
    if renamed:
        followers = {
            key: each._replace(label=renamed[each.label]) for key, each in record.files.items() if each.label in renamed
        }
        classes = tuple(renamed.get(name, name) for name in record.classes)
        record = record.changed(Changes(files=followers, facts={"classes": classes}))
        record = replace(record, edits=record.edits.with_class_keys(renamed))
    return record, set(entries), skipped


def _keyed(record: Record, matching: Matching, preferred_keys: Mapping[str, str]) -> dict[str, PictureFile]:
    """Return every file under its sample key.

    The files of a project's first listing go by their paths in their source, as an edits file expects.
    """
    entries, first = dict(matching.known), not any(file.stamp for _, file in record.files.items())
    for file in matching.new:
        entries[new_key(preferred_keys.get(file.path, file.path), file, record.files, entries, marked=not first)] = file
    return entries


def _successions(record: Record, present: Mapping[str, PictureFile]) -> Changes:
    """Return the changes that record which absent entries have been overwritten, and by what.

    The new content takes the old one's side of the split, for it may be the same picture retouched, but not its label.
    Where a known picture was moved to an entry's path, that entry is only missing.
    """
    absent = {key: file for key, file in record.files.items() if key not in present and not file.successor}
    occupants = {file.path: key for key, file in present.items()} if absent else {}
    files, held_out, placed = {}, {}, {}
    for key, file in absent.items():
        if (successor := occupants.get(file.path)) is None:
            continue
        if (known := record.files.get(successor)) is None:
            files[key] = file._replace(successor=successor)
            if key in record.held_out:
                held_out[successor] = record.held_out[key]
            if present[successor].role == "added unlabelled" and record.edits.placed.get(key):
                placed[successor] = UNLABELLED_PLACE
        elif (known.successor or known.digest == file.digest) and not _has_other_label(record, key, successor):
            files[key] = file._replace(successor=key)  # An earlier content is back, or this was a duplicate.
    return Changes(files=files, held_out=held_out, edits=EditChanges(placed=placed))


def _has_other_label(record: Record, key: str, other: str) -> bool:
    """Return whether the user has given a picture a label that another picture lacks."""
    return record.edits.has_label(key) and record.edits.placed[key] != record.edits.placed.get(other)


def _source_files(found: Sequence[Originals]) -> tuple[dict[str, PictureFile], dict[str, str]]:
    """Return two maps by path: the entry for each file that the sources hold, and the key that it gets if it is new."""
    files: dict[str, PictureFile] = {}
    keys = {}
    for originals in found:
        pictures, classes = originals.pictures, originals.base.classes
        for row, (label, tested) in enumerate(zip(originals.given.tolist(), originals.tested.tolist(), strict=True)):
            path, name = str(pictures.path(row)), None if label == UNLABELLED else classes[label]
            if path not in files or (name and not files[path].label):
                files[path] = PictureFile(path, stamp_of(path), "", name, "test" if tested else "train", bool(name))
                keys[path] = pictures.id(row)
    return files, keys


def _renamed_classes(before: Mapping[str, PictureFile], after: Mapping[str, PictureFile]) -> dict[str, str]:
    """Return old name → new name for each class whose pictures are now all in one class that was not there before."""
    successors: defaultdict[str, set[str]] = defaultdict(set)
    for key, file in after.items():
        if file.label and (earlier := before.get(key)) and earlier.label:
            successors[earlier.label].add(file.label)
    remaining = {file.label for file in after.values()}
    single = {old: min(new) for old, new in successors.items() if len(new) == 1 and old not in remaining}
    return {old: new for old, new in single.items() if new not in successors and [*single.values()].count(new) == 1}


def _with_classes(record: Record, found: Sequence[Originals]) -> Record:
    """Return the record with its classes up to date. Known ones keep their order, and so their colours and hotkeys."""
    now = dict.fromkeys(name for each in found for name in each.base.classes)
    now |= dict.fromkeys(
        file.label for _, file in record.files.items() if file.label is not None and not file.successor
    )
    classes = tuple(dict.fromkeys([*(name for name in record.classes if name in now), *now]))
    check_classes(len(classes), record.name)
    return replace(record, classes=classes)


def _base_dataset(record: Record, found: Sequence[Originals], skipped: tuple[Skipped, ...]) -> Dataset:
    """Return a data set without samples that holds the sources' classes, evaluation and notes."""
    datasets = [each.base for each in found]
    given_test = any(each.evaluation == "test" for each in datasets) or any(
        file.role == "test" and not file.successor for _, file in record.files.items()
    )
    return Dataset(
        record.name,
        record.classes,
        Samples(FilePictures([]), np.empty(0, np.intp)),
        None,
        "none" if record.options.test == "none" else "test" if given_test else "holdout",
        datasets[0].key if datasets else "",
        class_column=datasets[0].class_column if datasets else record.class_column,
        notes=tuple(dict.fromkeys(note for each in datasets for note in each.notes)),
        skipped=tuple(dict.fromkeys([*(file for each in datasets for file in each.skipped), *skipped])),
        inputs=tuple(path for each in datasets for path in each.inputs),
        conventions=datasets[0].conventions if datasets else record.conventions or Conventions(),
    )


def _join_arrays(base: Dataset, arrays: Sequence[Originals]) -> Originals:
    """Concatenate the arrays' samples. The ids of every array but the first begin with its number."""
    if not arrays:
        return Originals.of(base)
    ids = [f"{number + 1}/{each}" if number else each for number, one in enumerate(arrays) for each in one.pictures.ids]
    tables = [np.array([*map(base.classes.index, each.base.classes), UNLABELLED], np.intp) for each in arrays]
    return Originals(
        base,
        ProjectPictures([part for each in arrays for part in each.pictures.parts], ids, {}),
        np.concatenate([table[each.given] for table, each in zip(tables, arrays, strict=True)]),
        np.zeros(len(ids), bool),
        np.concatenate([each.tested & (each.base.evaluation == base.evaluation) for each in arrays]),
        np.concatenate([arrays[0].groups, np.full(len(ids) - len(arrays[0].groups), -1)]),
    )
