"""Laying the user's edits over a data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.pictures import Pictures, PictureSubset
from nbgui.core.project.edits import NEW_CLASS, Edits


def sample_key(pictures: Pictures, row: int) -> str:
    """An array's row is known by its content too, so that an edit never lands on another array of the same name."""
    return pictures.id(row) if pictures.path(row) else f"{pictures.id(row)}#{pictures.digest(row).hex()[:16]}"


@dataclass(frozen=True, eq=False)
class Overlay:
    """A data set as its files hold it, and the pictures from elsewhere that edits may add to it."""

    base: Dataset
    extra: tuple[Pictures, ...] = ()

    def with_pictures(self, pictures: Pictures) -> "Overlay":
        return replace(self, extra=(*self.extra, pictures))

    def key_of(self, path: str) -> str | None:
        """The sample key of a picture file that is here already."""
        place = self.places.get(path)
        return None if place is None else self._pictures.id(place)

    def apply(self, edits: Edits) -> tuple[Dataset, tuple[str, ...]]:
        """The edited data set, and the key of each of its classes."""
        placed = self._locate(edits.placed)
        new = [key for key in edits.names if key.startswith(NEW_CLASS)]
        targets = [key for key in placed.values() if key is not None]
        finals = {key: edits.merged.get(key, key) for key in (*self.base.classes, *new, *targets)}
        survivors = [key for key, final in finals.items() if final == key]
        keys: dict[str, str] = {}
        for key in (*survivors, *(final for final in finals.values() if final is not None)):
            keys.setdefault(edits.names.get(key, key), key)
        number = {name: index for index, name in enumerate(keys)}
        label = {key: -1 if final is None else number[edits.names.get(final, final)] for key, final in finals.items()}
        relabel = np.array([label[key] for key in self.base.classes], np.intp)
        moves = {place: -1 if key is None else label[key] for place, key in placed.items()}
        return replace(self._relabelled(relabel, moves), classes=tuple(keys)), tuple(keys.values())

    @cached_property
    def places(self) -> dict[str, int]:
        """Each picture's place among all of them, by id and by path."""
        if self.base.is_table:
            return {}
        pictures = self._pictures
        places = {pictures.id(place): place for place in reversed(range(len(pictures)))}
        if pictures.native is None:
            places |= {str(pictures.path(place)): place for place in reversed(range(len(pictures)))}
        return places

    @cached_property
    def _pictures(self) -> Pictures:
        """Training, then test, then added pictures."""
        return PictureSubset([self.base.all_pictures.pictures, *self.extra])

    def _locate(self, placed: Mapping[str, str | None]) -> dict[int, str | None]:
        found = {}
        for key, target in placed.items():
            place = self.places.get(key, self.places.get(key.rpartition("#")[0]))
            if place is not None and sample_key(self._pictures, place) == key:
                found[place] = target
        return found

    def _relabelled(self, relabel: np.ndarray, moves: Mapping[int, int]) -> Dataset:
        base = self.base
        train = Samples(base.train.source, relabel[base.train.labels])
        test = None if base.test is None else Samples(base.test.source, relabel[base.test.labels])
        notes = base.notes
        if moves:
            labels = np.full(len(self._pictures), -1, np.intp)
            labels[: len(train)] = train.labels
            labels[list(moves)] = list(moves.values())
            if test is not None:
                left = [place - len(train) for place in moves if 0 <= place - len(train) < len(test)]
                test.labels[left] = -1
                if left:
                    notes += (f"You took {len(left)} from the test set, so the accuracy may flatter the model.",)
            train = Samples(self._pictures, labels)
        test = None if test is None else _labelled(test)
        if test is not None and not len(test):
            return replace(base, train=_labelled(train), test=None, evaluation="cross-validation", notes=notes)
        return replace(base, train=_labelled(train), test=test, notes=notes)


def _labelled(samples: Samples) -> Samples:
    return samples if (samples.labels >= 0).all() else samples.take(np.flatnonzero(samples.labels >= 0))


def resplit(dataset: Dataset, held_out: Sequence[str]) -> Dataset:
    """Hold out the same files as before, whatever has come into their folders or gone from them since."""
    everything = dataset.all_pictures
    ids = np.array([everything.pictures.id(row) for row in range(len(everything))])
    held = np.isin(ids, held_out)
    if not held.any():
        return dataset
    train, test = everything.take(np.flatnonzero(~held)), everything.take(np.flatnonzero(held))
    return replace(dataset, train=train, test=test, evaluation="holdout")
