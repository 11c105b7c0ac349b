"""Sentences about data sets and runs, the same in the window, on the command line and in reports."""

from collections.abc import Sequence

from nbgui.core.base.settings import Settings
from nbgui.core.base.wording import count, percent, probability
from nbgui.core.data.dataset import Dataset
from nbgui.core.features import KINDS
from nbgui.core.models.metrics import Metrics
from nbgui.core.models.model import Run

_VARIANCES: dict[str | None, str] = {"mle": "variance over n", "unbiased": "variance over n − 1", "map": "MAP variance"}


def data_summary(dataset: Dataset) -> str:
    training = count(len(dataset.train), dataset.train.source.noun)
    if dataset.test is None:
        return training
    return (
        f"{training} to train on, {len(dataset.test):,} {'held out' if dataset.evaluation == 'holdout' else 'to test'}"
    )


def accuracy_summary(run: Run) -> str:
    if run.metrics is None:
        return f"Trained on {count(len(run.dataset.train), run.dataset.train.source.noun)}, and not tested"
    how = {"cross-validation": ", cross-validated", "holdout": ", held out"}.get(run.dataset.evaluation, "")
    return f"{percent(run.metrics.accuracy)} correct ({run.metrics.correct} of {run.metrics.total}{how})"


def settings_summary(settings: Settings) -> str:
    """A trained model's settings in one line."""
    kind, table = KINDS.get(settings.features), settings.features == "columns"
    parts = [
        f"Smoothing {settings.alpha:g}" if table else kind.title if kind else settings.features,
        f"{settings.size} px" if settings.size and not table else "",
        "padded" if settings.fit == "pad" and not table else "",
        "LDA" if settings.lda else "",
        _VARIANCES.get(settings.variance, ""),
        "equal priors" if settings.priors == "equal" else "priors from counts",
        f"deviation ≥ {settings.min_std:g}" if settings.min_std else "",
        "calibrated" if settings.calibrate else "",
    ]
    return ", ".join(filter(None, parts))


def accuracy_context(metrics: Metrics) -> str:
    low, high = map(percent, metrics.interval)
    return f"Chance is {percent(metrics.chance)}. On new samples, expect {low} to {high} (95% interval)."


def worst_confusion(classes: Sequence[str], metrics: Metrics) -> str:
    if (pair := metrics.worst_confusion) is None:
        return "No class was taken for another."
    times = count(int(metrics.confusion[pair]), "time")
    return f"Commonest mistake: {classes[pair[0]]} taken for {classes[pair[1]]}, {times}."


def confidence_summary(metrics: Metrics, calibrated: bool) -> str:
    after, before = metrics.reliability, metrics.raw_reliability
    text = f"It claims {probability(after.mean_confidence)} on average; the calibration error is {after.error:.3f}."
    raw = f" Before calibration: {probability(before.mean_confidence)} and {before.error:.3f}."
    return text + raw if calibrated else text
