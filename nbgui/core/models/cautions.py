"""Warnings that an accuracy may not hold for new samples, which stand beside it wherever it is shown."""

from collections.abc import Iterator

import numpy as np

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.wording import listed, percent
from nbgui.core.data.groups import count_by_class
from nbgui.core.data.split import FEWEST_IN_A_CLASS
from nbgui.core.models.metrics import Leakage, Metrics
from nbgui.core.models.model import Run

_NEGLIGIBLE_LEAKAGE = 0.01
_NOTICEABLE_DIFFERENCE = 0.005


def cautions(run: Run) -> tuple[str, ...]:
    """Return the warnings about a run's accuracy. Leaked copies are included once `find_leakage` has been called."""
    if run.dataset.evaluation == "none":
        return ()
    return *_about_edits(run), *_about_classes(run), *_about_copies(run.findings.leakage, run.metrics)


def has_serious_cautions(run: Run) -> bool:
    """Return whether there is any warning other than that under 1% of the tested pictures have copies in training."""
    leakage, metrics = run.findings.leakage, run.metrics
    negligible = leakage is not None and metrics is not None and 0 < leakage.count < _NEGLIGIBLE_LEAKAGE * metrics.total
    return len(cautions(run)) > negligible


def _about_copies(leakage: Leakage | None, metrics: Metrics | None) -> Iterator[str]:
    if leakage is None or metrics is None or not leakage.count:
        return
    if leakage.others is None:
        yield tr("Every tested picture has a copy in training, so the accuracy says nothing about new pictures.")
        return
    if abs(leakage.others.accuracy - metrics.accuracy) < _NOTICEABLE_DIFFERENCE:
        yield tr_count(
            "{count:,} tested picture has a copy in training, which hardly changes the accuracy.",
            "{count:,} tested pictures have a copy in training, which hardly changes the accuracy.",
            leakage.count,
        )
        return
    low, high = map(percent, leakage.others.interval)
    yield tr_count(
        "{count:,} tested picture has a copy in training. Without it, {accuracy} are correct ({low} to {high}).",
        "{count:,} tested pictures have a copy in training. Without them, {accuracy} are correct ({low} to {high}).",
        leakage.count,
        accuracy=percent(leakage.others.accuracy),
        low=low,
        high=high,
    )


def _about_edits(run: Run) -> Iterator[str]:
    dataset = run.dataset
    if dataset.taken_from_test:
        yield tr_count(
            "You changed or took out {count:,} test picture, so the accuracy may flatter the model.",
            "You changed or took out {count:,} test pictures, so the accuracy may flatter the model.",
            dataset.taken_from_test,
        )
    if dataset.evaluation != "cross-validation":
        return
    if dataset.advice:
        yield tr_count(
            "The accuracy is from before {count:,} edit made on the model’s advice, because agreeing with a model "
            "does not make it right. Only new pictures can show whether the edit helped or harmed.",
            "The accuracy is from before {count:,} edits made on the model’s advice, because agreeing with a model "
            "does not make it right. Only new pictures can show whether the edits helped or harmed.",
            dataset.advice.edits,
        )
    if guessed := int(np.count_nonzero(~dataset.train.scorable)):
        yield tr_count(
            "{count:,} picture that a model chose or labelled is trained on, but not tested.",
            "{count:,} pictures that a model chose or labelled are trained on, but not tested.",
            guessed,
        )


def _about_classes(run: Run) -> Iterator[str]:
    dataset, train = run.dataset, run.dataset.train
    counts = dataset.counts if train.groups is None else count_by_class(train.groups, train.labels)
    untested = run.metrics.support == 0 if run.metrics else np.ones(len(counts), bool)
    fewest = {"cross-validation": 2, "holdout": FEWEST_IN_A_CLASS}.get(dataset.evaluation, 0)
    small = (counts < fewest) & (untested | (dataset.evaluation == "cross-validation"))
    if names := [dataset.classes[label] for label in np.flatnonzero(small)]:
        yield tr(
            "Too small to test: {classes}. A class needs {fewest} examples, with copies and the frames of a burst or "
            "a recording counted once.",
            classes=listed(names),
            fewest=fewest,
        )
    if names := [dataset.classes[label] for label in np.flatnonzero(untested & ~small)]:
        yield tr_count(
            "The accuracy says nothing about {classes}, which has no test samples.",
            "The accuracy says nothing about {classes}, which have no test samples.",
            len(names),
            classes=listed(names),
        )
