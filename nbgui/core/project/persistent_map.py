"""An immutable mapping that is cheap to change, and cheap to compare with an earlier state of itself."""

from collections.abc import ItemsView, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")
_RECENT_CHANGES = 256

ABSENT: Any = object()
"""The sentinel for a key that is not there. As the value of a change, it removes the key."""


class PersistentMap(Mapping[str, _Value], Generic[_Value]):
    """An immutable mapping: one large dictionary, which successive states share, and a small one of recent changes."""

    def __init__(self, entries: Mapping[str, _Value] | None = None) -> None:
        self._shared: dict[str, _Value] = dict(entries or {})
        self._recent: dict[str, _Value] = {}

    def __getitem__(self, key: str) -> _Value:
        if key not in self._recent:
            return self._shared[key]
        if (value := self._recent[key]) is ABSENT:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.lookup(key) is not ABSENT

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole)

    def __len__(self) -> int:
        return len(self._whole)

    def __repr__(self) -> str:
        return f"PersistentMap({self._whole!r})"

    def items(self) -> ItemsView[str, _Value]:
        return self._whole.items()

    def get(self, key: str, default: Any = None) -> Any:
        """Return the value or `default`, without the cost of the exception that `Mapping.get` catches."""
        return default if (value := self.lookup(key)) is ABSENT else value

    def first_keys(self) -> Iterator[str]:
        """Yield the keys in order, without the cost of merging all of them first."""
        return (key for key in chain(self._shared, self._recent) if key in self)

    def lookup(self, key: str) -> _Value:
        """Return the value, or `ABSENT`."""
        return self._recent[key] if key in self._recent else self._shared.get(key, ABSENT)

    def updated(self, changes: Mapping[str, _Value]) -> "PersistentMap[_Value]":
        """Return a map with those changes applied. The value `ABSENT` removes a key."""
        if not changes:
            return self
        after: PersistentMap[_Value] = PersistentMap()
        after._shared, after._recent = self._shared, {**self._recent, **changes}
        return after if len(after._recent) <= _RECENT_CHANGES else PersistentMap(after._whole)

    def changes_since(self, earlier: "PersistentMap[_Value]") -> dict[str, _Value]:
        """Return the changes that `earlier.updated` needs to give this map."""
        if self._shared is earlier._shared:
            keys = {**earlier._recent, **self._recent}
            return {key: self.lookup(key) for key in keys if self.lookup(key) != earlier.lookup(key)}
        before, after = earlier._whole, self._whole
        changes = {key: value for key, value in after.items() if before.get(key, ABSENT) != value}
        return changes | dict.fromkeys(before.keys() - after.keys(), ABSENT)

    @cached_property
    def _whole(self) -> dict[str, _Value]:
        if not self._recent:
            return self._shared
        whole = {**self._shared, **self._recent}
        for key, value in self._recent.items():
            if value is ABSENT:
                del whole[key]
        return whole
