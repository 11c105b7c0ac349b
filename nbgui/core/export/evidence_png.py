"""One answer's evidence as a picture file."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from nbgui.core.base.atomic import replacing
from nbgui.core.base.colours import Colour, class_colour, evidence_colours
from nbgui.core.explain.explanation import Explanation
from nbgui.core.explain.row_evidence import Step

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

_SIDE = 448
_MARGIN = 16
_LINE = 26
_MOST_STEPS = 40

_Write = Callable[[float, float, str], None]


def write_evidence_png(explanation: Explanation, path: Path) -> None:
    """A picture beside its heat map, or a row's waterfall; under either, a legend."""
    from PIL import Image, ImageDraw, ImageFont

    found = explanation.evidence
    colours = evidence_colours(class_colour(found.label), class_colour(found.versus))
    panels, steps = explanation.illustrations(colours, _SIDE), explanation.steps(_MOST_STEPS)
    height = max([_LINE * len(steps), *map(len, panels)])
    image = Image.new("RGB", (2 * _SIDE + 3 * _MARGIN, height + 3 * _MARGIN + _LINE), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)

    def write(x: float, y: float, text: str) -> None:
        draw.text((x, y), " ".join(text.split())[:36], "black", font)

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
    with replacing(path) as file:
        image.save(file, "PNG")


def _waterfall(draw: "ImageDraw", write: _Write, steps: tuple[Step, ...], colours: tuple[Colour, Colour]) -> None:
    ends = [end for step in steps for end in (step.start, step.end)]
    low, scale = min(ends), _SIDE / (max(ends) - min(ends) or 1)
    for index, step in enumerate(steps):
        y = _MARGIN + index * _LINE
        left, right = sorted(_SIDE + (end - low) * scale for end in (step.start, step.end))
        write(_MARGIN, y, step.title)
        write(_SIDE - 100, y, f"{step.value:+.2f}")
        draw.rectangle((left, y + 2, right + 1, y + 18), colours[step.value < 0])
    draw.line((_SIDE - low * scale, _MARGIN, _SIDE - low * scale, _MARGIN + len(steps) * _LINE), "grey")
