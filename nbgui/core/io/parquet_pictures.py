"""Unpacking Parquet files that hold pictures' bytes, as Hugging Face's do, into a folder with a table of labels."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.arrays.variables import guarded_reader
from nbgui.core.io.picture_types import suffix_by_content
from nbgui.core.io.spreadsheet import write_rows
from nbgui.core.io.tables.grid import cell_text
from nbgui.core.io.tables.parquet import plain_columns, values_of

_SHARD = re.compile(r"(.*?)(train|test|validation|valid|val)(-\d{5}-of-\d{5}.*)\.parquet", re.IGNORECASE)
_ROWS_AT_A_TIME = 64


def holds_pictures(path: Path) -> bool:
    """Return whether a file is Parquet with a column of pictures. The reader of tables reports any trouble with it."""
    if path.suffix.lower() == ".parquet":
        with suppress(Exception), _opened(path) as source:
            return _picture_column(source) is not None
    return False


def shards_of(path: Path) -> list[Path]:
    """Return the files that make one data set with this one, such as train-00000-of-00002.parquet; training first."""
    if not (own := _SHARD.fullmatch(path.name)):
        return [path]
    found = ((each, _SHARD.fullmatch(each.name)) for each in path.parent.iterdir())
    shards = [(named[2].lower() != "train", each) for each, named in found if named and named[1] == own[1]]
    return [each for _, each in sorted(shards)]


def fingerprint(path: Path) -> list[object]:
    """Return what tells the shards' content from any other: the size and the statistics of each part."""
    found: list[object] = []
    for shard in shards_of(path):
        with guarded_reader(shard.name, SILENT), _opened(shard) as source:
            found.append((shard.name, source.metadata.to_dict()))
    return found


def unpack_pictures(path: Path, folder: Path, progress: Progress) -> None:
    """Write the shards' pictures under `folder`, by split, each split with a `labels.csv` of the other columns."""
    tables: dict[Path, list[list[str]]] = {}
    shards = shards_of(path)
    for shard in shards:
        named = _SHARD.fullmatch(shard.name)
        target = folder / (named[2].lower() if named and len(shards) > 1 else "")
        target.mkdir(exist_ok=True)
        rows = _rows(shard, progress)
        table = tables.setdefault(target, [["file", *next(rows)[1]]])
        for content, cells in rows:
            name = f"{len(table) - 1:06}{suffix_by_content(content)}"
            (target / name).write_bytes(content)
            table.append([name, *cells])
    for target, table in tables.items():
        write_rows(target / "labels.csv", table)


def _opened(path: Path) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(path, page_checksum_verification=True)


def _picture_column(source: Any) -> str | None:
    """Return the first column of bytes, or of structs with `bytes`, whose first value is a picture."""
    for field in source.schema_arrow:
        if re.match(r"(large_)?binary|struct<.*bytes: (large_)?binary", str(field.type)):
            first = next(source.iter_batches(_ROWS_AT_A_TIME, columns=[field.name], use_threads=False), None)
            if first and any(suffix_by_content(_bytes(each)) != ".bin" for each in first.column(0).to_pylist()):
                return str(field.name)
    return None


def _bytes(value: Any) -> bytes:
    return (value["bytes"] if isinstance(value, dict) else value) or b""


def _rows(path: Path, progress: Progress) -> Iterator[tuple[bytes, list[str]]]:
    """Yield the names of the columns of numbers and text, and then each picture with its cells in them."""
    with guarded_reader(path.name, progress) as reader, _opened(path) as source:
        pictures, names, total = _picture_column(source), plain_columns(source)[0], source.metadata.num_rows
        features = json.loads((source.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        classes = {
            name: each.get("names")
            for name, each in features.get("info", {}).get("features", {}).items()
            if isinstance(each, dict)
        }
        yield b"", names
        for number, batch in enumerate(
            source.iter_batches(_ROWS_AT_A_TIME, columns=[pictures, *names], use_threads=False)
        ):
            progress.step(tr("Unpacking {name}", name=path.name), number * _ROWS_AT_A_TIME, total)
            reader.reserve(batch.nbytes)
            for picture, *values in zip(*map(values_of, batch.columns), strict=True):
                yield (
                    _bytes(picture),
                    [_cell(value, classes.get(name)) for name, value in zip(names, values, strict=True)],
                )


def _cell(value: Any, classes: list[str] | None) -> str:
    """Return a value as text. In a column with named classes it is a class's number, and −1 means no label."""
    if classes and isinstance(value, int):
        return cell_text(classes[value]) if value >= 0 else ""
    return cell_text(value)
