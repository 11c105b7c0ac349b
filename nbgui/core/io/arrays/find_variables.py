"""Finding one split's samples and labels among the variables of a family's files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.arrays.family import Family, Files
from nbgui.core.io.arrays.implied_labels import split_off_labels, with_classes_stacked
from nbgui.core.io.arrays.label_arrays import label_vector, names_of_labels
from nbgui.core.io.arrays.layouts import normalise_axes, sample_axis
from nbgui.core.io.arrays.roles import FileVariables
from nbgui.core.io.arrays.variables import Variables, describe_variables, format_shape
from nbgui.core.io.formats import split_name
from nbgui.core.io.options import ReadOptions

Opener = Callable[[str], Variables]
"""A function that returns the variables of a file, given its name."""


@dataclass(frozen=True, eq=False)
class SplitArrays:
    """One split's array of samples and its labels, as stored. `variable` is the array's name in the file."""

    contents: FileVariables
    variable: str
    array: NDArray
    labels: NDArray | None = None
    notes: tuple[str, ...] = ()

    @property
    def where(self) -> str:
        """The variable and its file, for messages."""
        return tr("{variable} in {file}", variable=self.variable, file=self.contents.file)

    @property
    def count(self) -> int | None:
        """The number of samples, or None if there are no labels to tell it by."""
        return None if self.labels is None else len(self.labels)


def file_variables(file: str, opener: Opener) -> FileVariables:
    return FileVariables(file, opener(file), index_base=int(split_name(file)[1] == "mat"))


def labelled_variables(files: Files, opener: Opener, options: ReadOptions) -> FileVariables:
    """Return the first data file's variables. Unless labels are given or named, per-class matrices are stacked."""
    contents = file_variables(files.data[0], opener)
    return (
        contents if files.labels or options.data_var or options.label_var else with_classes_stacked(contents, options)
    )


def find_test(family: Family, opener: Opener, options: ReadOptions) -> SplitArrays:
    """Return the arrays of the family's test set or, if it has none, of its training set."""
    files = family.test or family.train
    train_variables, test_variables = labelled_variables(files, opener, options).splits(ReadOptions())
    contents = test_variables or train_variables
    return find_labelled(contents, files, opener, contents.matching_options(options))


def find_labelled(contents: FileVariables, files: Files, opener: Opener, options: ReadOptions) -> SplitArrays:
    """Return one split's samples and labels, with any batches concatenated. `contents` is from its first file."""
    batches = [_batch(contents, files, opener, options)]
    batches += [_batch(file_variables(file, opener), files, opener, options) for file in files.data[1:]]
    if len(batches) == 1:
        return batches[0]
    for batch in batches:
        if batch.array.shape != (batch.count, batches[0].array.shape[1]):
            raise NbguiError(
                tr(
                    "{where} is {sizes}, unlike a batch of CIFAR-10.",
                    where=batch.where,
                    sizes=format_shape(batch.array.shape),
                )
            )
    labels = np.concatenate([batch.labels for batch in batches if batch.labels is not None])
    return replace(batches[0], array=np.concatenate([batch.array for batch in batches]), labels=labels)


def _batch(contents: FileVariables, files: Files, opener: Opener, options: ReadOptions) -> SplitArrays:
    """Return one file's samples, with labels from the same file, the label file or a column of the matrix."""
    variable, array = contents.find_samples(options)
    labels, holder = None, contents
    if not (files.labels and options.label_var and not contents.matching_options(options).label_var):
        labels = contents.find_labels(variable, array, options)
    if labels is None and files.labels:
        holder = file_variables(files.labels, opener)
        labels = holder.find_labels("", array, options)
        if labels is None and isinstance(only := next(iter(holder.variables.values()), None), np.ndarray):
            labels = label_vector(only, holder.index_base)
    if labels is None and split_name(contents.file)[1] == "idx" and not files.labels:
        raise NbguiError(tr("{file} has no labels: its labels file must be in the same folder.", file=contents.file))
    if labels is None and not files.labels and (within := split_off_labels(array, options)):
        return SplitArrays(contents, variable, within[0], within[1], within[2:])
    if labels is None:
        raise NbguiError(
            tr(
                "{file} has no labels: it holds {contents}.",
                file=holder.file,
                contents=describe_variables(holder.variables),
            )
        )
    array = normalise_axes(array, len(labels))
    if sample_axis(array, len(labels)) is None:
        count = min((array.shape[0], array.shape[-1]), key=lambda size: abs(np.log(size / max(1, len(labels)))))
        raise NbguiError(
            tr(
                "{file} has {samples} samples, but there are {labels} labels in {holder}.",
                file=contents.file,
                samples=count,
                labels=len(labels),
                holder=holder.file,
            )
        )
    return SplitArrays(contents, variable, array, labels)


def class_names(values: Sequence[str], found: SplitArrays, files: Files, opener: Opener) -> dict[str, str]:
    """Return the class name of each numeric label, or {} if neither the file nor one beside it lists names."""
    holder = found.contents
    names = holder.find_names("class names", [len(values)] if len(values) not in found.array.shape else [])
    if names is None and files.names:
        holder = file_variables(files.names, opener)
        texts = [value for value in holder.variables.values() if isinstance(value, np.ndarray)]
        names = holder.find_names("class names", [value.size for value in texts])
        if names is None:
            raise NbguiError(
                tr(
                    "{file} has no class names: it holds {contents}.",
                    file=holder.file,
                    contents=describe_variables(holder.variables),
                )
            )
    return names_of_labels(values, names, holder.index_base, holder.file) if names and values else {}
