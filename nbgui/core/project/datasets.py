"""Building a project's `Dataset` from its labels, and dividing its pictures into a training and a test set."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data import split
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.project.classes import EditedLabels
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.originals import Originals, sample_key
from nbgui.core.project.record import Record

Mask = NDArray[np.bool_]

_ENOUGH_TEST_SHARE = 0.1


def table_dataset(base: Dataset, edited: EditedLabels) -> Dataset:
    """Return a table's data set under the edited classes, without the rows of removed classes."""
    relabel = np.array([edited.label_of[key] for key in base.classes], np.intp)

    def relabelled(samples: Samples) -> Samples:
        samples = replace(samples, labels=relabel[samples.labels])
        return samples if (samples.labels >= 0).all() else samples.take(np.flatnonzero(samples.labels >= 0))

    test = None if base.test is None else relabelled(base.test)
    dataset = replace(base, classes=edited.classes, train=relabelled(base.train), test=test)
    return dataset if test is None or len(test) else replace(dataset, test=None, evaluation="cross-validation")


class PictureSplit:
    """The division of a project's pictures into a training and a test set. Each array has an entry per picture."""

    def __init__(self, originals: Originals, edited: EditedLabels, record: Record) -> None:
        self._overlay, self._edited, self._record = originals, edited, record
        self._decided, self.set_aside = np.zeros_like(originals.tested), originals.tested.copy()
        if self._draws_split:
            rows, sides = originals.located(record.held_out.items())
            self._decided[rows], self.set_aside[rows] = True, sides
            # An event that lies on both sides, as after the gap was widened, is given a side afresh.
            held, trained = (originals.groups[rows[np.equal(sides, side)]] for side in (True, False))
            parted = np.isin(originals.groups, np.intersect1d(held[held >= 0], trained))
            self._decided[parted] = self.set_aside[parted] = False
        edits, labels = record.edits, edited.labels
        self._guessed = self._mask(edits.guessed)
        self._taken = self.set_aside & (self._guessed | ((edited.given >= 0) & (labels < 0)))
        self._held = self.set_aside & ~self._taken & (labels >= 0)
        # The pictures that a model offers for labelling are the hard ones, and no fair test.
        sorted_by_hand, others = originals.given == UNLABELLED, labels[originals.given != UNLABELLED]
        self._guessed |= sorted_by_hand & np.isin(labels, others[others >= 0]) & ~self._mask(record.check) & ~self._held
        self._before_advice = labels.copy()
        rows, keys = originals.located(edits.advised.items())
        earlier = np.array([edited.label_of.get(key, -1) for key in keys], np.intp)
        fits = (earlier >= 0) & ~self.set_aside[rows]
        self._before_advice[rows[fits]] = earlier[fits]

    def dataset(self) -> Dataset:
        """Return the data set with the split as it stands. Pictures that have no side yet are trained on."""
        originals, labels = self._overlay, self._edited.labels
        rows = np.flatnonzero((self._before_advice >= 0) & ~self._held)
        test = self._samples(np.flatnonzero(self._held)) if self._held.any() else None
        evaluation = originals.base.evaluation
        if evaluation != "none":
            evaluation = "cross-validation" if test is None else "holdout" if self._draws_split else "test"
        unlabelled = np.flatnonzero(labels == UNLABELLED)
        dataset = replace(
            originals.base,
            classes=self._edited.classes,
            notes=originals.base.notes + originals.file_notes,
            train=self._samples(rows),
            test=test,
            evaluation=evaluation,
            unlabelled=originals.pictures.take(unlabelled) if len(unlabelled) else None,
            taken_from_test=int(self._taken.sum()),
        )
        return dataset.advised(labels[rows].clip(-1))

    def decide(self, progress: Progress = SILENT) -> dict[str, bool]:
        """Give newly labelled pictures a side of the split, and return the new entries of `Record.held_out`.

        Every class gets a share of the test set, from its new pictures where it has any. Pictures are read only where
        there is something to decide.
        """
        originals, seed = self._overlay, self._record.options.seed
        rows = np.flatnonzero((self._edited.labels >= 0) & ~self._taken)
        if not self._draws_split or self._record.is_pile or not len(rows):
            return {}
        samples, held, own = self._samples(rows), self._held[rows], originals.given[rows] >= 0
        in_array = rows < sum(len(each) for each in originals.pictures.parts if each.native)
        decided = self._decided[rows] | (own & in_array)
        if held.any():
            # What the user adds to a class that is tested already is meant to be learnt from.
            tested = np.bincount(samples.labels, held) >= _ENOUGH_TEST_SHARE * np.bincount(samples.labels)
            pinned = decided | (~own & tested[samples.labels])
            # Every training makes a new model, so none that is tested has seen a picture that changes sides.
            now = split.extend_split(samples, held, pinned, seed, progress, seen=np.zeros_like(held))
        elif (own & ~decided).any() and not len(self._record.edits.advised):
            # A test set drawn from pictures that were cleaned on a model's advice would flatter it.
            drawn = split.hold_out(replace(self.dataset(), train=samples), seed, progress).test
            now = np.isin(
                rows, [originals.rows_by_id[drawn.pictures.id(row)] for row in range(len(drawn))] if drawn else []
            )
        else:
            return {}
        changed = np.flatnonzero(~decided | (now != held))
        return {sample_key(originals.pictures, rows[place]): bool(now[place]) for place in changed}

    @property
    def _draws_split(self) -> bool:
        """Whether nbgui draws the test set, because the data has none and testing is not switched off."""
        return self._overlay.base.evaluation not in ("test", "none")

    def _mask(self, keys: Mapping[str, object]) -> Mask:
        mask = np.zeros_like(self._overlay.tested)
        mask[self._overlay.located(keys.items())[0]] = True
        return mask

    def _samples(self, rows: Rows) -> Samples:
        groups = self._overlay.groups.copy()
        recorded, names = self._overlay.located(self._record.edits.groups.items())
        groups[recorded] = groups.max(initial=-1) + 1 + np.unique(np.array(names, str), return_inverse=True)[1]
        guessed = self._guessed[rows]
        return Samples(
            self._overlay.pictures.take(rows),
            self._before_advice[rows],
            groups[rows] if (groups >= 0).any() else None,
            guessed if guessed.any() else None,
        )
