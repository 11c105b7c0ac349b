"""A data set: named classes, labelled samples, and the way that accuracy is measured."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import joined
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.pictures import Pictures, PictureSubset
from nbgui.core.data.table import Table

Source = Pictures | Table
"""Samples without classes. Both kinds have a length, `numbers`, `name(row)` and `take(rows)`."""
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
    groups: Rows | None = None
    """Each sample's group, such as its recording. A group stays on one side of every split and fold.

    −1 stands alone. A data set's training and test samples share one numbering. Copies are found without this.
    """
    guessed: NDArray[np.bool_] | None = None
    """A mask of the samples that a model labelled or chose. They are trained on, and never scored."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def pictures(self) -> Pictures:
        """The source as `Pictures`. It must not be a table."""
        assert isinstance(self.source, Pictures)
        return self.source

    @property
    def table(self) -> Table:
        """The source as a `Table`. It must not be pictures."""
        assert isinstance(self.source, Table)
        return self.source

    def take(self, rows: Rows) -> "Samples":
        groups = None if self.groups is None else self.groups[rows]
        guessed = None if self.guessed is None else self.guessed[rows]
        return Samples(self.source.take(rows), self.labels[rows], groups, guessed)

    @property
    def scorable(self) -> NDArray[np.bool_]:
        """A mask of the samples that may count toward the accuracy: those that are not `guessed`."""
        return np.ones(len(self), bool) if self.guessed is None else ~self.guessed


@dataclass(frozen=True, eq=False)
class Advice:
    """The training samples as they were before any was relabelled or removed on a model's advice."""

    before: Samples
    """The earlier samples. Their labels number the classes as they were before `Dataset.trainable`."""
    edits: int
    """The number of samples that were relabelled or removed."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """An immutable data set: its classes, its training and test samples, and how it was read.

    `test` is present where `evaluation` is "test" or "holdout". A class may have no samples.
    """

    name: str
    classes: tuple[str, ...]
    train: Samples
    test: Samples | None
    evaluation: Evaluation
    key: str = ""
    """An identifier that is the same however the data set was named when opened. Its edits are filed under it."""
    class_column: str | None = None
    """The name of the column that gave the classes, where the user may choose another."""
    notes: tuple[str, ...] = ()
    """Sentences that the user should read, such as which column was left out."""
    skipped: tuple[Skipped, ...] = ()
    unlabelled: Pictures | None = None
    """Pictures that came with the data and have no class."""
    conventions: Conventions = Conventions()
    advice: Advice | None = None
    """The training samples before the edits that a model advised. `advised` sets it."""
    taken_from_test: int = 0
    """How many test samples the user has removed, relabelled or moved into training."""
    scored: Samples | None = None
    """The samples that cross-validation scored, where those are not simply `train`. Training sets it."""
    inputs: tuple[Path, ...] = ()
    """The files and the folders of pictures that it was read from, which no export may replace."""

    @property
    def is_table(self) -> bool:
        return isinstance(self.train.source, Table)

    @property
    def pictures(self) -> Pictures:
        """The training pictures. The data set must not be a table."""
        return self.train.pictures

    @property
    def all_pictures(self) -> Samples:
        """The training pictures and then the test pictures, as one list."""
        splits = [split for split in (self.train, self.test) if split is not None]
        labels = np.concatenate([split.labels for split in splits])
        groups = np.concatenate([np.full(len(each), -1) if each.groups is None else each.groups for each in splits])
        guessed = ~np.concatenate([split.scorable for split in splits])
        return Samples(PictureSubset([split.pictures for split in splits]), labels, groups, guessed)

    @property
    def counts(self) -> Rows:
        """The number of training samples in each class."""
        return np.bincount(self.train.labels, minlength=len(self.classes))

    @property
    def can_train(self) -> bool:
        return int(np.count_nonzero(self.counts)) >= 2

    @property
    def evaluated(self) -> Samples | None:
        """The samples on which accuracy is measured."""
        if self.evaluation != "cross-validation":
            return self.test
        return self.train if self.scored is None else self.scored or None

    def advised(self, labels: Rows) -> "Dataset":
        """Return a copy with the training labels that a model's advice led to. Make every other edit first.

        A label of −1 removes its sample.

        Cross-validation is still done on the samples as they were, so that agreeing with the model is not counted as
        the model being right.
        """
        if not (edits := int(np.count_nonzero(labels != self.train.labels))):
            return self
        train = replace(self.train, labels=labels).take(np.flatnonzero(labels >= 0))
        return replace(self, train=train, advice=Advice(self.train, edits))

    def trainable(self) -> "Dataset":
        """Return the data set without the classes that have no training sample, and without their test samples."""
        if not self.can_train:
            raise NbguiError(tr("Training needs at least two classes with a sample in each."))
        filled = self.counts > 0
        if filled.all():
            return self
        index = np.where(filled, np.cumsum(filled) - 1, -1)
        test, notes = self.test, self.notes
        if test is not None:
            known = filled[test.labels]
            if not known.all():
                names = joined(self.classes[label] for label in np.unique(test.labels[~known]))
                notes += (
                    tr(
                        "Left out of the test, having nothing to learn from: {count} of {classes}.",
                        count=np.sum(~known),
                        classes=names,
                    ),
                )
                test = test.take(np.flatnonzero(known))
            if not len(test):
                raise NbguiError(
                    tr("No class of the test set is in the training set: check that they share their labels.")
                )
            test = replace(test, labels=index[test.labels])
        classes = tuple(name for name, keep in zip(self.classes, filled, strict=True) if keep)
        train = replace(self.train, labels=index[self.train.labels])
        return replace(self, classes=classes, train=train, test=test, notes=notes)
