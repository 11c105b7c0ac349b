"""Finding the picture that a table's cell names."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, takewhile
from operator import eq
from pathlib import Path

from nbgui.core.base.wording import legible
from nbgui.core.data.cells import fold
from nbgui.core.io.naming import Name
from nbgui.core.io.picture_types import PICTURE_SUFFIXES
from nbgui.core.io.tool_tables import without_upload_prefix

_WORD = r"\d+|[^\W\d_]+"


class PictureIndex:
    """A lookup of picture files by what a table's cell calls them: a path, from any system, or a name.

    An exact name comes first. The suffix, spaces, Unicode form, letter case and leading zeros may differ where that
    leaves only one picture.
    """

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
        return self._has(cell) or self._has(without_upload_prefix(cell))

    def _has(self, cell: str) -> bool:
        return bool(cell) and (_key(_parts(cell)[-1]),) in self._rows

    def name(self, row: int) -> str:
        return legible(self._paths[row].name)

    def folder_named_in(self, table: Path) -> Path:
        """Return the folder of pictures that a table is named for, as in "Labels of Batch 1.csv", or else its own."""
        words = f" {' '.join(re.findall(_WORD, fold(table.stem)))} "
        names = {folder: " ".join(re.findall(_WORD, fold(folder.name))) for folder in self._folders}
        named = [folder for folder, name in names.items() if f" {name} " in words and not Name.of(folder.name).split]
        return max(named, key=lambda folder: len(names[folder]), default=table.parent)

    @cached_property
    def _folders(self) -> list[Path]:
        return list(dict.fromkeys(path.parent for path in self._paths))

    def find_all(self, cells: Sequence[str], beside: Path, splits: Sequence[str | None]) -> list[int | None]:
        """Return each cell's picture, or None. A picture that one cell names exactly is found for no similar name."""
        cells = [cell if self._has(cell) else without_upload_prefix(cell) for cell in cells]
        rows = [self._find(cell, beside, split) for cell, split in zip(cells, splits, strict=True)]
        exact = [row is not None and self._is_called(row, cell) for row, cell in zip(rows, cells, strict=True)]
        taken = set(compress(rows, exact))
        return [row if is_exact or row not in taken else None for row, is_exact in zip(rows, exact, strict=True)]

    def _find(self, cell: str, beside: Path, split: str | None) -> int | None:
        """Return the one picture that fits best, or None, for a row of that split in a table in the folder `beside`."""
        *folders, name = _parts(cell)
        *bare_folders, bare_name = _parts(cell.strip())  # The spaces round a cell may only be padding.
        key = _key(name)
        anywhere = self._rows.get((key,), [])
        rows = self._rows.get((fold(folders[-1]) if folders else fold(beside.name), key), [])
        if rows and not folders and not any(self._is_called(row, name) for row in rows):
            # An exact name in a subfolder comes before a similar one beside the table.
            below = (row for row in anywhere if self._paths[row].is_relative_to(beside) and not self._splits[row])
            rows = [row for row in below if self._is_called(row, name)] or rows
        rows = rows or anywhere
        if split and split in self._present:
            rows = [row for row in rows if self._splits[row] in (split, None)] or rows * bool(folders)
        if len(rows) < 2:
            return rows[0] if rows else None
        named = next((found for folder in reversed(bare_folders) if (found := Name.of(folder).split)), None)

        def fit(row: int) -> tuple[int, ...]:
            path = self._paths[row]
            within = (path.is_relative_to(beside.joinpath(*each)) for each in (folders, bare_folders))
            same_split = (self._splits[row] or "train") == (named or split or "train")
            whole, stem = legible(path.name), legible(path.stem)
            spelling = name == whole, name == stem, bare_name == whole.strip(), bare_name == stem.strip()
            shared = takewhile(bool, map(eq, map(fold, reversed(folders)), map(fold, reversed(path.parts[:-1]))))
            return *within, sum(shared), same_split, *spelling, path.parent == beside

        best, second = sorted(rows, key=fit, reverse=True)[:2]
        return best if fit(best) > fit(second) else None

    def _is_called(self, row: int, cell: str) -> bool:
        """Return whether the cell ends in exactly the picture's name, with or without its suffix."""
        return _parts(cell)[-1] in (legible(self._paths[row].name), legible(self._paths[row].stem))


def _parts(cell: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", cell) if part != "."] or [""]


def _key(name: str) -> str:
    stem, dot, suffix = fold(name).rpartition(".")
    key = stem if dot + suffix in PICTURE_SUFFIXES else stem + dot + suffix
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", key)
