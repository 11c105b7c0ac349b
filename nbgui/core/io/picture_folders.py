"""A folder of picture files as a data set. `labelling` finds their classes and splits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import joined
from nbgui.core.data.dataset import Dataset, Samples, Skipped
from nbgui.core.io.annotations import ANNOTATION_SUFFIXES
from nbgui.core.io.companions import Photos, video_notes
from nbgui.core.io.file_pictures import FilePictures, Known, open_pictures, open_with_shared_levels
from nbgui.core.io.folders import walk_files, walk_folders
from nbgui.core.io.formats import is_table as is_table_file
from nbgui.core.io.join_splits import LoadedSplit, LoadedSplits, check_classes
from nbgui.core.io.labelling.choosing import SourceLabels, infer_labels
from nbgui.core.io.labelling.from_keywords import keyword_offer
from nbgui.core.io.masks import find_masks, mask_notes
from nbgui.core.io.naming import natural_key
from nbgui.core.io.options import NoClassesError, ReadOptions
from nbgui.core.io.tiff import stack_notes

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
    dataset, notes = _labelled(pictures, training, root, skipped + photos.left_out), labelling.notes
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
        notes=notes + _file_notes(pictures, photos, options),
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
    _, labelling, splits = _survey(
        root, replace(options, labels_from=None, label_file=None, test_folders=None), progress
    )
    labels = splits.get("test") or splits.get("val") or next(iter(splits.values()))
    pictures, skipped = open_pictures(list(labels), progress, None, known)
    return LoadedSplit(replace(_labelled(pictures, labels, root, skipped), inputs=tuple(labelling.tables)))


def read_unlabelled(root: Path, options: ReadOptions, progress: Progress, known: Known) -> Dataset:
    """Return a data set with no classes, whose `unlabelled` holds every picture under the folder."""
    listings = list(walk_folders(root, progress))
    photos = _without_masks(Photos.in_folders(listings, known.listed), root, listings)
    pictures, skipped = open_with_shared_levels(photos.pictures, options, progress, root, known)
    if not (len(pictures) or known.listed):
        raise _unreadable(root, skipped + photos.left_out)
    nothing = Samples(FilePictures([], root, pictures.conventions), np.empty(0, np.intp))
    return Dataset(
        "",
        (),
        nothing,
        None,
        "cross-validation",
        notes=_file_notes(pictures, photos, options) + keyword_offer(photos, progress),
        skipped=skipped + photos.left_out,
        unlabelled=pictures,
        conventions=pictures.conventions,
    )


def takes_labels_from(root: Path, is_table: Callable[[Path], bool], options: ReadOptions) -> bool:
    """Return whether a table for which `is_table` holds gives classes to pictures under `root`."""
    files = list(walk_files(root))
    if not any(is_table(file) for file in files if is_table_file(file) or file.suffix.lower() in ANNOTATION_SUFFIXES):
        return False
    return any(map(is_table, infer_labels(root, Photos.among(files), files, options, SILENT).tables))


def _survey(root: Path, options: ReadOptions, progress: Progress) -> tuple[Photos, SourceLabels, dict[str, _Labels]]:
    """Return the photos, their labels, and the labelled ones by split, with the split to train on first."""
    files = list(walk_files(root, progress))
    listings = [(folder, [path.name for path in paths]) for folder, paths in groupby(files, lambda path: path.parent)]
    photos = _without_masks(Photos.among(files), root, listings)
    splits: dict[str, _Labels] = {"train": {}, "other": {}, "val": {}, "test": {}}
    labelling = infer_labels(root, photos, files, options, progress)
    for path, assignment in zip(photos.pictures, labelling.assignments, strict=True):
        if assignment.label:
            splits[assignment.split or "train"][path] = assignment.label
    if not any(splits.values()):
        raise no_classes(root, *keyword_offer(photos, progress), *labelling.notes)
    return photos, labelling, {split: labels for split, labels in splits.items() if labels}


def no_classes(root: Path, *notes: str) -> NoClassesError:
    """Return the refusal of a folder without labels, with the notes on what might have given some."""
    text = tr(
        "The pictures in {folder} have no labels, so there are no classes to learn: put each class's pictures in a "
        "subfolder, list their labels in a table beside them, or label them in a project.",
        folder=root.name,
    )
    remedies = (remedy for note in notes for remedy in getattr(note, "remedies", ()))
    return NoClassesError(" ".join([text, *notes]) if notes else text, *remedies)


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


def _without_masks(photos: Photos, root: Path, listings: Sequence[tuple[Path, Sequence[str]]]) -> Photos:
    masks = find_masks(photos.pictures, root, listings)
    paths = {each.input for each in masks}
    pictures = [path for path in photos.pictures if str(path) not in paths] if masks else photos.pictures
    return replace(photos, pictures=pictures, left_out=(*photos.left_out, *masks))


def _file_notes(pictures: FilePictures, photos: Photos, options: ReadOptions) -> tuple[str, ...]:
    """Return the notes on how the files' values were scaled, and on the parts and files that are not used."""
    scales = dict.fromkeys([pictures.conventions.whole_levels, pictures.conventions.float_levels])
    scaled = () if options.levels else tuple(note for levels in scales if levels for note in levels.notes)
    return scaled + stack_notes(photos.pictures) + video_notes(photos.left_out) + mask_notes(photos.left_out)
