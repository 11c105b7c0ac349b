"""What the text of a cell means: a missing value, a number, a date or a category."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.types import Floats

_MISSING = {"", "?", "-", "--", "---", "–", "—", ".", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "null", r"\n"}
_MISSING |= {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "missing"}
_NO_NUMBER = _MISSING | {"none", "nil", "unknown", "n/d", "nd", "inf", "-inf", "+inf", "infinity", "-infinity"}
_BLOCK = 4096
_LARGEST = 1e100  # Anything larger would overflow in a sum of squares.

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|Rs\.?)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(]?)"
    r"(?P<digits>\d(?:[\d.,' ]{0,40}\d)?\.?|[.,]\d+)(?P<power>[eE][-+]?\d+)?"
    r" ?(?P<after>[%‰$€£¥₹₩₽₺₪₫฿]|°[CF]?|[^\W\d_]{1,7}(?:/[^\W\d_]{1,3})?(?:(?<=m)[23])?)?(?P<close>[-)]?)"
)
_DIGITS = re.compile(r"(\d*|\d{1,3}(?P<group>[.,' ])(?:\d{2,3}(?P=group))*\d{3})(?:(?!(?P=group))[.,](\d*))?")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?")
_SIGNS = str.maketrans("−–’", "--'")

_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[-+]\d\d:?\d\d))?"
_DATE = re.compile(
    rf"{_TIME}|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|(?P<first>\d{1,2})[-/.](?P<second>\d{1,2})[-/.](?:\d{4}|\d\d)"
    rf"|{_DAY}\.?[- /]?{_MONTH},?[- /]?\d{{2,4}}|{_MONTH} {_DAY},? \d{{4}})(?:(?:t|,? ){_TIME})?",
    re.IGNORECASE,
)
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Spelling:
    """The format of a column's numbers or dates. A model keeps it, to read a new row as it read the old ones."""

    decimal: str = ""
    """The decimal mark; empty where nothing shows which it is."""
    unit: str = ""
    dates: bool = False
    day_first: bool | None = None


def tidy(cell: str) -> str:
    """Return the cell without stray spaces and the invisible marks that come with pasted text."""
    if cell.isprintable() and " " not in cell:
        return cell
    return " ".join(cell.replace("\ufeff", "").replace("\u200b", "").replace("\0", "").split())


def fold(text: str) -> str:
    """Return a key that is equal for texts that differ only in letter case, spacing or Unicode form."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def name_key(name: str) -> str:
    """Return a column name's key, which is equal for "Sepal length", "sepal_length" and "Sepal.Length"."""
    return re.sub(r"^#|[ _]|(?<!\d)[.-]|[.-](?!\d)", "", fold(name)) or name


def category_title(cell: str) -> str:
    """Return a category as it is shown: unchanged, except that a code written as 1.000e+00 becomes 1."""
    return f"{float(cell):.15g}" if re.fullmatch(r"-?\d(\.\d+)?e[-+]\d\d", cell) else cell


def category_key(cell: str) -> str:
    """Return a key that is equal for spellings of one category: "Rain", "rain " and "rain.", or "1" and "1.0"."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$|(?<=\w\w)\.$", r"\1", fold(category_title(cell)))


def missing_categories(keys: Collection[str]) -> set[str]:
    """Return the category keys that mean "no value". "-" beside "+", and "NA" among two-letter codes, do not."""
    missing = _MISSING.intersection(keys)
    others = [key for key in keys if key not in missing]
    if "+" in others:
        missing -= {"-", "--"}
    if len(others) > 1 and all(len(key) == 2 and key.isalpha() for key in others):
        missing.discard("na")
    return missing


def is_blank(cell: str) -> bool:
    """Return whether the cell would mean "no value" in a column of numbers."""
    return cell.casefold() in _NO_NUMBER


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Return whether the cell is a number or a date, in any format."""
    return is_date(cell) or not math.isnan(_parse_number(cell, "")[0])


def ambiguous_mark(cell: str) -> str:
    """Return the mark in a number such as 1,234, which may be a decimal mark or a thousands separator; else ""."""
    found = ("," in cell or "." in cell) and _NUMBER.fullmatch(cell)
    return found["digits"][-4] if found and not found["power"] and _AMBIGUOUS.fullmatch(found["digits"]) else ""


