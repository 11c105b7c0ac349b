"""The user's changes to a data set, kept apart from the files that they describe."""

import uuid
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from nbgui.core.project.persistent_map import ABSENT, PersistentMap

_Value = TypeVar("_Value")

NEW_CLASS = "new:"
"""The start of the key of a class that the user added."""
UNLABELLED_PLACE, NONE_PLACE = "unlabelled:", "none:"
NO_CLASS: dict[str | None, int] = {UNLABELLED_PLACE: UNLABELLED, NONE_PLACE: NONE_OF_THESE, None: REMOVED}
"""The places other than a class in which a picture can be put, and the label of each."""


@dataclass(frozen=True, kw_only=True)
class EditChanges:
    """New values for some entries of `Edits`, field by field. The value `ABSENT` removes an entry."""

    names: Mapping[str, str] = field(default_factory=dict)
    described: Mapping[str, str] = field(default_factory=dict)
    merged: Mapping[str, str | None] = field(default_factory=dict)
    placed: Mapping[str, str | None] = field(default_factory=dict)
    kept: Mapping[str, bool] = field(default_factory=dict)
    advised: Mapping[str, str] = field(default_factory=dict)
    guessed: Mapping[str, bool] = field(default_factory=dict)
    groups: Mapping[str, str] = field(default_factory=dict)
    rejected: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    labelled_before: Mapping[str, int] = field(default_factory=dict)
    drawn_before: Mapping[str, int] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def judged(self) -> set[str]:
        """The keys of the samples that get or lose a label or a rejection."""
        return {*self.placed, *self.rejected}


