"""The reader of Weka's ARFF files, dense or sparse. SciPy's lacks sparse rows, text and non-ASCII categories."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.data.cells import tidy
from nbgui.core.io.tables.grid import Grid, TableFile

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")


class _Attribute(NamedTuple):
    name: str
    first_category: str | None


def read_arff(file: TableFile) -> Grid:
    with file.lines() as lines:
        statements = ((number, tokens) for number, line in enumerate(lines, 1) if (tokens := _tokens(line)))
        attributes = _attributes(statements, file.name)
        grid = file.collect((number, _row(tokens, attributes, number, file.name)) for number, tokens in statements)
    categories = frozenset(each.name for each in attributes if each.first_category is not None)
    header = tuple(each.name for each in attributes)
    return replace(grid, header=header, categories=categories, decimal=".", missing=frozenset({"?", ""}))


def _tokens(line: str) -> list[str]:
    """Split a line into words, quoted texts and braces, dropping any comment."""
    return [token for token in _TOKEN.findall(line.lstrip("\ufeff")) if token[0] != "%"]


def _unquoted(token: str) -> str:
    quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "'\""
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "nrt" else found[1], token[1:-1]) if quoted else token


def _attributes(statements: Iterator[tuple[int, list[str]]], name: str) -> list[_Attribute]:
    """Consume the statements up to @data, and return the columns that they declare."""
    attributes: list[_Attribute] = []
    for _, (keyword, *rest) in statements:
        if keyword.lower() == "@data" and attributes:
            return attributes
        if keyword.lower() == "@attribute" and len(rest) > 1:
            first = _unquoted(rest[2]) if rest[1] == "{" and len(rest) > 2 else None
            attributes.append(_Attribute(tidy(_unquoted(rest[0])), first))
    raise NbguiError(tr("{name} is damaged or is not an ARFF file: it lacks @attribute or @data.", name=name))


def _row(tokens: list[str], attributes: list[_Attribute], line: int, name: str) -> list[str]:
    """Return a row's cells. A sparse row lists pairs of index and value, and omits zeros and first categories."""
    if tokens[0] == "{" and "}" in tokens:
        pairs = tokens[1 : tokens.index("}")]
        given = dict(zip(pairs[::2], map(_unquoted, pairs[1::2]), strict=False))
        row = [given.pop(str(index), each.first_category or "0") for index, each in enumerate(attributes)]
        if not given and len(pairs) % 2 == 0:
            return row
    elif len(tokens) == len(attributes) or tokens[len(attributes) : len(attributes) + 1] == ["{"]:  # A row's weight.
        return [_unquoted(token) for token in tokens[: len(attributes)]]
    raise NbguiError(
        tr("Line {line} of {name} does not fit its {count} attributes.", line=line, name=name, count=len(attributes))
    )
