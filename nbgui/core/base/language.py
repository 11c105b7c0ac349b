"""Text in the reader's language, through gettext. It is English until the window chooses another.

Each text is a whole sentence or label with named fields, as in `tr("Could not save {path}.", path=path)`. What a
program reads never goes through here, and what is stored goes through `to_stored`.
"""

import gettext
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

_ENGLISH = gettext.NullTranslations()
_catalogue = _ENGLISH


class Text(str):
    """A text in the reader's language, which remembers the English that it was made from."""

    forms: tuple[str, ...] = ()
    """The English with its fields still empty: one form, or the singular and the plural."""
    fields: Mapping[str, Any] = {}


def tr(text: str, /, **fields: object) -> str:
    """Return the translation of `text`, with its fields filled in."""
    return _filled(_catalogue.gettext(text), (text,), fields)


def tr_count(singular: str, plural: str, count: int, /, **fields: object) -> str:
    """Return the translation in the plural form that `count` needs. The text may show the field `{count:,}`."""
    return _filled(_catalogue.ngettext(singular, plural, int(count)), (singular, plural), {"count": count, **fields})


def tr_in(context: str, text: str, /, **fields: object) -> str:
    """Return the translation of a short text that English uses in two senses; `context` says which."""
    return _filled(_catalogue.pgettext(context, text), (text,), fields)


def tr_list(items: list[str]) -> str:
    """Return the items joined by the language's own commas."""
    text = Text(tr_in("between the items of a list", ", ").join(items))
    text.forms, text.fields = ("{items}",), {"items": ", ".join(map(english, items))}
    return text


def translatable(text: str) -> str:
    """Mark a constant for the catalogue. It stays English until it is passed to `tr`, where it is shown."""
    return text


def english(text: str) -> str:
    """Return the English of a translated text. Any other text is returned as it is."""
    if not isinstance(text, Text) or not text.forms:
        return text
    fields = {name: english(value) for name, value in text.fields.items()}
    return _form(_ENGLISH, text.forms, fields).format(**fields)


def to_stored(text: str) -> dict[str, Any]:
    """Return the text as JSON that is all in English, and that `from_stored` can show in any language."""

    def plain(value: Any) -> object:
        return int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else str(value)

    forms, fields = (text.forms, text.fields) if isinstance(text, Text) else ((), {})
    return {
        "text": english(text),
        "forms": forms,
        "fields": {key: plain(english(each)) for key, each in fields.items()},
    }


def from_stored(stored: Mapping[str, Any]) -> str:
    """Return a text that `to_stored` made, in the current language.

    Only the catalogue's own sentences are filled in, so a stored file cannot supply a format of its own.
    """
    forms, fields = tuple(stored["forms"]), dict(stored["fields"])
    if forms and (form := _form(_catalogue, forms, fields)) not in forms:
        return _filled(form, forms, fields)
    return str(stored["text"])


def use_catalogue(catalogue: gettext.NullTranslations | None) -> None:
    """Set the language of every thread; None is English."""
    global _catalogue
    _catalogue = catalogue or _ENGLISH


def _form(catalogue: gettext.NullTranslations, forms: tuple[str, ...], fields: Mapping[str, Any]) -> str:
    if len(forms) == 1:
        return catalogue.gettext(forms[0])
    return catalogue.ngettext(forms[0], forms[1], int(fields["count"]))


def _filled(form: str, forms: tuple[str, ...], fields: Mapping[str, Any]) -> Text:
    text = Text(form.format(**fields))
    text.forms, text.fields = forms, fields
    return text
