"""Finding the picture that a table's cell names."""

import re
from collections.abc import Sequence
from pathlib import Path

from nbgui.core.base.wording import legible
from nbgui.core.data.cells import fold
from nbgui.core.io.naming import Name
from nbgui.core.io.picture_types import PICTURE_SUFFIXES


class PictureIndex:
    """A cell may hold a path, from any system, or a name. Its suffix, letter case and leading zeros may differ."""

    def __init__(self, paths: Sequence[Path], splits: Sequence[str | None]) -> None:
        self._paths, self._splits, self._present = paths, splits, set(splits)
        self._rows: dict[tuple[str, ...], list[int]] = {}
        for row, path in enumerate(paths):
            key = _key(legible(path.name))
            self._rows.setdefault((key,), []).append(row)
            self._rows.setdefault((fold(legible(path.parent.name)), key), []).append(row)

    def __len__(self) -> int:
        return len(self._paths)

    def __contains__(self, cell: str) -> bool:
        return bool(cell) and (_key(_parts(cell)[-1]),) in self._rows

    def find(self, cell: str, beside: Path, split: str | None) -> int | None:
        """The one picture that fits best, for a table in the folder `beside` whose row is of that split."""
        *folders, name = _parts(cell)
        key = _key(name)
        rows = self._rows.get((fold(folders[-1]) if folders else fold(beside.name), key)) or self._rows.get((key,), [])
        if split and split in self._present:
            rows = [row for row in rows if self._splits[row] in (split, None)] or rows * bool(folders)
        if len(rows) < 2:
            return rows[0] if rows else None
        named = next((found for folder in reversed(folders) if (found := Name.of(folder).split)), None)

        def fit(row: int) -> tuple[bool, ...]:
            path = self._paths[row]
            within = path.is_relative_to(beside.joinpath(*folders))
            same_split = (self._splits[row] or "train") == (named or split or "train")
            return within, same_split, name == path.name, name == path.stem, path.parent == beside

        best, second = sorted(rows, key=fit, reverse=True)[:2]
        return best if fit(best) > fit(second) else None


def _parts(cell: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", cell) if part != "."] or [""]


def _key(name: str) -> str:
    stem, dot, suffix = fold(name).rpartition(".")
    key = stem if dot + suffix in PICTURE_SUFFIXES else stem + dot + suffix
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", key)
