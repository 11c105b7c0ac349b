"""Which of a file's variables are the samples, which the labels, and which only name things."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.io.arrays.labels import as_vector
from nbgui.core.io.arrays.layouts import preview
from nbgui.core.io.arrays.variables import Unusable, Variables, describe, dimensions
from nbgui.core.io.naming import Content, Name, Split
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions

_Value = TypeVar("_Value")

_HELD: tuple[Split, ...] = ("test", "val")
_NAMINGS = ("class names", "column names")


@dataclass(frozen=True, eq=False)
class Contents:
    """The variables of one file, or of one split in it. `first` is what its language counts from."""

    file: str
    variables: Variables
    first: int

    def splits(self, options: ReadOptions) -> tuple["Contents", "Contents | None"]:
        """The training variables, and the test variables of a file that holds both."""
        present = {Name.of(name).split for name in self._matrices()}
        wanted = self._find(options.data_var) if options.data_var else None
        if wanted and (split := Name.of(wanted).split) in _HELD:
            return self._only(split), None
        held = [self._only(split) for split in _HELD if split in present]
        if not held or not present & {"train", None}:
            return self, None
        return self._only("train"), next((each for each in held if each._vectors("")), None)

    def data(self, options: ReadOptions) -> tuple[str, NDArray]:
        """The variable that was asked for, or is named like samples, or is the one that has labels to match."""
        if options.data_var:
            name, array = self._required(options.data_var, "--data-var")
            if array.dtype.kind == "U" or not array.size:
                raise NbguiError(f"{name} in {self.file} holds no numbers.")
            return name, array
        arrays = self._matrices() or self._named(self._arrays(), "data")
        found = self._named(arrays, "data") or {
            name: array for name, array in arrays.items() if len(arrays) == 1 or as_vector(array, 0) is None
        }
        found = {name: array for name, array in found.items() if array.dtype.kind != "U"}
        found = {name: array for name, array in found.items() if self._labellings(name, array)} or found
        found = {name: array for name, array in found.items() if Name.of(name).split} or found
        if not found:
            raise NbguiError(f"{self.file} has no matrix of samples: it holds {describe(self.variables)}.")
        if len(found) > 1:
            readings = tuple(
                Reading(name, replace(options, data_var=name), preview(array), dimensions(array.shape))
                for name, array in found.items()
            )
            raise self._ambiguous("samples", "--data-var", readings)
        return next(iter(found.items()))

    def labels(self, data: str, array: NDArray, options: ReadOptions) -> NDArray | None:
        """The samples' labels, if the file has any. Where their count is wrong, they are still the labels."""
        if options.label_var:
            name, labels = self._required(options.label_var, "--label-var")
            if (vector := as_vector(labels, self.first)) is None:
                raise NbguiError(f"{name} in {self.file} is {dimensions(labels.shape)}, not one label a sample.")
            return vector
        found = self._labellings(data, array)
        found = {name: vector for name, vector in found.items() if Name.of(name).split} or found
        if len(found) > 1:
            readings = tuple(
                Reading(name, replace(options, label_var=name), text=", ".join(map(str, np.unique(vector)[:10])))
                for name, vector in found.items()
            )
            raise self._ambiguous("labels", "--label-var", readings)
        if found:
            return next(iter(found.values()))
        vectors = {name: vector for name, vector in self._vectors(data).items() if not _lists_classes(name, vector)}
        misfits = self._named(vectors, "labels") or (vectors if len(self.variables) == 2 else {})
        return next(iter(misfits.values()), None)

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
            if (Name.of(name).split or "train") == split or Name.of(name).content in _NAMINGS
        }
        return replace(self, variables=kept)

    def _arrays(self) -> dict[str, NDArray]:
        return {name: value for name, value in self.variables.items() if isinstance(value, np.ndarray) and value.size}

    def _matrices(self) -> dict[str, NDArray]:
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

    def _required(self, wanted: str, flag: str) -> tuple[str, NDArray]:
        name = self._find(wanted)
        if name is None:
            raise NbguiError(f"{self.file} has no variable {wanted} for {flag}: it holds {describe(self.variables)}.")
        value = self.variables[name]
        if isinstance(value, Unusable):
            raise NbguiError(f"{name} in {self.file} cannot be used, being {value.what}.")
        return name, value

    def _ambiguous(self, what: str, flag: str, readings: tuple[Reading, ...]) -> AmbiguousError:
        names = " or ".join(reading.title for reading in readings[:12])
        return AmbiguousError(f"The {what} in {self.file} could be {names}: choose with {flag}.", readings[:12])


def _lists_classes(name: str, vector: NDArray) -> bool:
    """Whether it is a variable such as `classes` that has each class once."""
    plural = name.split(".")[-1].lower() in ("classes", "categories")
    return plural and len(np.unique(vector)) == vector.size
