"""The translations in resources/languages.

python tools/catalogues.py          bring every .po file up to date with the source, and compile it
python tools/catalogues.py de       the same, after starting a .po file for that language
"""

import io
import re
import sys
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "resources" / "languages"

_SOURCES = {"nbgui/**/*.py": "python", "resources/*.html": "jinja2.ext:babel_extract"}
_FUNCTIONS = {"tr": (1,), "tr_count": (1, 2), "tr_in": ((1, "c"), 2), "translatable": (1,)}
_UNUSED_HEADERS = re.compile(
    rb'^"(Project-Id-Version|Report-Msgid-Bugs-To|POT?-\w+-Date|Last-Translator|Language-Team|Generated-By):.*\n', re.M
)
"""Babel fills these with placeholders, or with the time of each run."""


def extracted() -> Catalog:
    """Every text that the source asks to have translated."""
    template = Catalog()
    for pattern, method in _SOURCES.items():
        for path in sorted(ROOT.glob(pattern)):
            with path.open("rb") as file:
                for _, text, _, context in extract.extract(method, file, _FUNCTIONS):
                    template.add(text, locations=[(path.relative_to(ROOT).as_posix(), None)], context=context)
    return template


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file, locale=path.stem, abort_invalid=True)


def write(catalogue: Catalog, path: Path) -> None:
    for message in catalogue:
        message.flags.discard("python-format")  # Babel takes the % of a percentage for a placeholder.
    written = io.BytesIO()
    pofile.write_po(written, catalogue, width=120, ignore_obsolete=True, include_lineno=False)
    path.write_bytes(_UNUSED_HEADERS.sub(b"", written.getvalue()))


def update(path: Path, template: Catalog) -> None:
    """New texts come in untranslated, and those that the source has lost go."""
    if path.exists():
        catalogue = read(path)
    else:
        catalogue = Catalog(path.stem, project="nbgui", header_comment="# A translation of nbgui.", fuzzy=False)
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    write(catalogue, path)


def compile_all() -> None:
    for path in FOLDER.glob("*.po"):
        with path.with_suffix(".mo").open("wb") as file:
            mofile.write_mo(file, read(path))


if __name__ == "__main__":
    source = extracted()
    for each in {*FOLDER.glob("*.po"), *(FOLDER / f"{code}.po" for code in sys.argv[1:])}:
        update(each, source)
    compile_all()
