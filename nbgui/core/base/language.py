"""Text in the reader's language, through gettext. It is English until the window chooses another.

Each text is a whole sentence or label with named fields, as in `tr("Could not save {path}.", path=path)`. Nothing that
is stored, or that a program reads, goes through here.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ENGLISH = gettext.NullTranslations()
_catalogue = _ENGLISH
_override: ContextVar[gettext.NullTranslations | None] = ContextVar("catalogue", default=None)


def tr(text: str, /, **fields: object) -> str:
    """The translation of `text`, with its fields filled in."""
    return _current().gettext(text).format(**fields)


def tr_count(singular: str, plural: str, count: int, /, **fields: object) -> str:
    """As `tr`, in the plural form that `count` needs. The text may show it as the field `{count:,}`."""
    return _current().ngettext(singular, plural, int(count)).format(count=count, **fields)


def tr_in(context: str, text: str, /, **fields: object) -> str:
    """As `tr`, for a short text that English uses in two senses; `context` says which."""
    return _current().pgettext(context, text).format(**fields)


def translatable(text: str) -> str:
    """Mark a constant for the catalogue. It stays English until it is passed to `tr`, where it is shown."""
    return text


def use_catalogue(catalogue: gettext.NullTranslations | None) -> None:
    """Set the language of every thread; None is English."""
    global _catalogue
    _catalogue = catalogue or _ENGLISH


@contextmanager
def in_english() -> Iterator[None]:
    """For text that this thread is about to store."""
    token = _override.set(_ENGLISH)
    try:
        yield
    finally:
        _override.reset(token)


def _current() -> gettext.NullTranslations:
    return _override.get() or _catalogue