@dataclass(frozen=True)
class Edits:
    """The user's changes to classes and labels.

    A class is known by its key: its name in the data, or a random one if the user added it.
    """

    names: PersistentMap[str] = field(default_factory=PersistentMap)
    """Class key → the user's name for it."""
    described: PersistentMap[str] = field(default_factory=PersistentMap)
    """Class key → the words that guide the guesses for it; empty where its name serves."""
    merged: PersistentMap[str | None] = field(default_factory=PersistentMap)
    """Class key → the class that it became part of, or None where it was removed."""
    placed: PersistentMap[str | None] = field(default_factory=PersistentMap)
    """Sample key → its place: a class key, or one of `NO_CLASS`."""
    kept: PersistentMap[bool] = field(default_factory=PersistentMap)
    """The keys of the samples whose label the user has checked and found right."""
    advised: PersistentMap[str] = field(default_factory=PersistentMap)
    """Sample key → the class that it had before it was first moved or removed on a model's advice."""
    guessed: PersistentMap[bool] = field(default_factory=PersistentMap)
    """The keys of the samples added or relabelled after the user saw a model's answer. They are never scored."""
    groups: PersistentMap[str] = field(default_factory=PersistentMap)
    """Sample key → the name of the recording that it is a frame of."""
    rejected: PersistentMap[tuple[str, ...]] = field(default_factory=PersistentMap)
    """Sample key → the keys of the classes that the user has said it is not."""
    labelled_before: PersistentMap[int] = field(default_factory=PersistentMap)
    """Class key → how many entries `placed` had when the user added the class."""
    drawn_before: PersistentMap[int] = field(default_factory=PersistentMap)
    """In version 1, sample key → how many pictures had been drawn for the spot check when it got its label."""

    @property
    def judged(self) -> dict[str, str | None]:
        """The entries of `placed`, and `UNLABELLED_PLACE` for the samples that have only been rejected."""
        return {**dict.fromkeys(self.rejected, UNLABELLED_PLACE), **dict(self.placed.items())}

    def has_label(self, key: str) -> bool:
        """Return whether the user has given that sample a class, or "none of these"."""
        return self.placed.get(key) not in (None, UNLABELLED_PLACE)

    def with_class(self, name: str) -> tuple["Edits", str]:
        """Return the edits with a new, empty class, and that class's key."""
        key = f"{NEW_CLASS}{uuid.uuid4().hex}"
        return self.changed(EditChanges(names={key: name}, labelled_before={key: len(self.placed)})), key

    def renamed(self, key: str, name: str) -> "Edits":
        return self.changed(EditChanges(names={key: name}))

    def merging(self, keys: Iterable[str], into: str | None) -> "Edits":
        """Return the edits with those classes merged into another or, with None, removed."""
        gone = set(keys) - {into}
        earlier = [key for key, target in self.merged.items() if target in gone]
        return self.changed(EditChanges(merged=dict.fromkeys([*earlier, *sorted(gone)], into)))

    def without_class_edits(self, keys: Collection[str]) -> "Edits":
        """Return the edits without the names and merges of those classes, whose keys now mean other classes."""
        merged = [key for key, into in self.merged.items() if key in keys or into in keys]
        gone = dict.fromkeys(keys, ABSENT)
        return self.changed(EditChanges(names=gone, described=gone, merged=dict.fromkeys(merged, ABSENT)))

    def with_class_keys(self, new_keys: Mapping[str, str]) -> "Edits":
        """Return the edits with some class keys replaced by others, for class folders that have been renamed."""

        def values(entries: Mapping[str, str | None]) -> dict[str, str]:
            return {key: new_keys[old] for key, old in entries.items() if old and old in new_keys}

        def keys(entries: Mapping[str, _Value]) -> dict[str, _Value]:
            moved = {new: entries[old] for old, new in new_keys.items() if old in entries}
            return dict.fromkeys(new_keys.keys() & entries.keys(), ABSENT) | moved

        edits = self.changed(
            EditChanges(merged=values(self.merged), placed=values(self.placed), advised=values(self.advised))
        )
        rejected = {key: tuple(new_keys.get(old, old) for old in each) for key, each in self.rejected.items()}
        return edits.changed(
            EditChanges(
                names=keys(edits.names), described=keys(edits.described), merged=keys(edits.merged), rejected=rejected
            )
        )

    def placing(self, samples: Iterable[str], into: str | None) -> "Edits":
        """Return the edits with those samples in a class, or in one of `NO_CLASS`."""
        return self.changed(EditChanges(placed=dict.fromkeys(samples, into)))

    def rejecting(self, classes: Mapping[str, Iterable[str]]) -> "Edits":
        """Return the edits with each sample key also rejected for those class keys."""
        now = {key: tuple(dict.fromkeys([*self.rejected.get(key, ()), *each])) for key, each in classes.items()}
        return self.changed(EditChanges(rejected=now))

    def advising(self, classes_before: Mapping[str, str]) -> "Edits":
        """Return the edits with those samples marked as edited on a model's advice. An earlier mark stays."""
        fresh = {key: old for key, old in classes_before.items() if key not in self.advised}
        return self.changed(EditChanges(advised=fresh))

    def keeping_used_classes(self, changes: EditChanges) -> EditChanges:
        """Return the changes without any that would delete a class in which another window has put pictures."""
        if not (deleted := [key for key, name in changes.names.items() if name is ABSENT]):
            return changes
        after = self.changed(changes)
        used = {into for _, into in (*after.placed.items(), *after.merged.items())}
        stay = {key for key in deleted if key.startswith(NEW_CLASS) and key in used}
        return replace(changes, names={key: name for key, name in changes.names.items() if key not in stay})

    def changed(self, changes: EditChanges) -> "Edits":
        """Return the edits with the changes applied."""
        return Edits(**{name: getattr(self, name).updated(each) for name, each in vars(changes).items()})

    def changes_since(self, earlier: "Edits") -> EditChanges:
        """Return the changes that turn `earlier` into these edits."""
        return EditChanges(**{name: each.changes_since(getattr(earlier, name)) for name, each in vars(self).items()})

    def inverse(self, changes: EditChanges) -> EditChanges:
        """Return the changes that restore these edits after `changes`."""
        kinds = vars(changes).items()
        return EditChanges(**{name: {key: getattr(self, name).lookup(key) for key in each} for name, each in kinds})
