"""Deciding which of a file's variables hold the samples, the labels, and the names of classes or columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.wording import joined
from nbgui.core.io.arrays.label_arrays import label_vector
from nbgui.core.io.arrays.layouts import preview
from nbgui.core.io.arrays.variables import Unusable, Variables, describe_variables, format_shape
from nbgui.core.io.naming import Content, Name, Split
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

_Value = TypeVar("_Value")

_TEST_SPLITS: tuple[Split, ...] = ("test", "val")
_NAME_LISTS = ("class names", "column names")
_TEST_WITHIN = re.compile(r"(?<!la)(?<!con)(?<!pro)test", re.IGNORECASE)
_MOST_CHOICES = 12


def variable_split(name: str) -> Split | None:
    """Return the split that a variable's name indicates, even if "test" is inside a word, as in testdatad."""
    return Name.of(name).split or ("test" if _TEST_WITHIN.search(name) else None)


@dataclass(frozen=True, eq=False)
class FileVariables:
    """The variables of one file, or of one split in it. `index_base` is 1 for a MAT-file and 0 otherwise."""

    file: str
    variables: Variables
    index_base: int
    notes: tuple[str, ...] = ()

    def splits(self, options: ReadOptions) -> tuple["FileVariables", "FileVariables | None"]:
        """Return the training variables, and the test variables if the file also holds a labelled test set.

        If `options.data_var` names a test variable, its split is returned as the training set.
        """
        present = {variable_split(name) for name in self.matrices()}
        wanted = self._find(options.data_var) if options.data_var else None
        if wanted and (split := variable_split(wanted)) in _TEST_SPLITS:
            return self._only(split), None
        tests = [self._only(split) for split in _TEST_SPLITS if split in present]
        if not tests or not present & {"train", None}:
            return self, None
        return self._only("train"), next((each for each in tests if each._vectors("")), None)

    def find_samples(self, options: ReadOptions) -> tuple[str, NDArray]:
        """Return the name and array of the samples: the variable asked for, named like samples, or matching labels.

        Raise `AmbiguousError` if several fit.
        """
        if options.data_var:
            name, array = self._required(options.data_var, "data_var")
            if array.dtype.kind == "U" or not array.size:
                raise NbguiError(tr("{name} in {file} holds no numbers.", name=name, file=self.file))
            return name, array
        arrays = self.matrices() or self._named(self._arrays(), "data")
        found = self._named(arrays, "data") or {
            name: array for name, array in arrays.items() if len(arrays) == 1 or label_vector(array, 0) is None
        }
        found = {name: array for name, array in found.items() if array.dtype.kind != "U"}
        found = {name: array for name, array in found.items() if self._label_candidates(name, array)} or found
        found = _distinct({name: array for name, array in found.items() if Name.of(name).split} or found)
        if not found:
            raise NbguiError(
                tr(
                    "{file} has no matrix of samples: it holds {contents}.",
                    file=self.file,
                    contents=describe_variables(self.variables),
                )
            )
        if len(found) > 1:
            readings = tuple(
                Reading(name, replace(options, data_var=name), preview(array), format_shape(array.shape))
                for name, array in found.items()
            )
            text = tr(
                "The samples in {file} could be any of {names}.", file=self.file, names=joined([*found][:_MOST_CHOICES])
            )
            raise AmbiguousError(text, readings[:_MOST_CHOICES], Remedy("data_var"))
        return next(iter(found.items()))

    def find_labels(self, data: str, array: NDArray, options: ReadOptions) -> NDArray | None:
        """Return the label vector for the samples in `array`, whose variable is `data`, or None if there is none.

        Labels of the wrong length are returned too, for the caller to report. Raise `AmbiguousError` if several fit.
        """
        if options.label_var:
            name, labels = self._required(options.label_var, "label_var")
            if (vector := label_vector(labels, self.index_base)) is None:
                raise NbguiError(
                    tr(
                        "{name} in {file} is {sizes}, not one label a sample.",
                        name=name,
                        file=self.file,
                        sizes=format_shape(labels.shape),
                    )
                )
            return vector
        found = self._label_candidates(data, array)
        found = _distinct({name: vector for name, vector in found.items() if Name.of(name).split} or found)
        if len(found) > 1:
            readings = tuple(
                Reading(name, replace(options, label_var=name), text=", ".join(map(str, np.unique(vector)[:10])))
                for name, vector in found.items()
            )
            text = tr(
                "The labels in {file} could be any of {names}.", file=self.file, names=joined([*found][:_MOST_CHOICES])
            )
            raise AmbiguousError(text, readings[:_MOST_CHOICES], Remedy("label_var"))
        if found:
            return next(iter(found.values()))
        vectors = {name: vector for name, vector in self._vectors(data).items() if not _lists_classes(name, vector)}
        misfits = self._named(vectors, "labels") or (vectors if len(self.variables) == 2 else {})
        return next(iter(misfits.values()), None)

    def has_labels(self) -> bool:
        """Return whether any variable is named like labels, or has a value for each sample of a matrix."""
        counts = {size for array in self.matrices().values() for size in (array.shape[0], array.shape[-1])}
        return bool(self._named(self.variables, "labels")) or any(
            len(each) in counts for each in self._vectors("").values()
        )

    def unused_note(self, used: Sequence[NDArray], options: ReadOptions) -> tuple[str, ...]:
        """Return a note on unused matrices at least a tenth the size of `used[0]`, and on a table's unused columns."""
        unused = {
            name: array
            for name, array in self.matrices().items()
            if array.size >= max(100, used[0].size / 10)
            and not (options.test and variable_split(name) in _TEST_SPLITS)
            and not any(np.may_share_memory(array, each) or _same(array, each) for each in used)
            and label_vector(array, 0) is None
        }
        offered = Remedy("data_var", tuple(unused)[:_MOST_CHOICES])
        if columns := next((name for name in self.variables if name.endswith(".column_names")), None):
            fields = {
                name: each
                for name, each in self._vectors("").items()
                if name.startswith(columns.removesuffix("column_names"))
            }
            unused |= {name: each for name, each in fields.items() if not any(_same(each, other) for other in used)}
        text = tr("Not used in {file}: {variables}.", file=self.file, variables=describe_variables(dict(unused)))
        return (Note(text, *[offered] * bool(offered.values)),) if unused else ()

    def find_names(self, content: Content, counts: Sequence[int] = ()) -> list[str] | None:
        """Return the class or column names: the text variable so named, or the only one of a length in `counts`."""
        texts = {name: array.ravel() for name, array in self._arrays().items() if array.dtype.kind == "U"}
        named = self._named(texts, content)
        if content == "class names":
            named = named or {name: array for name, array in texts.items() if _lists_classes(name, array)}
        unnamed = [array for name, array in texts.items() if len(array) in counts and not Name.of(name).content]
        chosen = next(iter(named.values()), unnamed[0] if len(unnamed) == 1 else None)
        return None if chosen is None else np.strings.strip(chosen).tolist()

    def matching_options(self, options: ReadOptions) -> ReadOptions:
        """Return `options` with the variables chosen for training replaced by their counterparts in this test set."""

        def counterpart(wanted: str | None) -> str | None:
            alike = (name for name in self.variables if wanted and Name.of(name).words == Name.of(wanted).words)
            return wanted and (self._find(wanted) or next(alike, None))

        return replace(options, data_var=counterpart(options.data_var), label_var=counterpart(options.label_var))

    def _only(self, split: Split) -> "FileVariables":
        """Return one split's variables, with any lists of names. A variable of no split belongs to the training set."""
        kept = {
            name: value
            for name, value in self.variables.items()
            if (variable_split(name) or "train") == split or Name.of(name).content in _NAME_LISTS
        }
        return replace(self, variables=kept)

    def _arrays(self) -> dict[str, NDArray]:
        return {name: value for name, value in self.variables.items() if isinstance(value, np.ndarray) and value.size}

    def matrices(self) -> dict[str, NDArray]:
        """Return the numeric variables that could be samples."""
        return {
            name: array
            for name, array in self._arrays().items()
            if array.dtype.kind != "U"
            and (array.squeeze().ndim > 1 or len(self.variables) == 1)
            and (Name.of(name).content != "labels" or label_vector(array, 0) is None)
        }

    def _vectors(self, data: str) -> dict[str, NDArray]:
        """Return the variables other than `data` that have the form of labels, each as a vector."""
        others = {name: array for name, array in self._arrays().items() if name != data}
        vectors = {name: label_vector(array, self.index_base) for name, array in others.items()}
        return {
            name: vector
            for name, vector in vectors.items()
            if vector is not None and Name.of(name).content not in _NAME_LISTS
        }

    def _label_candidates(self, data: str, array: NDArray) -> dict[str, NDArray]:
        """Return the vectors with a value for each sample that are named like labels, or else repeat whole values."""
        counts = (array.shape[0], array.shape[-1]) if array.ndim else ()
        vectors = self._vectors(data)
        fitting = {name: vector for name, vector in vectors.items() if len(vector) in counts}
        named = self._named(fitting, "labels")
        named = {name: vector for name, vector in named.items() if not _lists_classes(name, vector)} or named
        unusable = {name: value for name, value in self.variables.items() if isinstance(value, Unusable)}
        misfits = [item for item in self._named(vectors, "labels").items() if not _lists_classes(*item)]
        if named or misfits or self._named(unusable, "labels"):
            return named
        return {
            name: vector
            for name, vector in fitting.items()
            if 1 < len(np.unique(vector)) < len(vector)
            and (vector.dtype.kind != "f" or np.array_equal(vector, np.rint(vector), equal_nan=True))
        }

    @staticmethod
    def _named(arrays: dict[str, _Value], content: Content) -> dict[str, _Value]:
        """Return the variables whose names indicate `content`. A field's own name counts, not its struct's."""
        return {name: array for name, array in arrays.items() if Name.of(name.split(".")[-1]).content == content}

    def _find(self, wanted: str) -> str | None:
        """Return the full name of the variable `wanted`, which may omit its struct and differ in letter case."""
        loose = (name for name in self.variables if f".{name.lower()}".endswith(f".{wanted.lower()}"))
        return wanted if wanted in self.variables else next(loose, None)

    def _required(self, wanted: str, option: str) -> tuple[str, NDArray]:
        name = self._find(wanted)
        if name is None:
            raise NbguiError(
                tr(
                    "{file} has no variable {wanted}: it holds {contents}.",
                    file=self.file,
                    wanted=wanted,
                    contents=describe_variables(self.variables),
                ),
                Remedy(option),
            )
        value = self.variables[name]
        if isinstance(value, Unusable):
            raise NbguiError(
                tr("{name} in {file} cannot be used, being {what}.", name=name, file=self.file, what=tr(value.what))
            )
        return name, value


def _distinct(arrays: dict[str, NDArray]) -> dict[str, NDArray]:
    """Return the arrays without duplicates, keeping the least nested: a struct may repeat the file's own variables."""
    kept: dict[str, NDArray] = {}
    for name in sorted(arrays, key=lambda name: name.count(".")):
        if not any(_same(arrays[name], other) for other in kept.values()):
            kept[name] = arrays[name]
    return kept


def _same(one: NDArray, other: NDArray) -> bool:
    return np.array_equal(one, other, equal_nan=one.dtype.kind == other.dtype.kind == "f")


def _lists_classes(name: str, vector: NDArray) -> bool:
    """Return whether it is a variable such as `classes` or `list_classes` that has each class once."""
    plural = name.lower().endswith(("classes", "categories"))
    return plural and len(np.unique(vector)) == vector.size
