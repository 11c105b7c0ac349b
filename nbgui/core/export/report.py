"""One run as a self-contained HTML page. Whatever the user named passes through `escape`."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from nbgui import __version__
from nbgui.core.base import wording
from nbgui.core.base.atomic import replacing
from nbgui.core.base.colours import Colour, class_colour
from nbgui.core.base.locations import bundled
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Pixels
from nbgui.core.explain import heatmap
from nbgui.core.explain.distributions import (
    CategoryChart,
    DensityChart,
    PictureCharts,
    classes_to_show,
    column_chart,
    ranked,
)
from nbgui.core.explain.explanation import Explanation, PictureExplanation, Query, explain
from nbgui.core.export.svg_charts import feature_chart, reliability_chart
from nbgui.core.io.images import encode_png
from nbgui.core.models import summaries
from nbgui.core.models.metrics import Metrics
from nbgui.core.models.model import Run
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.table.model import TableModel
from nbgui.core.review.ordering import Filter, choose

_CURVES = 4
_MISTAKES = 9
_WIDEST_MATRIX = 30
_PICTURE_SIDE = 224


def write_report(run: Run, path: Path, colours: Sequence[Colour] = (), progress: Progress = SILENT) -> None:
    page = _Page(run, colours or [class_colour(index) for index in range(len(run.model.classes))], progress)
    text = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(run.dataset.name)}: naive Bayes report</title>"
        f"<style>{bundled('resources', 'report.css').read_text('utf-8')}</style>\n" + "\n".join(page.sections())
    )
    with replacing(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


class _Page:
    def __init__(self, run: Run, colours: Sequence[Colour], progress: Progress) -> None:
        self._run, self._colours, self._progress = run, colours, progress
        self._css = [f"#{bytes(colour).hex()}" for colour in colours]

    def sections(self) -> Iterator[str]:
        run, metrics = self._run, self._run.metrics
        yield f"<h1>{escape(run.dataset.name)}</h1><p class=lead>{summaries.accuracy_summary(run)}</p>"
        yield from self._data_and_settings()
        if metrics is not None:
            yield from self._results(metrics)
        yield from self._curves()
        yield from self._mistakes()
        yield f"<footer>Made with nbgui {__version__}</footer></html>"

    def _class(self, label: int) -> str:
        if label < 0:
            return "no answer"
        return f'<i style="background:{self._css[label]}"></i>{escape(self._run.model.classes[label])}'

    def _data_and_settings(self) -> Iterator[str]:
        run, dataset = self._run, self._run.dataset
        skipped = [f"{wording.count(len(dataset.skipped), 'file')} could not be read."] if dataset.skipped else []
        sentences = [f"{wording.count(len(dataset.classes), 'class')}; {summaries.data_summary(dataset)}."]
        yield f"<h2>Data</h2><p>{escape(' '.join([*sentences, *dataset.notes, *skipped]))}</p>"
        summary = summaries.settings_summary(run.model.settings, dataset.is_table)
        yield f"<h2>Settings</h2><p>Naive Bayes: {escape(summary)}, seed {run.model.settings.seed}. "
        yield escape(f"Training and testing took {wording.duration(run.seconds)}. {' '.join(run.notes)}") + "</p>"

    def _results(self, metrics: Metrics) -> Iterator[str]:
        labels = range(len(self._run.model.classes))
        yield f"<h2>Results</h2><p>{summaries.accuracy_context(metrics)}</p>"
        figures = zip(labels, self._run.dataset.counts, metrics.support, metrics.precision, metrics.recall, strict=True)
        yield _table(
            ["Class", "Trained on", "Tested", "Precision", "Recall"],
            (
                [f"<th>{self._class(label)}", f"<td>{trained}", f"<td>{tested}"]
                + [f"<td>{wording.percent(share)}" for share in shares]
                for label, trained, tested, *shares in figures
            ),
        )
        yield f"<h2>Confusion matrix</h2><p>{escape(summaries.worst_confusion(self._run.model.classes, metrics))}</p>"
        if len(labels) <= _WIDEST_MATRIX:
            rows = (
                [f"<th>{self._class(true)}"]
                + [
                    f'<td style="background:rgba(36,99,199,{share * 0.6:.2f})">{count}'
                    for count, share in zip(metrics.confusion[true], metrics.shares[true], strict=True)
                ]
                for true in labels
            )
            yield _table(["True ↓ Predicted →", *map(self._class, labels)], rows)
        calibrated = bool(self._run.model.settings.calibrate)
        key = " Blue is after calibration, and brown before it." if calibrated else ""
        yield f"<h2>Can the confidence be believed?</h2><p>{summaries.confidence_summary(metrics, calibrated)} "
        yield f"Honest answers lie on the dashed line.{key}</p>"
        yield f"<div class=charts>{reliability_chart(metrics, calibrated)}</div>"

    def _curves(self) -> Iterator[str]:
        run, model = self._run, self._run.model
        charts: list[DensityChart | CategoryChart]
        if isinstance(model, PictureModel):
            pictures, space = PictureCharts(model, run), model.spaces[-1]
            charts = [
                pictures.density_chart(space, index, self._progress) for index in pictures.most_telling(space, _CURVES)
            ]
        else:
            assert isinstance(model, TableModel)
            best = ranked([column.separation for column in model.columns])[:_CURVES]
            charts = [column_chart(model.columns[index], run.dataset.train, None)[0] for index in best]
        labels = classes_to_show(len(model.classes), None)
        yield "<h2>The most telling curves</h2><p>The features that separate the classes best, in order. "
        yield "A curve is what the model assumes of a class, and the shading is its real training values.</p>"
        yield f"<p class=legend>{''.join(f'<span>{self._class(label)}</span>' for label in labels)}</p>"
        yield f"<div class=charts>{''.join(feature_chart(chart, labels, self._css) for chart in charts)}</div>"

    def _mistakes(self) -> Iterator[str]:
        run, evaluated = self._run, self._run.dataset.evaluated
        if evaluated is None or run.predictions is None:
            return
        rows = choose(len(evaluated), evaluated.labels, run.predictions, Filter("wrong", order="worst mistake"))[
            :_MISTAKES
        ]
        yield "<h2>The worst mistakes</h2>"
        if not len(rows):
            yield "<p>There were none.</p>"
            return
        yield "<p>The evidence is exact. Each part has the colour of the class that it speaks for."
        if run.dataset.evaluation == "cross-validation":
            yield " The mistakes are from cross-validation; the evidence is the final model's, which saw them."
        yield "</p><div class=mistakes>"
        classes = run.model.classes
        for done, row in enumerate(rows.tolist()):
            self._progress.step("Explaining mistakes", done, len(rows))
            true, said = evaluated.labels[row], run.predictions.labels[row]
            query = Query(evaluated.source, row, label=classes[said] if said >= 0 else None, versus=classes[true])
            yield f"<figure>{self._evidence(explain(run.model, query))}<figcaption><b>{escape(query.title)}</b>"
            yield f"<br>Predicted {self._class(said)}, {wording.probability(run.predictions.confidence[row])}"
            yield f"<br>Truly {self._class(true)}</figcaption></figure>"
        yield "</div>"

    def _evidence(self, explanation: Explanation) -> str:
        pair = explanation.evidence.label, explanation.evidence.versus
        if isinstance(explanation, PictureExplanation):
            layer = heatmap.evidence_layer(explanation.evidence.evidence, *(self._colours[label] for label in pair))
            marked = heatmap.overlaid(explanation.backdrop, layer, _PICTURE_SIDE)
            return _picture(heatmap.enlarged(explanation.backdrop, *marked.shape[:2]), "Picture") + _picture(
                marked, "Map"
            )
        rows = (
            [
                f"<th>{escape(step.title)}",
                f'<td style="color:{self._css[pair[step.value < 0]]}">{wording.signed(step.value)}',
            ]
            for step in explanation.evidence.largest_steps(8)
        )
        return _table(["", "Log-odds"], rows)


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{header}" for header in headers)
    body = "".join(f"<tr>{''.join(cells)}" for cells in rows)
    return f"<div class=wide><table><thead><tr>{head}<tbody>{body}</table></div>"


def _picture(pixels: Pixels, text: str) -> str:
    return f'<img alt="{text}" src="data:image/png;base64,{base64.b64encode(encode_png(pixels)).decode()}">'
