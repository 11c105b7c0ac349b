"""Which of a file's variables are the samples, which the labels, and which only name things."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.wording import joined
from nbgui.core.io.arrays.label_arrays import as_vector
from nbgui.core.io.arrays.layouts import preview
from nbgui.core.io.arrays.variables import Unusable, Variables, describe, dimensions
from nbgui.core.io.naming import Content, Name, Split
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

_Value = TypeVar("_Value")

_HELD: tuple[Split, ...] = ("test", "val")
_NAMINGS = ("class names", "column names")
_TEST_WITHIN = re.compile(r"(?<!la)(?<!con)(?<!pro)test", re.IGNORECASE)
_OFFERED = 12


def variable_split(name: str) -> Split | None:
    """The split that a variable's name gives, even run together with other letters, as in testdatad."""
    return Name.of(name).split or ("test" if _TEST_WITHIN.search(name) else None)


@dataclass(frozen=True, eq=False)
class Contents:
    """The variables of one file, or of one split in it. `first` is what its language counts from."""

    file: str
    variables: Variables
    first: int
    notes: tuple[str, ...] = ()

    def splits(self, options: ReadOptions) -> tuple["Contents", "Contents | None"]:
        """The training variables, and the test variables of a file that holds both."""
        present = {variable_split(name) for name in self.matrices()}
        wanted = self._find(options.data_var) if options.data_var else None
        if wanted and (split := variable_split(wanted)) in _HELD:
            return self._only(split), None
        held = [self._only(split) for split in _HELD if split in present]
        if not held or not present & {"train", None}:
            return self, None
        return self._only("train"), next((each for each in held if each._vectors("")), None)

    def data(self, options: ReadOptions) -> tuple[str, NDArray]:
        """The variable that was asked for, or is named like samples, or is the one that has labels to match."""
        if options.data_var:
            name, array = self._required(options.data_var, "data_var")
            if array.dtype.kind == "U" or not array.size:
                raise NbguiError(tr("{name} in {file} holds no numbers.", name=name, file=self.file))
            return name, array
        arrays = self.matrices() or self._named(self._arrays(), "data")
        found = self._named(arrays, "data") or {
            name: array for name, array in arrays.items() if len(arrays) == 1 or as_vector(array, 0) is None
        }
        found = {name: array for name, array in found.items() if array.dtype.kind != "U"}
        found = {name: array for name, array in found.items() if self._labellings(name, array)} or found
        found = _distinct({name: array for name, array in found.items() if Name.of(name).split} or found)
        if not found:
            raise NbguiError(
                tr(
                    "{file} has no matrix of samples: it holds {contents}.",
                    file=self.file,
                    contents=describe(self.variables),
                )
            )
        if len(found) > 1:
            readings = tuple(
                Reading(name, replace(options, data_var=name), preview(array), dimensions(array.shape))
                for name, array in found.items()
            )
            text = tr(
                "The samples in {file} could be any of {names}.", file=self.file, names=joined([*found][:_OFFERED])
            )
            raise AmbiguousError(text, readings[:_OFFERED], Remedy("data_var"))
        return next(iter(found.items()))

    def labels(self, data: str, array: NDArray, options: ReadOptions) -> NDArray | None:
        """The samples' labels, if the file has any. Where their count is wrong, they are still the labels."""
        if options.label_var:
            name, labels = self._required(options.label_var, "label_var")
            if (vector := as_vector(labels, self.first)) is None:
                raise NbguiError(
                    tr(
                        "{name} in {file} is {sizes}, not one label a sample.",
                        name=name,
                        file=self.file,
                        sizes=dimensions(labels.shape),
                    )
                )
            return vector
        found = self._labellings(data, array)
        found = _distinct({name: vector for name, vector in found.items() if Name.of(name).split} or found)
        if len(found) > 1:
            readings = tuple(
                Reading(name, replace(options, label_var=name), text=", ".join(map(str, np.unique(vector)[:10])))
                for name, vector in found.items()
            )
            text = tr(
                "The labels in {file} could be any of {names}.", file=self.file, names=joined([*found][:_OFFERED])
            )
            raise AmbiguousError(text, readings[:_OFFERED], Remedy("label_var"))
        if found:
            return next(iter(found.values()))
        vectors = {name: vector for name, vector in self._vectors(data).items() if not _lists_classes(name, vector)}
        misfits = self._named(vectors, "labels") or (vectors if len(self.variables) == 2 else {})
        return next(iter(misfits.values()), None)

    def has_labels(self) -> bool:
        """Whether any variable is named like labels, or has a value for each sample of a matrix."""
        counts = {size for array in self.matrices().values() for size in (array.shape[0], array.shape[-1])}
        return bool(self._named(self.variables, "labels")) or any(
            len(each) in counts for each in self._vectors("").values()
        )

    def unused_note(self, used: Sequence[NDArray], options: ReadOptions) -> tuple[str, ...]:
        """Names the matrices at least a tenth as large as the first of those `used`, and a table's columns of text."""
        unused = {
            name: array
            for name, array in self.matrices().items()
            if array.size >= max(100, used[0].size / 10)
            and not (options.test and variable_split(name) in _HELD)
            and not any(np.may_share_memory(array, each) or _same(array, each) for each in used)
            and as_vector(array, 0) is None
        }
        offered = Remedy("data_var", tuple(unused)[:_OFFERED])
        if columns := next((name for name in self.variables if name.endswith(".column_names")), None):
            fields = {
                name: each
                for name, each in self._vectors("").items()
                if name.startswith(columns.removesuffix("column_names"))
            }
            unused |= {name: each for name, each in fields.items() if not any(_same(each, other) for other in used)}
        text = tr("Not used in {file}: {variables}.", file=self.file, variables=describe(dict(unused)))
        return (Note(text, *[offered] * bool(offered.values)),) if unused else ()

    def text(self, content: Content, counts: Sequence[int] = ()) -> list[str] | None:
        """The class names or the column names: text named so, or else text with one of those counts."""
        texts = {name: array.ravel() for name, array in self._arrays().items() if array.dtype.kind == "U"}
        named = self._named(texts, content)
        if content == "class names":
            named = named or {name: array for name, array in texts.items() if _lists_classes(name, array)}
        unnamed = [array for name, array in texts.items() if len(array) in counts and not Name.of(name).content]
        chosen = next(iter(named.values()), unnamed[0] if len(unnamed) == 1 else None)
        return None if chosen is None else np.strings.strip(chosen).tolist()

    def following(self, options: ReadOptions) -> ReadOptions:
        """For a test set: the counterparts here of the variables that were chosen for the training set."""

        def counterpart(wanted: str | None) -> str | None:
            alike = (name for name in self.variables if wanted and Name.of(name).words == Name.of(wanted).words)
            return wanted and (self._find(wanted) or next(alike, None))

        return replace(options, data_var=counterpart(options.data_var), label_var=counterpart(options.label_var))

    def _only(self, split: Split) -> "Contents":
        """A variable of no split is the training set's, unless it names things."""
        kept = {
            name: value
            for name, value in self.variables.items()
            if (variable_split(name) or "train") == split or Name.of(name).content in _NAMINGS
        }
        return replace(self, variables=kept)

    def _arrays(self) -> dict[str, NDArray]:
        return {name: value for name, value in self.variables.items() if isinstance(value, np.ndarray) and value.size}

    def matrices(self) -> dict[str, NDArray]:
        """The variables that could be samples."""
        return {
            name: array
            for name, array in self._arrays().items()
            if array.dtype.kind != "U"
            and (array.squeeze().ndim > 1 or len(self.variables) == 1)
            and (Name.of(name).content != "labels" or as_vector(array, 0) is None)
        }

    def _vectors(self, data: str) -> dict[str, NDArray]:
        others = {name: array for name, array in self._arrays().items() if name != data}
        vectors = {name: as_vector(array, self.first) for name, array in others.items()}
        return {
            name: vector
            for name, vector in vectors.items()
            if vector is not None and Name.of(name).content not in _NAMINGS
        }

    def _labellings(self, data: str, array: NDArray) -> dict[str, NDArray]:
        """The vectors as long as the samples that are named like labels, or else repeat a few whole values."""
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
        """A field's own name counts, not its struct's."""
        return {name: array for name, array in arrays.items() if Name.of(name.split(".")[-1]).content == content}

    def _find(self, wanted: str) -> str | None:
        """A field may be named without its struct, and in another letter case."""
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
                    contents=describe(self.variables),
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
    """Without those that only repeat another, as a struct may repeat the file's own variables."""
    kept: dict[str, NDArray] = {}
    for name in sorted(arrays, key=lambda name: name.count(".")):
        if not any(_same(arrays[name], other) for other in kept.values()):
            kept[name] = arrays[name]
    return kept


def _same(one: NDArray, other: NDArray) -> bool:
    return np.array_equal(one, other, equal_nan=one.dtype.kind == other.dtype.kind == "f")


def _lists_classes(name: str, vector: NDArray) -> bool:
    """Whether it is a variable such as `classes` or `list_classes` that has each class once."""
    plural = name.lower().endswith(("classes", "categories"))
    return plural and len(np.unique(vector)) == vector.size
