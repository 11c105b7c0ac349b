"""The user's changes to a data set, kept apart from the files that they describe."""

import uuid
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, UNLABELLED
from nbgui.core.project.persistent_map import ABSENT, PersistentMap

NEW_CLASS = "new:"
UNLABELLED_PLACE = "unlabelled:"
NO_CLASS: dict[str | None, int] = {UNLABELLED_PLACE: UNLABELLED, "none:": NONE_OF_THESE, None: REMOVED}
"""The places other than a class in which a picture can be put, and the label of each."""

Changes = dict[str, dict[str, Any]]
"""The name of a field → key → its new value, or `ABSENT`."""


@dataclass(frozen=True)
class Edits:
    """Classes go by key: the name that the data gives them, or a made-up one for a class that the user added."""

    names: PersistentMap[str] = field(default_factory=PersistentMap)
    """Class key → the user's name for it."""
    merged: PersistentMap[str | None] = field(default_factory=PersistentMap)
    """Class key → the class that it became part of, or None where it was removed."""
    placed: PersistentMap[str | None] = field(default_factory=PersistentMap)
    """Sample key → its class, or one of `NO_CLASS`."""
    kept: PersistentMap[bool] = field(default_factory=PersistentMap)
    """Samples whose label the user has checked and found right."""
    advised: PersistentMap[str] = field(default_factory=PersistentMap)
    """Sample key → the class that it had before it was first moved or removed on a model's advice."""
    guessed: PersistentMap[bool] = field(default_factory=PersistentMap)
    """Samples that were added after seeing a model's answer for them."""
    groups: PersistentMap[str] = field(default_factory=PersistentMap)
    """Sample key → the name of the recording that it is a frame of."""
    drawn_before: PersistentMap[int] = field(default_factory=PersistentMap)
    """Sample key → how many pictures had ever been drawn for the spot check when it got its label."""

    def has_label(self, key: str) -> bool:
        """Return whether the user has given that sample a class, or "none of these"."""
        return self.placed.get(key) not in (None, UNLABELLED_PLACE)

    def with_class(self, name: str) -> tuple["Edits", str]:
        """With a new, empty class, and that class's key."""
        key = f"{NEW_CLASS}{uuid.uuid4().hex}"
        return self.renamed(key, name), key

    def renamed(self, key: str, name: str) -> "Edits":
        return self.changed({"names": {key: name}})

    def merging(self, keys: Iterable[str], into: str | None) -> "Edits":
        gone = set(keys) - {into}
        earlier = [key for key, target in self.merged.items() if target in gone]
        return self.changed({"merged": dict.fromkeys([*earlier, *sorted(gone)], into)})

    def without_class_edits(self, keys: Collection[str]) -> "Edits":
        """Without what was done to classes of those keys, for when the same words come to mean other classes."""
        merged = [key for key, into in self.merged.items() if key in keys or into in keys]
        return self.changed({"names": dict.fromkeys(keys, ABSENT), "merged": dict.fromkeys(merged, ABSENT)})

    def following(self, successors: Mapping[str, str]) -> "Edits":
        """With the edits of some classes passed on to others, for when class folders have been renamed."""
        changes: Changes = {}
        for name in ("names", "merged", "placed", "advised"):
            entries, changes[name] = getattr(self, name), {}
            if name != "names":
                changes[name] = {key: successors[target] for key, target in entries.items() if target in successors}
            for old in successors.keys() & entries.keys() if name in ("names", "merged") else ():
                changes[name] |= {successors[old]: changes[name].get(old, entries[old]), old: ABSENT}
        return self.changed(changes)

    def placing(self, samples: Iterable[str], into: str | None) -> "Edits":
        return self.changed({"placed": dict.fromkeys(samples, into)})

    def advising(self, classes_before: Mapping[str, str]) -> "Edits":
        """With those samples marked as edited on a model's advice. The class before the first such edit stays."""
        return self.changed({"advised": {key: old for key, old in classes_before.items() if key not in self.advised}})

    def keeping_used_classes(self, changes: Changes) -> Changes:
        """The changes, less any that would unmake a class that another window has put pictures in."""
        if not (unmade := [key for key, name in changes.get("names", {}).items() if name is ABSENT]):
            return changes
        after = self.changed(changes)
        used = {into for _, into in (*after.placed.items(), *after.merged.items())}
        stay = {key for key in unmade if key.startswith(NEW_CLASS) and key in used}
        return changes | {"names": {key: name for key, name in changes["names"].items() if key not in stay}}

    def changed(self, changes: Changes) -> "Edits":
        return replace(self, **{name: getattr(self, name).updated(each) for name, each in changes.items()})

    def changes_since(self, earlier: "Edits") -> Changes:
        """What `earlier.changed` needs to give this."""
        names = (each.name for each in fields(self))
        changes = {name: getattr(self, name).changes_since(getattr(earlier, name)) for name in names}
        return {name: each for name, each in changes.items() if each}
