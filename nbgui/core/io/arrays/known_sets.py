"""Well-known data sets whose files mean something that they do not say."""

import re
from collections.abc import Sequence

from nbgui.core.base.errors import Note, Remedy
from nbgui.core.base.language import tr


def transposed_note(file: str) -> Note | None:
    """A note if files of that name hold their pictures with rows and columns exchanged."""
    if not re.search(r"(?<![a-z])emnist", file, re.IGNORECASE):
        return None
    return Note(tr("EMNIST stores its pictures on their sides, so they were turned upright."), Remedy("turn", ("0",)))


def label_names(file: str, values: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The names of any labels that do not mean what they say in a file of that name, and a note on them."""
    is_svhn = re.search(r"^(train|test|extra)_32x32\b|svhn", file, re.IGNORECASE)
    if not (is_svhn and "10" in values and set(values) <= set(map(str, range(1, 11)))):
        return {}, ()
    return {"10": "0"}, (Note(tr("SVHN labels the digit 0 as 10, so that class is called 0."), Remedy("class_names")),)
