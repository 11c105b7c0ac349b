"""A project's classes and labels once the user's edits are applied, and the rules for naming a class."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.project.edits import NEW_CLASS, NO_CLASS, Edits
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from nbgui.core.project.originals import Originals
from nbgui.core.project.persistent_map import ABSENT

_PLACE_OF = {label: place for place, label in NO_CLASS.items()}


@dataclass(frozen=True, eq=False)
class EditedLabels:
    """The classes, and every picture's label, once the edits are applied."""

    classes: tuple[str, ...]
    keys: tuple[str, ...]
    """The key of each class. Classes that have the same name count as one, under the first of their keys."""
    label_of: dict[str | None, int]
    """Class key → label, for merged classes too, and for each key of `NO_CLASS`."""
    given: Rows
    """Each picture's label from its source, after the edits to classes but before those to single pictures."""
    labels: Rows
    """Each picture's index into `classes`, or `UNLABELLED`, `NONE_OF_THESE` or `REMOVED`.

    A picture that has been rejected for every class there is counts as "none of these" until another class is added.
    """
    rejected: Rows
    """Pairs of a row and a class that the user has said it is not."""

    @classmethod
    def of(cls, originals: Originals, edits: Edits) -> "EditedLabels":
        rows, targets = originals.located(edits.placed.items())
        added = [key for key in edits.names if key.startswith(NEW_CLASS)]
        used = [key for key in dict.fromkeys(into for _, into in edits.placed.items()) if key not in NO_CLASS]
        finals = {
            key: edits.merged.get(key, key) for key in (*originals.base.classes, *added, *used) if key is not None
        }
        keys: dict[str, str] = {}
        for key in (*(key for key, final in finals.items() if final == key), *finals.values()):
            if key is not None and (key in edits.names or not key.startswith(NEW_CLASS)):
                keys.setdefault(edits.names.get(key, key), key)
        number = {name: index for index, name in enumerate(keys)}
        label_of = NO_CLASS | {key: number[edits.names.get(key, key)] for key in keys.values()}
        for key, final in finals.items():
            label_of[key] = REMOVED if final is None else number.get(edits.names.get(final, final), REMOVED)
        # The negative labels index the table from its end.
        table = np.array([*(label_of[key] for key in originals.base.classes), *range(REMOVED, 0)], np.intp)
        given = np.where(originals.added, REMOVED, table[originals.given])
        unplaced = cls(
            tuple(keys), tuple(keys.values()), label_of, given, given, _rejections(originals, edits, label_of)
        )
        return unplaced._placing(originals, rows, targets)

    def class_name(self, key: str | None) -> str | None:
        """Return the present name of a class, or of the one that it was merged into; None where it is gone."""
        label = self.label_of.get(key, REMOVED)
        return self.classes[label] if label >= 0 else None

    def is_rejected(self, row: int, label: int) -> bool:
        return bool((self.rejected == (row, label)).all(axis=1).any())

    def keys_of(self, label: int, edits: Edits) -> list[str]:
        """Return the keys of a class. It has several where two windows have each added a class of the same name."""
        name, keys = self.classes[label], (key for key in self.label_of if key is not None)
        return [key for key in keys if key not in edits.merged and edits.names.get(key, key) == name]

    def place_of(self, label: int) -> str | None:
        """Return the value that stands for a label in `Edits.placed`: a class key, or a key of `NO_CLASS`."""
        return self.keys[label] if label >= 0 else _PLACE_OF[label]

    def after(self, originals: Originals, placed: Mapping[str, str | None]) -> "EditedLabels | None":
        """Return the labels after those changes to `Edits.placed`; None where the classes must be worked out afresh."""
        if not placed:
            return self
        if all(into is ABSENT or into in self.label_of for into in placed.values()):
            return self._placing(originals, *originals.located(placed.items()))
        return None

    def _placing(self, originals: Originals, rows: Rows, targets: Sequence[str | None]) -> "EditedLabels":
        labels = self.labels.copy()
        for row, into in zip(rows.tolist(), targets, strict=True):
            labels[row] = self.given[row] if into is ABSENT else self.label_of[into]
            # When a class is removed, the pictures that the user sorted into it go back to the pile.
            if labels[row] == REMOVED and into is not None and originals.given[row] == UNLABELLED:
                labels[row] = UNLABELLED
        rejected, times = np.unique(self.rejected[:, 0], return_counts=True)
        labels[rejected[(times == len(self.classes)) & (labels[rejected] == UNLABELLED)]] = NONE_OF_THESE
        labels.flags.writeable = False
        return replace(self, labels=labels)


def _rejections(originals: Originals, edits: Edits, label_of: Mapping[str | None, int]) -> Rows:
    """Return the pairs of a row and a class that it is not. A merged class is ruled out only if all its parts are."""
    parts: defaultdict[int, set[str]] = defaultdict(set)
    for key, label in label_of.items():
        if key is not None and label >= 0:
            parts[label].add(edits.names.get(key, key))
    pairs = []
    for row, keys in zip(*originals.located(edits.rejected.items()), strict=True):
        names, labels = {edits.names.get(key, key) for key in keys}, {label_of.get(key, REMOVED) for key in keys}
        pairs += [(row, label) for label in labels if label >= 0 and parts[label] <= names]
    return np.array(pairs, np.intp).reshape(-1, 2)


def checked_name(classes: Sequence[str], name: str, label: int | None = None) -> str:
    """Return the name with its spaces tidied, for the class `label` or a new one. An empty or taken name is refused."""
    name = " ".join(name.split())
    if not name:
        raise NbguiError(tr("A class needs a name."))
    if any(other.casefold() == name.casefold() for index, other in enumerate(classes) if index != label):
        raise NbguiError(tr("There is already a class called “{name}”. Two classes can be merged.", name=name))
    if label is None and len(classes) >= limits.CLASSES:
        raise NbguiError(tr("A data set can have {limit} classes at most.", limit=limits.CLASSES))
    return name


def unused_name(classes: Sequence[str], preferred: str = "") -> str:
    """Return the preferred name, numbered if a class has it already; without one, "Class" and a number."""
    taken, numbers = {name.casefold() for name in classes}, range(1, len(classes) + 3)
    numbered = (f"{preferred} {number + 1}" if preferred else tr("Class {number}", number=number) for number in numbers)
    return next(name for name in (preferred, *numbered) if name.strip() and name.casefold() not in taken)
