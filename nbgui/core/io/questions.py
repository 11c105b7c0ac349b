"""Other ways to read an open data set that are worth offering, such as another class column."""

from dataclasses import replace

from nbgui.core.base.language import tr
from nbgui.core.base.wording import listed
from nbgui.core.data.dataset import Dataset
from nbgui.core.io.arrays.reshaping import could_be_pictures
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions


def offered_values(dataset: Dataset, option: str) -> list[str]:
    """Return the values that the data set's notes offer for that field of `ReadOptions`."""
    remedies = (remedy for note in dataset.notes for remedy in getattr(note, "remedies", ()))
    return [value for remedy in remedies if remedy.option == option for value in remedy.values]


def class_question(dataset: Dataset, options: ReadOptions) -> AmbiguousError | None:
    """Return the choice of class column, the present one first; None if there is no other or the user has chosen."""
    alternatives = offered_values(dataset, "class_column")
    if options.class_column or not (alternatives and dataset.class_column):
        return None
    values = {dataset.class_column: dataset.classes}
    for name in alternatives:
        column = dataset.train.table.find(name) if dataset.is_table else None
        values[name] = column.factorized[0] if column else ()
    readings = (class_reading(name, classes, options) for name, classes in values.items())
    return AmbiguousError(tr("Which column is the class, the thing to predict?"), tuple(readings))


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
