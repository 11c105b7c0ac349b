"""The user's changes to a data set, kept apart from the files that they describe."""

import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

NEW_CLASS = "new:"


@dataclass(frozen=True)
class Edits:
    """Classes go by key: the name that the data gives them, or a made-up one for a class that the user added."""

    names: Mapping[str, str] = field(default_factory=dict)
    """Class key → the user's name for it."""
    merged: Mapping[str, str | None] = field(default_factory=dict)
    """Class key → the class that it became part of, or None where it was removed."""
    placed: Mapping[str, str | None] = field(default_factory=dict)
    """Sample key → the class that it trains, or None where it was removed."""
    added: tuple[str, ...] = ()
    """The paths of pictures from outside the data set. Each is also its picture's sample key."""
    kept: tuple[str, ...] = ()
    """Samples whose label the user has checked and found right."""

    def with_class(self, name: str) -> tuple["Edits", str]:
        """With a new, empty class, and that class's key."""
        key = f"{NEW_CLASS}{uuid.uuid4().hex}"
        return self.renamed(key, name), key

    def renamed(self, key: str, name: str) -> "Edits":
        return replace(self, names={**self.names, key: name})

    def merging(self, keys: Iterable[str], into: str | None) -> "Edits":
        gone = set(keys) - {into}
        earlier = {key: into if target in gone else target for key, target in self.merged.items()}
        return replace(self, merged=earlier | dict.fromkeys(sorted(gone), into))

    def without_class_edits(self, keys: Collection[str]) -> "Edits":
        """Without what was done to classes of those keys, for when the same words come to mean other classes."""
        names = {key: name for key, name in self.names.items() if key not in keys}
        merged = {key: into for key, into in self.merged.items() if key not in keys and into not in keys}
        return replace(self, names=names, merged=merged)

    def placing(self, samples: Iterable[str], into: str | None) -> "Edits":
        return self.relabelling(dict.fromkeys(samples, into))

    def relabelling(self, targets: Mapping[str, str | None]) -> "Edits":
        return replace(self, placed={**self.placed, **targets})

    def adding(self, paths: Sequence[str]) -> "Edits":
        return replace(self, added=tuple(dict.fromkeys((*self.added, *paths))))

    def keeping(self, samples: Sequence[str]) -> "Edits":
        return replace(self, kept=tuple(dict.fromkeys((*self.kept, *samples))))

    def changes_training(self, other: "Edits") -> bool:
        """Whether a model trained under one differs, in more than its names, from one trained under the other."""
        return (self.merged, self.placed) != (other.merged, other.placed)
