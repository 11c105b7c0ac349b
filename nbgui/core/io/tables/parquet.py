"""The reader of Parquet files, which needs the `parquet` extra."""

import re
from dataclasses import replace
from typing import Any

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.installation import extra_needed
from nbgui.core.base.language import tr
from nbgui.core.base.wording import listed
from nbgui.core.data.cells import tidy
from nbgui.core.io.arrays.variables import guarded_reader
from nbgui.core.io.tables.grid import Grid, TableFile, cell_text, check_cells

_BATCH_CELLS = 50_000


def read_parquet(file: TableFile) -> Grid:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        text = tr(
            "{name} is a Parquet file, which needs {extra}", name=file.name, extra=extra_needed("parquet", "pyarrow")
        )
        raise NbguiError(text) from error

    with guarded_reader(file.name, file.progress) as reader:
        source = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(file.content), page_checksum_verification=True)
        groups = [source.metadata.row_group(index) for index in range(source.metadata.num_row_groups)]
        reader.check_size(sum(group.total_byte_size for group in groups))
        check_cells(sum(group.column(index).num_values for group in groups for index in range(group.num_columns)))
        names, opaque = plain_columns(source)
        batches = source.iter_batches(1 + _BATCH_CELLS // max(1, len(names)), columns=names, use_threads=False)
        rows = (row for batch in batches for row in zip(*map(values_of, batch.columns), strict=True))
        grid = file.collect(enumerate((map(cell_text, row) for row in rows), 1))
    note = tr("Left out, holding neither numbers nor text: {columns}.", columns=listed(opaque))
    return replace(grid, header=tuple(map(tidy, names)), decimal=".", notes=(note,) if opaque else ())


def plain_columns(source: Any) -> tuple[list[str], list[str]]:
    """Return the names of a file's columns of numbers and text, and those of its others."""
    fields = [field for field in source.schema_arrow if not field.name.startswith("__index_level_")]
    opaque = [field.name for field in fields if re.search("binary|struct|map<", str(field.type))]
    return [field.name for field in fields if field.name not in opaque], opaque


def values_of(column: Any) -> list[Any]:
    """Return an Arrow array's values. Python's times have no nanoseconds, so those are dropped."""
    import pyarrow

    kind = column.type
    if getattr(kind, "unit", None) != "ns":
        return column.to_pylist()
    if pyarrow.types.is_timestamp(kind):
        return column.cast(pyarrow.timestamp("us", kind.tz), safe=False).to_pylist()
    coarser = pyarrow.duration if pyarrow.types.is_duration(kind) else pyarrow.time64
    return column.cast(coarser("us"), safe=False).to_pylist()
