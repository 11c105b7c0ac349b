"""Grouping array files by their names into families, each of which makes up one data set."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.io.formats import split_name
from nbgui.core.io.naming import Name, Split

_BATCH = re.compile(r"(?P<train>data_batch_\d+)|(?P<test>test_batch)|(?P<meta>batches\.meta)")


@dataclass(frozen=True)
class Files:
    """The file names of one split: its samples, perhaps in batches, and any files of labels and of class names."""

    data: tuple[str, ...]
    labels: str | None
    names: str | None


@dataclass(frozen=True)
class Family:
    """The files that make up one data set, such as the four IDX files of MNIST."""

    train: Files
    test: Files | None

    @classmethod
    def of_one(cls, file: str) -> "Family":
        """Return the family of a single file that holds everything."""
        return cls(Files((file,), None, None), None)

    def __contains__(self, file: str) -> bool:
        return any(file in (*files.data, files.labels, files.names) for files in (self.train, self.test) if files)

    def only(self, file: str) -> "Family":
        """Return a family of just `file` and its companions, for when the user pairs training and test files."""
        for files in (self.train, self.test):
            if files and file in (*files.data, files.labels):
                return Family(replace(files, data=(file,)) if file in files.data else files, None)
        return self

    def check_complete(self) -> None:
        """Raise `NbguiError` if a test or label file of a standard name has no training file beside it."""
        file = self.train.data[0]
        if file in ("test_data.mat", "labels_name.mat"):
            raise NbguiError(tr("train_data.mat is missing: it must be in the same folder as {file}.", file=file))
        if split_name(file)[1] == "idx" and Name.of(file).content == "labels":
            raise NbguiError(tr("{file} holds only labels: its images file must be in the same folder.", file=file))


@dataclass(frozen=True)
class _File:
    """A file name, parsed. `batch` says whether it is named as in CIFAR-10."""

    file: str
    format: str
    name: Name
    batch: bool

    @property
    def holds_data(self) -> bool:
        return self.name.content in ("data", None)


def families(names: Sequence[str]) -> list[Family]:
    """Return the data sets among a folder's file names. A test file with no training file is a family by itself."""
    files = _parse_names(names)
    by_subject: dict[tuple, list[_File]] = {}
    for file in files:
        by_subject.setdefault((file.format, file.name.subject), []).append(file)
    lists = [file for file in files if file.format == "names"]
    return [family for related in by_subject.values() for family in _families(related + lists)]


def family_of(file: str, names: Sequence[str]) -> Family:
    """Return the family that `file` belongs to, given the names of the files in its folder."""
    names = [*names, file]
    file = next(name for name in names if _identity(name) == _identity(file))
    found = [family for family in families(names) if file in family]
    if file.lower().endswith(
        (".mat", ".npz", ".h5", ".hdf5", ".hdf")
    ):  # Whatever its name, such a file may be a whole data set.
        found = [family for family in found if file in family.train.data or split_of(family.train.data[0]) == "train"]
    found.sort(key=lambda family: (family.test is None, split_of(family.train.data[0]) != "train"))
    return found[0] if found else Family.of_one(file)


def split_of(file: str) -> Split | None:
    """Return the split that an array file's name indicates, if any."""
    return next((each.name.split for each in _parse_names([file])), None)


def _identity(file: str) -> str:
    """Return a key that is the same for an IDX file and its gzipped copy, which often lie side by side."""
    stem, file_format = split_name(file)
    return stem if file_format == "idx" else file


def _parse_names(names: Sequence[str]) -> list[_File]:
    files: dict[str, _File] = {}
    for file in names:
        stem, file_format = split_name(file)
        if file_format:
            batch = _BATCH.fullmatch(stem)
            plain = str(batch.lastgroup) if batch else stem
            files.setdefault(_identity(file), _File(file, file_format, Name.of(plain), bool(batch)))
    return list(files.values())


def _families(related: list[_File]) -> list[Family]:
    """Pair the training, test, label and class-name files among files of one format and subject."""

    def files(*data: _File) -> Files:
        split = data[0].name.split
        labels = (file.file for file in related if file.name.content == "labels" and file.name.split == split)
        names = (file.file for file in related if file.name.content == "class names")
        return Files(tuple(sorted(file.file for file in data)), next(labels, None), next(names, None))

    def twins(first: _File, split: Split) -> list[_File]:
        alike = (file for file in related if (file.name.words, file.batch) == (first.name.words, first.batch))
        return [file for file in alike if file.name.split == split][: None if first.batch else 1]

    found, used = [], set[_File]()
    for first in sorted((file for file in related if file.holds_data), key=lambda file: file.name.split != "train"):
        if first not in used:
            training = first.name.split == "train"
            train = twins(first, "train") if training and first.batch else [first]
            test = (twins(first, "test") or twins(first, "val")) if training else []
            used.update(train, test)
            found.append(Family(files(*train), files(*test) if test else None))
    return found