def find_spelling(cells: Sequence[str]) -> Spelling:
    """Return the decimal mark and the unit that most of the cells show."""
    joined = "\n".join(cells)
    if re.fullmatch(r"[-0-9\n]*", joined):
        return Spelling()
    if re.fullmatch(r"[-+0-9e.\n]*", joined) and re.search(r"^-?\d*\.(\d\d?|\d{4,})$|^-?0\.\d+$", joined, re.MULTILINE):
        return Spelling(".")
    marks, units = Counter[str](), Counter[str]()
    for cell in cells:
        found = _NUMBER.fullmatch(_plain(cell))
        parts = found and _DIGITS.fullmatch(found["digits"])
        if not found or not parts:
            continue
        units[_unit(found)] += 1
        if _AMBIGUOUS.fullmatch(found["digits"]) and not found["power"]:
            continue
        if parts[3] is not None:
            marks[found["digits"][parts.start(3) - 1]] += 1
        elif parts["group"] in (".", ","):
            marks["," if parts["group"] == "." else "."] += 1
    unit, count = units.most_common(1)[0] if units else ("", 0)
    return Spelling(marks.most_common(1)[0][0] if marks else "", unit if count > 1 or len(units) == 1 else "")


def read_numbers(cells: Sequence[str], spelling: Spelling) -> Floats:
    """Parse cells as numbers, with NaN for one that is no number or has another unit. Dates become days since 1970."""
    if spelling.dates:
        return map_cells(cells, lambda cell: _days(cell, spelling.day_first))
    numbers = np.empty(len(cells))
    for start in range(0, len(cells), _BLOCK):
        numbers[start : start + _BLOCK] = _read_block(cells[start : start + _BLOCK], spelling)
    return np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)


def _read_block(cells: Sequence[str], spelling: Spelling) -> Sequence[float] | Floats:
    """Parse a block of cells. One of only digits, signs and the decimal mark takes a path many times faster."""

    def number(cell: str) -> float:
        value, unit = _parse_number(cell, spelling.decimal)
        return value if unit in ("", spelling.unit) else math.nan

    mark, joined = spelling.decimal or ".", "\n".join(cells)
    if re.fullmatch(rf"[-+0-9eE\n{mark}]*", joined):
        with suppress(ValueError):
            return [float(cell or "nan") for cell in joined.replace(",", ".").split("\n")]
    return map_cells(cells, number)


def map_cells(cells: Collection[str], meaning: Callable[[str], float]) -> Floats:
    """Return `meaning` of every cell, computing it once for each distinct one."""
    known: dict[str, float] = {}
    values = (known[cell] if cell in known else known.setdefault(cell, meaning(cell)) for cell in cells)
    return np.fromiter(values, np.float64, len(cells))


def day_is_first(cells: Iterable[str]) -> bool | None:
    """Return whether dates such as 01/02/2024 begin with the day, or None where no cell shows it."""
    for cell in cells:
        found = _DATE.fullmatch(cell)
        if found and found["first"] and max(int(found["first"]), int(found["second"])) > 12:
            return int(found["first"]) > 12
    return None


def _plain(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_SIGNS)


def _unit(found: re.Match[str]) -> str:
    return (found["before"] or found["after"] or "").casefold()


def _parse_number(cell: str, decimal: str) -> tuple[float, str]:
    """Return the cell's number and its unit, or NaN and "" where it is no number."""
    if decimal != "," and _PLAIN.fullmatch(cell):
        return float(cell), ""
    found = _NUMBER.fullmatch(_plain(cell))
    parts = found and _DIGITS.fullmatch(found["digits"])
    if not found or not parts:
        return math.nan, ""
    signs = found["sign"] + found["inner"] + found["close"]
    if signs not in ("", "+", "-", "()"):
        return math.nan, ""
    digits = found["digits"]
    if _AMBIGUOUS.fullmatch(digits) and not found["power"] and digits[-4] != (decimal or "."):
        whole, fraction = digits, ""
    elif _AMBIGUOUS.fullmatch(digits):
        whole, fraction = digits[:-4], digits[-3:]
    else:
        whole, fraction = parts[1], parts[3] or ""
    value = float("0" + re.sub(r"\D", "", whole) + "." + fraction + (found["power"] or ""))
    return -value if signs in ("-", "()") else value, _unit(found)


def _days(cell: str, day_first: bool | None) -> float:
    from dateutil import parser

    found = _DATE.fullmatch(cell)
    if not found:
        return math.nan
    if found["first"] and day_first is None and int(found["first"]) != int(found["second"]):
        raise NbguiError(
            tr("The date {cell} may begin with the day or the month: write the dates as 2024-12-31.", cell=cell)
        )
    try:
        moment = parser.parse(cell, default=_EPOCH, dayfirst=bool(found["first"] and day_first), ignoretz=True)
    except (ValueError, OverflowError):
        return math.nan
    return (moment - _EPOCH) / timedelta(days=1)
