"""Fonts for text that Pillow draws. Its own has Latin letters only, and it never falls back to another."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

    Font = FreeTypeFont | ImageFont

# File names that Pillow looks for among the system's fonts, each with the number of the face in its collection.
_SYSTEM_FONTS = (
    *(("DejaVuSans.ttf", 0), ("NotoSansCJK-Regular.ttc", 2), ("NotoSansCJK-VF.ttc", 2), ("wqy-microhei.ttc", 0)),
    *(("wqy-zenhei.ttc", 0), ("DroidSansFallbackFull.ttf", 0)),  # Linux
    *(("segoeui.ttf", 0), ("msyh.ttc", 0), ("simsun.ttc", 0), ("malgun.ttf", 0)),  # Windows
    *(("Hiragino Sans GB.ttc", 0), ("Arial Unicode.ttf", 0)),  # macOS
)
_NO_CHARACTER = "\U0010fffe"


def font_for(text: str, size: int) -> tuple["Font", bool]:
    """The first installed font that has the most of the text's characters, and whether it has them all."""
    tried = []
    for font in _fonts(size):
        box = _shape(font, _NO_CHARACTER)
        lacking = sum(_shape(font, character) == box for character in set(text) - {" "})
        if not lacking:
            return font, True
        tried.append((lacking, font))
    return min(tried, key=lambda pair: pair[0])[1], False


def _fonts(size: int) -> Iterator["Font"]:
    from PIL import ImageFont

    yield ImageFont.load_default(size)
    yield from filter(None, (_system_font(name, face, size) for name, face in _SYSTEM_FONTS))


@cache
def _system_font(name: str, face: int, size: int) -> "Font | None":
    from PIL import ImageFont

    try:
        return ImageFont.truetype(name, size, face)
    except OSError:
        return None


def _shape(font: "Font", character: str) -> tuple[bytes, float]:
    return bytes(font.getmask(character)), font.getlength(character)
