"""Printing the results of train, predict and explain, as text or as JSON."""

import math
from collections.abc import Iterator
from typing import Any

from nbgui.cli.terminal import print_json, print_json_list, print_table, warn, with_flags
from nbgui.core.base import wording
from nbgui.core.base.wording import legible
from nbgui.core.data.dataset import Skipped
from nbgui.core.explain.explanation import Explanation
from nbgui.core.export.answer_formats import Chunk
from nbgui.core.export.answers import Answers
from nbgui.core.io.companions import LeftOut
from nbgui.core.models import summaries
from nbgui.core.models.cautions import cautions
from nbgui.core.models.model import Run

_WIDEST_MATRIX = 30


def show_run(run: Run, as_json: bool) -> None:
    """Print a run's summary and scores. Copies in the test set are reported if `find_leakage` has looked for them."""
    dataset, metrics = run.dataset, run.metrics
    if as_json:
        print_json(_run_document(run))
        return
    target = f", with the class in “{dataset.class_column}”" if dataset.class_column else ""
    print(f"{dataset.name}: {summaries.data_summary(dataset)}{target}")
    print(summaries.settings_summary(run.model.settings))
    unreadable = (each for each in dataset.skipped if not isinstance(each, LeftOut))
    for line in (*dataset.notes, *run.notes, *(f"Skipped {each.input}: {each.reason}" for each in unreadable)):
        print(with_flags(line))
    print(f"\n{summaries.accuracy_summary(run)}")
    for line in cautions(run):
        print(line)
    if metrics is None:
        return
    print(summaries.accuracy_context(metrics))
    print(f"The calibration error is {metrics.calibration_error:.3f}.\n")
    figures = zip(dataset.classes, metrics.support, metrics.precision, metrics.recall, strict=True)
    rows = [[name, count, wording.percent(precise), wording.percent(found)] for name, count, precise, found in figures]
    print_table([["class", "tested", "precision", "recall"], *rows])
    if len(dataset.classes) <= _WIDEST_MATRIX:
        print()
        rows = [[name, *counts] for name, counts in zip(dataset.classes, metrics.confusion, strict=True)]
        print_table([["true \\ predicted", *dataset.classes], *rows])


def _run_document(run: Run) -> dict[str, Any]:
    dataset, metrics, leakage = run.dataset, run.metrics, run.findings.leakage
    return {
        "classes": dataset.classes,
        "features": run.model.settings.features,
        "train_count": len(dataset.train),
        "test_count": metrics.total if metrics else 0,
        "evaluation": dataset.evaluation,
        "accuracy": metrics and metrics.accuracy,
        "interval": metrics and metrics.interval,
        "chance": metrics and metrics.chance,
        "balanced_accuracy": metrics and metrics.balanced_accuracy,
        "copies_in_test": leakage and leakage.count,
        "accuracy_without_copies": leakage and leakage.accuracy,
        "precision": metrics and _finite(metrics.precision.tolist()),
        "recall": metrics and _finite(metrics.recall.tolist()),
        "confusion": metrics and metrics.confusion.tolist(),
        "calibration_error": metrics and metrics.calibration_error,
        "skipped": [{"input": legible(each.input), "reason": each.reason} for each in dataset.skipped],
        "notes": [with_flags(note) for note in (*dataset.notes, *run.notes, *cautions(run))],
    }


def show_answers(answers: Answers, as_json: bool) -> None:
    if as_json:
        print_json_list(answers.records())
        return
    for chunk in answers.chunks():
        if isinstance(chunk, Skipped):
            warn([f"skipped {legible(chunk.input)}: {with_flags(chunk.reason)}"])
        else:
            print("\n".join(_answer_lines(chunk)))


def _answer_lines(chunk: Chunk) -> Iterator[str]:
    for index, answer in enumerate(chunk.final.records(chunk.inputs)):
        name = answer["input"] if chunk.rows is None else f"{answer['input']} row {chunk.rows[index]}"
        if answer["label"] is None:
            yield f"{name}: no answer, because every class rules it out"
        else:
            doubt = "; it looks like none of the classes" if answer["unfamiliar"] else ""
            yield f"{name}: {answer['label']} (P = {answer['confidence']:.6f}){doubt}"


def show_explanation(explanation: Explanation, as_json: bool) -> None:
    found, classes = explanation.evidence, explanation.model.classes
    label, versus = classes[found.label], classes[found.versus]
    if as_json:
        figures = {"log_odds": found.log_odds, "baseline": found.baseline, "evidence": explanation.evidence_values()}
        print_json({"label": label, "versus": versus, **_finite(figures)})
        return
    print(f"Positive numbers speak for {label}, and negative ones for {versus}.")
    lines = [*explanation.terms(), ("Log-odds", found.log_odds)]
    print_table([[title, f"{value:+.4f}"] for title, value in lines])


def _finite(value: Any) -> Any:
    """Return the value with None in place of every NaN and infinity, which JSON cannot hold."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_finite(each) for each in value]
    return value if math.isfinite(value) else None
