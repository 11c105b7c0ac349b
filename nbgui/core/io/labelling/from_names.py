"""Classes in the pictures' own names, as in cat.12.jpg."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nbgui.core.base.wording import legible
from nbgui.core.io.naming import Name

_TEACHABLE_MACHINE = re.compile(r"(.+)-!-\d+")
_PATTERNS = (
    re.compile(r"(.*?[^\s._(-])[\s._(-]+\d+\)?"),  # cat.12, great_dane_3, 7_012, Cat (2)
    re.compile(r"(\D*[^\W\d_])\d+"),  # cloudy12
    re.compile(r"\d+[\s._-]+(\D+)"),  # 0012_cat
)
_NO_CLASS = re.compile(
    r"(img|image|im|pic|pict|picture|photo|foto|bild|scan|frame|file|untitled|unnamed|download|copy|pasted|capture"
    r"|screen ?shot|snapshot|signal|whatsapp|camera|mvimg|pano|burst|vid|pxl|dji|gopr|imgp|cimg|imag|sam|mg|win|wp"
    r"|dsc[a-z]?)s?([^a-z].*)?|.*\d{4}.*",
    re.IGNORECASE,
)
"""What cameras and programs call their files, and anything with a date or a long number in it."""
_MOST = 0.9


def labels_from_names(paths: Sequence[Path], *, insist: bool = False) -> list[str | None]:
    """Each file's class, or None. Unless `insist`, nearly all must have one, and most of those share it with others."""
    stems = [legible(path.stem) for path in paths]
    marked = [found[1] if (found := _TEACHABLE_MACHINE.fullmatch(stem)) else None for stem in stems]
    if any(marked):
        return marked
    readings = ([_label(pattern, stem, insist) for stem in stems] for pattern in _PATTERNS)
    labels = max(readings, key=_shared)
    counts = Counter(filter(None, labels))
    convincing = len(counts) > 1 and _shared(labels) >= _MOST * len(labels) and len(labels) >= 3 * len(counts)
    return labels if insist or convincing else [None] * len(paths)


def _label(pattern: re.Pattern[str], stem: str, insist: bool) -> str | None:
    found = pattern.fullmatch(stem)
    if not found or insist:
        return found[1] if found else None
    label = found[1].strip("_ ")
    return None if _NO_CLASS.fullmatch(label) or (Name.of(label).split and not Name.of(label).subject) else label


def _shared(labels: list[str | None]) -> int:
    """How many files have a class that another has too."""
    return sum(count for count in Counter(filter(None, labels)).values() if count > 1)
