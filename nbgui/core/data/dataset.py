"""A data set: named classes, labelled samples, and the way that accuracy is measured."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.types import Rows
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.pictures import Pictures, PictureSubset
from nbgui.core.data.table import Table

Source = Pictures | Table
"""Samples without classes. Both kinds have a length, `noun`, `numbers`, `name(row)` and `take(rows)`."""
Evaluation = Literal["test", "holdout", "cross-validation", "none"]


@dataclass(frozen=True)
class Skipped:
    """An input that could not be used, and why."""

    input: str
    reason: str


@dataclass(frozen=True, eq=False)
class Samples:
    """Pictures or rows, each with the index of its class."""

    source: Source
    labels: Rows

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def pictures(self) -> Pictures:
        """The source, for code that only pictures reach."""
        assert isinstance(self.source, Pictures)
        return self.source

    @property
    def table(self) -> Table:
        """The source, for code that only tables reach."""
        assert isinstance(self.source, Table)
        return self.source

    def take(self, rows: Rows) -> "Samples":
        return Samples(self.source.take(rows), self.labels[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Immutable. `test` is present where `evaluation` is "test" or "holdout". A class may have no samples."""

    name: str
    classes: tuple[str, ...]
    train: Samples
    test: Samples | None
    evaluation: Evaluation
    key: str = ""
    """The same text whichever way the data set was named when opened; its edits are filed under it."""
    class_column: str | None = None
    """Where the classes came from a column that the user may change."""
    notes: tuple[str, ...] = ()
    """Sentences that the user should read, such as which column was left out."""
    skipped: tuple[Skipped, ...] = ()
    unlabelled: Pictures | None = None
    """Pictures that came with the data and have no class."""
    conventions: Conventions = Conventions()

    @property
    def is_table(self) -> bool:
        return isinstance(self.train.source, Table)

    @property
    def pictures(self) -> Pictures:
        """The training pictures, for code that only pictures reach."""
        return self.train.pictures

    @property
    def all_pictures(self) -> Samples:
        """The training pictures and then the test pictures, as one list."""
        splits = [split for split in (self.train, self.test) if split is not None]
        labels = np.concatenate([split.labels for split in splits])
        return Samples(PictureSubset([split.pictures for split in splits]), labels)

    @property
    def counts(self) -> Rows:
        """Training samples in each class."""
        return np.bincount(self.train.labels, minlength=len(self.classes))

    @property
    def can_train(self) -> bool:
        return int(np.count_nonzero(self.counts)) >= 2

    @property
    def evaluated(self) -> Samples | None:
        """The samples on which accuracy is measured."""
        return self.train if self.evaluation == "cross-validation" else self.test

    def trainable(self) -> "Dataset":
        """Without the classes that have no training sample, so that every class of a model has one."""
        if not self.can_train:
            raise NbguiError("Training needs at least two classes with a sample in each.")
        filled = self.counts > 0
        if filled.all():
            return self
        index = np.cumsum(filled) - 1
        test, notes = self.test, self.notes
        if test is not None:
            known = filled[test.labels]
            if not known.all():
                names = ", ".join(self.classes[label] for label in np.unique(test.labels[~known]))
                notes += (f"Left out of the test, having nothing to learn from: {np.sum(~known)} of {names}.",)
                test = test.take(np.flatnonzero(known))
            if not len(test):
                raise NbguiError("No class of the test set is in the training set: check that they share their labels.")
            test = Samples(test.source, index[test.labels])
        classes = tuple(name for name, keep in zip(self.classes, filled, strict=True) if keep)
        train = Samples(self.train.source, index[self.train.labels])
        return replace(self, classes=classes, train=train, test=test, notes=notes)
