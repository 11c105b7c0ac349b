"""Drawing one prediction's evidence as a PNG file, with fonts that can show the class names."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from nbgui.core.base import wording
from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.colours import Colour, class_colour, evidence_colours
from nbgui.core.explain.evidence import WaterfallStep
from nbgui.core.explain.explanation import Explanation

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw
    from PIL.ImageFont import FreeTypeFont, ImageFont

    Font = FreeTypeFont | ImageFont

_SIDE = 448
_MARGIN = 16
_LINE = 26
_MAX_STEPS = 40
_TEXT_SIZE = 16
_TEXT_WIDTH = 310

_Write = Callable[[float, float, str], None]
# File names that Pillow looks for among the system's fonts, each with the number of the face in its collection.
_SYSTEM_FONTS = (
    *(("DejaVuSans.ttf", 0), ("NotoSansCJK-Regular.ttc", 2), ("NotoSansCJK-VF.ttc", 2), ("wqy-microhei.ttc", 0)),
    *(("wqy-zenhei.ttc", 0), ("DroidSansFallbackFull.ttf", 0)),  # Linux
    *(("segoeui.ttf", 0), ("msyh.ttc", 0), ("simsun.ttc", 0), ("malgun.ttf", 0)),  # Windows
    *(("Hiragino Sans GB.ttc", 0), ("Arial Unicode.ttf", 0)),  # macOS
)
_NO_CHARACTER = "\U0010fffe"


def write_evidence_png(explanation: Explanation, path: Path) -> list[str]:
    """Draw a picture beside its heat map, or a row's waterfall, over a legend.

    Returns a warning if some name has characters that no installed font can draw.
    """
    from PIL import Image, ImageDraw

    found = explanation.evidence
    colours = evidence_colours(class_colour(found.label), class_colour(found.versus))
    panels, steps = explanation.illustrations(colours, _SIDE), explanation.steps(_MAX_STEPS)
    height = max([_LINE * len(steps), *map(len, panels)])
    image = Image.new("RGB", (2 * _SIDE + 3 * _MARGIN, height + 3 * _MARGIN + _LINE), "white")
    draw, with_boxes = ImageDraw.Draw(image), []

    def write(x: float, y: float, text: str) -> None:
        text = " ".join(text.split())[:80]
        font, complete = font_for(text, _TEXT_SIZE)
        while font.getlength(text) > _TEXT_WIDTH:
            text = text.removesuffix("…")[:-1] + "…"
        draw.text((x, y + _TEXT_SIZE), text, "black", font, anchor="ls")
        if not complete:
            with_boxes.append(text)

    for index, panel in enumerate(panels):
        picture = Image.fromarray(panel[..., 0] if panel.shape[2] == 1 else panel)
        image.paste(picture, (_MARGIN + index * (_SIDE + _MARGIN), _MARGIN))
    if steps:
        _waterfall(draw, write, steps, colours)
    y = height + 2 * _MARGIN
    write(_MARGIN, y, f"Log-odds {found.log_odds:+.2f}")
    for x, label, colour in zip((220, 560), (found.label, found.versus), colours, strict=True):
        draw.rectangle((x, y + 2, x + 16, y + 18), colour)
        write(x + 24, y, f"for {explanation.model.classes[label]}")
    with atomic_write(path) as file:
        image.save(file, "PNG")
    if with_boxes:
        return [f"No installed font can draw {wording.listed(with_boxes, 3)}. For Chinese, install Noto Sans CJK."]
    return []


def _waterfall(
    draw: "ImageDraw", write: _Write, steps: tuple[WaterfallStep, ...], colours: tuple[Colour, Colour]
) -> None:
    ends = [end for step in steps for end in (step.start, step.end)]
    low, scale = min(ends), _SIDE / (max(ends) - min(ends) or 1)
    for index, step in enumerate(steps):
        y = _MARGIN + index * _LINE
        left, right = sorted(_SIDE + (end - low) * scale for end in (step.start, step.end))
        write(_MARGIN, y, step.title)
        write(_SIDE - 100, y, f"{step.value:+.2f}")
        draw.rectangle((left, y + 2, right + 1, y + 18), colours[step.value < 0])
    draw.line((_SIDE - low * scale, _MARGIN, _SIDE - low * scale, _MARGIN + len(steps) * _LINE), "grey")


def font_for(text: str, size: int) -> tuple["Font", bool]:
    """Return the first installed font that has the most of the text's characters, and whether it has them all."""
    tried = []
    for font in _fonts(size):
        box = _glyph(font, _NO_CHARACTER)
        lacking = sum(_glyph(font, character) == box for character in set(text) - {" "})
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


def _glyph(font: "Font", character: str) -> tuple[bytes, float]:
    """Return a character's bitmap and width, by which a missing glyph can be recognised."""
    return bytes(font.getmask(character)), font.getlength(character)
