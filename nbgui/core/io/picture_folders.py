"""A folder of picture files as a data set. `labelling` finds their classes and splits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import joined
from nbgui.core.data.dataset import Dataset, Samples, Skipped
from nbgui.core.io.companions import Photos, video_notes
from nbgui.core.io.file_pictures import FilePictures, Known, open_pictures, open_with_shared_levels
from nbgui.core.io.folders import walk_files, walk_folders
from nbgui.core.io.join_splits import LoadedSplit, LoadedSplits, check_classes
from nbgui.core.io.labelling.choosing import SourceLabels, infer_labels
from nbgui.core.io.labelling.from_keywords import keyword_offer
from nbgui.core.io.labelling.from_tables import possible_tables
from nbgui.core.io.naming import natural_key
from nbgui.core.io.options import NoClassesError, ReadOptions

_Labels = dict[Path, str]


def read_splits(root: Path, options: ReadOptions, progress: Progress, known: Known) -> LoadedSplits:
    """Return the training set, with any unlabelled pictures, and its test set unless `options.test` is given."""
    photos, labelling, splits = _survey(root, options, progress)
    training = splits.pop(next(iter(splits)))
    testing = splits.pop("test", None) or splits.pop("val", None)
    loose = [
        path for path, assignment in zip(photos.pictures, labelling.assignments, strict=True) if not assignment.label
    ]
    pictures, skipped = open_with_shared_levels([*training, *loose], options, progress, root, known)
    dataset, notes = _labelled(pictures, training, root, skipped + photos.videos), labelling.notes
    unlabelled = pictures.only(lambda path: path not in training)
    if len(unlabelled):
        notes += (
            tr_count(
                "{count:,} picture came without a label.",
                "{count:,} pictures came without a label.",
                len(unlabelled),
            ),
        )
    if splits and options.test is None:
        unused = (assignment for assignment in labelling.assignments if assignment.label and assignment.split in splits)
        names = dict.fromkeys(
            f"{assignment.folder}/" if assignment.folder else str(assignment.split) for assignment in unused
        )
        notes += (tr("Not used: {folders}.", folders=joined(names)),)
    dataset = replace(
        dataset,
        notes=notes + _scale_notes(pictures, options) + video_notes(photos.videos),
        class_column=labelling.class_column,
        inputs=tuple(labelling.tables),
        unlabelled=unlabelled if len(unlabelled) else None,
    )
    if not testing or options.test is not None:
        return LoadedSplit(dataset), None
    pictures, skipped = open_pictures(list(testing), progress, root, replace(known, conventions=dataset.conventions))
    return LoadedSplit(dataset), LoadedSplit(_labelled(pictures, testing, root, skipped))


def read_test(root: Path, options: ReadOptions, progress: Progress, known: Known) -> LoadedSplit:
    """Return the folder's test set or, where it has none, its training pictures, to test another data set on.

    Ids are absolute, so that none equals a training picture's.
    """
    _, labelling, splits = _survey(root, replace(options, labels_from=None), progress)
    labels = splits.get("test") or splits.get("val") or next(iter(splits.values()))
    pictures, skipped = open_pictures(list(labels), progress, None, known)
    return LoadedSplit(replace(_labelled(pictures, labels, root, skipped), inputs=tuple(labelling.tables)))


def read_unlabelled(root: Path, options: ReadOptions, progress: Progress, known: Known) -> Dataset:
    """Return a data set with no classes, whose `unlabelled` holds every picture under the folder."""
    photos = Photos.in_folders(walk_folders(root, progress), known.listed)
    pictures, skipped = open_with_shared_levels(photos.pictures, options, progress, root, known)
    if not (len(pictures) or known.listed):
        raise _unreadable(root, skipped + photos.videos)
    nothing = Samples(FilePictures([], root, pictures.conventions), np.empty(0, np.intp))
    return Dataset(
        "",
        (),
        nothing,
        None,
        "cross-validation",
        notes=_scale_notes(pictures, options) + video_notes(photos.videos) + keyword_offer(photos, progress),
        skipped=skipped + photos.videos,
        unlabelled=pictures,
        conventions=pictures.conventions,
    )


def takes_labels_from(root: Path, is_table: Callable[[Path], bool], options: ReadOptions) -> bool:
    """Return whether a table for which `is_table` holds gives classes to pictures under `root`."""
    files = list(walk_files(root))
    if not any(map(is_table, possible_tables(files, root))):
        return False
    return any(map(is_table, infer_labels(root, Photos.among(files), files, options, SILENT).tables))


def _survey(root: Path, options: ReadOptions, progress: Progress) -> tuple[Photos, SourceLabels, dict[str, _Labels]]:
    """Return the photos, their labels, and the labelled ones by split, with the split to train on first."""
    files = list(walk_files(root, progress))
    photos = Photos.among(files)
    splits: dict[str, _Labels] = {"train": {}, "other": {}, "val": {}, "test": {}}
    labelling = infer_labels(root, photos, files, options, progress)
    for path, assignment in zip(photos.pictures, labelling.assignments, strict=True):
        if assignment.label:
            splits[assignment.split or "train"][path] = assignment.label
    if not any(splits.values()):
        raise no_classes(root, *keyword_offer(photos, progress))
    return photos, labelling, {split: labels for split, labels in splits.items() if labels}


def no_classes(root: Path, offer: Note | None = None) -> NoClassesError:
    """Return the refusal of a folder without labels, with the offer of its keywords if it has any."""
    text = tr(
        "The pictures in {folder} have no labels, so there are no classes to learn: put each class's pictures in a "
        "subfolder, list their labels in a table beside them, or label them in a project.",
        folder=root.name,
    )
    return NoClassesError(f"{text} {offer}", *offer.remedies) if offer else NoClassesError(text)


def _labelled(pictures: FilePictures, labels: _Labels, root: Path, skipped: tuple[Skipped, ...]) -> Dataset:
    classes = {name: place for place, name in enumerate(sorted(set(labels.values()), key=natural_key))}
    check_classes(len(classes), root.name, Remedy("labels_from", ("none",)))
    pictures = pictures.only(labels.__contains__)
    if not len(pictures):
        raise _unreadable(root, skipped)
    samples = Samples(
        pictures, np.array([classes[labels[pictures.path(row)]] for row in range(len(pictures))], np.intp)
    )
    return Dataset("", tuple(classes), samples, None, "none", skipped=skipped, conventions=pictures.conventions)


def _unreadable(root: Path, skipped: Sequence[Skipped]) -> NbguiError:
    if not skipped:
        return NbguiError(tr("{folder} holds no pictures.", folder=root))
    first = skipped[0]
    return NbguiError(
        tr(
            "No picture in {folder} can be read ({file}: {reason}).",
            folder=root,
            file=Path(first.input).name,
            reason=first.reason,
        )
    )


def _scale_notes(pictures: FilePictures, options: ReadOptions) -> tuple[str, ...]:
    scales = dict.fromkeys([pictures.conventions.whole_levels, pictures.conventions.float_levels])
    return () if options.levels else tuple(note for levels in scales if levels for note in levels.notes)
