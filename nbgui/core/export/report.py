"""One run as a self-contained HTML page. `resources/report.html` is its template, which escapes all text."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgui import __version__
from nbgui.core.base import wording
from nbgui.core.base.atomic import replacing
from nbgui.core.base.colours import Colour, class_colour
from nbgui.core.base.language import tr, tr_count, tr_in
from nbgui.core.base.locations import bundled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.explain.distributions import classes_to_show, telling_charts
from nbgui.core.explain.explanation import Explanation, Query, explain
from nbgui.core.export.svg_charts import feature_chart, reliability_chart
from nbgui.core.io.images import encode_png
from nbgui.core.models import summaries
from nbgui.core.models.cautions import cautions
from nbgui.core.models.leakage import find_leakage
from nbgui.core.models.model import Run
from nbgui.core.review.ordering import Filter, choose

_CURVES = 4
_MISTAKES = 9
_PICTURE_SIDE = 224


@dataclass(frozen=True, eq=False)
class _Mistake:
    true: int
    predicted: int
    confidence: float
    explanation: Explanation
    pictures: list[str]
    """PNG files, in base 64."""


def write_report(run: Run, path: Path, colours: Sequence[Colour] = (), progress: Progress = SILENT) -> None:
    """`colours` has one colour for each of the model's classes."""
    import jinja2

    find_leakage(run, progress)
    colours = colours or [class_colour(index) for index in range(len(run.model.classes))]
    css, shown = [f"#{bytes(colour).hex()}" for colour in colours], classes_to_show(len(colours), None)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("resources")), autoescape=True, undefined=jinja2.StrictUndefined
    )
    text = templates.get_template("report.html").render(
        run=run,
        colours=css,
        shown=shown,
        curves=[feature_chart(chart, shown, css) for chart in telling_charts(run.model, run, _CURVES, progress)],
        reliability=run.metrics and reliability_chart(run.metrics, bool(run.model.settings.calibrate)),
        mistakes=list(_worst_mistakes(run, colours, progress)),
        cautions=cautions(run),
        tr=tr,
        tr_count=tr_count,
        tr_in=tr_in,
        summaries=summaries,
        wording=wording,
        version=__version__,
    )
    with replacing(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def _worst_mistakes(run: Run, colours: Sequence[Colour], progress: Progress) -> Iterator[_Mistake]:
    samples, predictions, classes = run.dataset.evaluated, run.predictions, run.model.classes
    if samples is None or predictions is None:
        return
    rows = choose(len(samples), samples.labels, predictions, Filter("wrong", order="worst mistake"))[:_MISTAKES]
    for done, row in enumerate(rows.tolist()):
        progress.step(tr("Explaining mistakes"), done, len(rows))
        true, said = samples.labels[row], predictions.labels[row]
        query = Query(samples.source, row, label=classes[said] if said >= 0 else None, versus=classes[true])
        found = explain(run.model, query)
        pictures = found.illustrations([colours[found.evidence.label], colours[true]], _PICTURE_SIDE)
        encoded = [base64.b64encode(encode_png(pixels)).decode() for pixels in pictures]
        yield _Mistake(true, said, predictions.confidence[row], found, encoded)
