"""Names for sorted folders and files that every file system takes."""

import os
import re
from collections.abc import Sequence
from itertools import count

from nbgui.core.io.companions import compared

UNSURE = "Unsure"
NONE_OF_THESE = "None of these"
"""The folder for pictures that are in no class."""
LONGEST_NAME = 255

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|\Z)", re.IGNORECASE)
_LONGEST_FOLDER = 60
_NUMBER = re.compile(r"( \(\d+\))+$")


def folder_names(classes: Sequence[str]) -> list[str]:
    """Return a folder name for each class, and then `NONE_OF_THESE`. They differ even where letter case is ignored."""
    taken, folders = {compared(UNSURE), compared(NONE_OF_THESE)}, []
    for name in classes:
        choices = (numbered(portable(name[:_LONGEST_FOLDER]), number) for number in count(1))
        folders.append(next(choice for choice in choices if compared(choice) not in taken))
        taken.add(compared(folders[-1]))
    return [*folders, NONE_OF_THESE]


def portable(name: str) -> str:
    """Return the name in a form that every file system takes, and that no system hides."""
    plain = _FORBIDDEN.sub("_", name).strip(" .") or "_"
    return f"_{plain}" if _WINDOWS_DEVICE.match(plain) else plain


def numbered(stem: str, number: int, tails: Sequence[str] = ("",)) -> str:
    """Return the stem with a number from 2 on, shortened until it makes a legal name with each of the tails."""
    mark = f" ({number})" * (number > 1)
    room = LONGEST_NAME - max(len(os.fsencode(mark + tail)) for tail in tails)
    while stem[1:] and len(os.fsencode(stem)) > room:
        stem = stem[:-1]
    return stem + mark


def unnumbered(stem: str) -> str:
    """Return a text that is the same for a stem and for whatever `numbered` makes of it."""
    return compared(_NUMBER.sub("", stem)[:50])


def tail_of(name: str, stem: str) -> str:
    """Return what follows a picture's stem in the name of one of its files, such as ".JPG.xmp"."""
    ends = (end for end in (len(stem), *range(len(name))) if compared(name[:end]) == compared(stem))
    return name[next(ends, name.rfind(".")) :]
