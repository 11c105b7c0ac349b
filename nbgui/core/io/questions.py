"""Other ways to read an open data set that are worth offering, such as another class column."""

import csv
from dataclasses import replace
from typing import Any

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.wording import listed
from nbgui.core.data.dataset import Dataset
from nbgui.core.io.arrays.reshaping import could_be_pictures
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

_TITLES = {
    "class_column": translatable("The class is {value}"),
    "class_level": translatable("The folders at level {value}"),
    "encoding": translatable("With the names read as {value}"),
    "label_file": translatable("The file {value}"),
    "labels_from folders": translatable("The folders"),
    "labels_from names": translatable("The files’ names"),
    "labels_from table": translatable("The table beside the pictures"),
}


def offered_values(dataset: Dataset, option: str) -> list[str]:
    """Return the values that the data set's notes offer for that field of `ReadOptions`."""
    remedies = (remedy for note in dataset.notes for remedy in getattr(note, "remedies", ()))
    return [value for remedy in remedies if remedy.option == option for value in remedy.values]


def offered_test_folders(dataset: Dataset) -> tuple[str, ...]:
    """Return the top folders that a note offers as the test set, or none."""
    return tuple(next(csv.reader(offered_values(dataset, "test_folders")), ()))


def class_question(dataset: Dataset, options: ReadOptions) -> AmbiguousError | None:
    """Return the choice of where the classes come from, the present source first; None if there is no other."""
    if readings := other_readings(dataset, options):
        present = Reading(tr("As they are now"), options, text=listed(dataset.classes))
        return AmbiguousError(tr("The classes could be read in more than one way."), (present, *readings))
    alternatives = offered_values(dataset, "class_column")
    if options.class_column or not (alternatives and dataset.class_column):
        return None
    values = {dataset.class_column: dataset.classes}
    for name in alternatives:
        column = dataset.train.table.find(name) if dataset.is_table else None
        values[name] = column.factorized[0] if column else ()
    choices = (class_reading(name, classes, options) for name, classes in values.items())
    return AmbiguousError(tr("Which column is the class, the thing to predict?"), tuple(choices))


def other_readings(dataset: Dataset, options: ReadOptions) -> list[Reading]:
    """Return the other ways to get classes that the data set's notes offer, each with a preview."""
    readings, unchosen = [], replace(options, labels_from=None, label_file=None, class_level=None, class_column=None)
    for remedy in (each for note in dataset.notes for each in getattr(note, "remedies", ())):
        start = options if remedy.option in ("encoding", "class_column") else unchosen
        for value, preview in zip(remedy.values, remedy.previews, strict=False):
            title = tr(_TITLES.get(f"{remedy.option} {value}") or _TITLES[remedy.option], value=value)
            change: dict[str, Any] = {remedy.option: int(value) if remedy.option == "class_level" else value}
            readings.append(Reading(title, replace(start, **change), text=preview))
    return readings


def class_reading(column: str, classes: tuple[str, ...], options: ReadOptions) -> Reading:
    """Return the `Reading` in which `column` is the class, previewed by its classes."""
    return Reading(
        tr("The class is {column}", column=column), replace(options, class_column=column), text=listed(classes)
    )


def may_be_pictures(dataset: Dataset) -> bool:
    """Return whether the samples could be turned, reshaped or scaled into other pictures."""
    if dataset.is_table:
        return could_be_pictures(dataset.train.table)
    stored = dataset.conventions
    return bool(stored.order or stored.whole_levels or stored.float_levels)
