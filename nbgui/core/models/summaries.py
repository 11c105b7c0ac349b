"""Sentences about data sets and runs, the same in the window, on the command line and in reports."""

from collections.abc import Sequence

from nbgui.core.base.language import tr, tr_count, translatable
from nbgui.core.base.settings import Settings
from nbgui.core.base.wording import joined, percent, probability
from nbgui.core.bayes.likelihood import LIKELIHOODS
from nbgui.core.data.dataset import Dataset
from nbgui.core.features import KINDS
from nbgui.core.models.metrics import Metrics
from nbgui.core.models.model import Run

_UNDERCONFIDENCE = 0.1
_VARIANCES = {
    "mle": translatable("variance over n"),
    "unbiased": translatable("variance over n − 1"),
    "map": translatable("MAP variance"),
}
_ACCURACIES = {
    "test": translatable("{accuracy} correct ({correct} of {total})"),
    "holdout": translatable("{accuracy} correct ({correct} of {total}, held out)"),
    "cross-validation": translatable("{accuracy} correct ({correct} of {total}, cross-validated)"),
}


def data_summary(dataset: Dataset) -> str:
    training = _training_samples(dataset)
    if dataset.test is None:
        return training
    if dataset.evaluation == "holdout":
        return tr("{samples} to train on, {test:,} held out", samples=training, test=len(dataset.test))
    return tr("{samples} to train on, {test:,} to test", samples=training, test=len(dataset.test))


def accuracy_summary(run: Run) -> str:
    if (metrics := run.metrics) is None:
        return tr("Trained on {samples}, and not tested", samples=_training_samples(run.dataset))
    text = _ACCURACIES[run.dataset.evaluation]
    return tr(text, accuracy=percent(metrics.accuracy), correct=metrics.correct, total=metrics.total)


def accuracy_context(metrics: Metrics) -> str:
    """Describe the accuracy's interval, the majority-class baseline and, if imbalanced, the balanced accuracy."""
    if metrics.is_imbalanced:
        return tr(
            "On new samples, expect {low} to {high} (95% interval). Always answering the largest class gets {chance}. "
            "The classes are uneven, and the mean over them is {mean}.",
            **_figures(metrics, 1),
        )
    return tr(
        "On new samples, expect {low} to {high} (95% interval). Always answering the largest class gets {chance}.",
        **_figures(metrics, 1),
    )


def short_context(metrics: Metrics) -> str:
    """Return the figures of `accuracy_context` in a few words."""
    if metrics.is_imbalanced:
        return tr("expect {low} to {high} · largest class {chance} · mean over classes {mean}", **_figures(metrics, 0))
    return tr("expect {low} to {high} · largest class {chance}", **_figures(metrics, 0))


def settings_summary(settings: Settings) -> str:
    """Describe a trained model's settings in one line."""
    kind, table = KINDS.get(settings.features), settings.features == "columns"
    features = tr(kind.title) if kind else settings.features
    return joined(
        [
            tr("Smoothing {alpha:g}", alpha=settings.alpha) if table else features,
            tr("{name} network", name=settings.network) if settings.network not in (None, "small") else "",
            tr("{size} px", size=settings.size) if settings.size and not table else "",
            tr("padded") if settings.fit == "pad" and not table else "",
            "LDA" if settings.lda else "",
            tr(LIKELIHOODS[settings.likelihood].title) if settings.likelihood != "gaussian" else "",
            tr(_VARIANCES[settings.variance]) if settings.variance else "",
            tr("equal priors") if settings.priors == "equal" else tr("priors from counts"),
            tr("deviation ≥ {least:g}", least=settings.min_std) if settings.min_std else "",
            tr("calibrated") if settings.calibrate else "",
        ]
    )


def worst_confusion(classes: Sequence[str], metrics: Metrics) -> str:
    if (pair := metrics.worst_confusion) is None:
        return tr("No class was taken for another.")
    return tr_count(
        "Commonest mistake: {true} taken for {said}, {count:,} time.",
        "Commonest mistake: {true} taken for {said}, {count:,} times.",
        int(metrics.confusion[pair]),
        true=classes[pair[0]],
        said=classes[pair[1]],
    )


def confidence_summary(metrics: Metrics, calibrated: bool) -> str:
    after, before = metrics.reliability, metrics.raw_reliability
    figures = {"claim": probability(after.mean_confidence), "error": after.error}
    if not calibrated:
        return tr("It claims {claim} on average; the calibration error is {error:.3f}.", **figures)
    text = tr(
        "It claims {claim} on average; the calibration error is {error:.3f}. "
        "Before calibration: {raw_claim} and {raw_error:.3f}.",
        raw_claim=probability(before.mean_confidence),
        raw_error=before.error,
        **figures,
    )
    if after.mean_confidence < metrics.accuracy - _UNDERCONFIDENCE:
        return tr("{figures} With few labels it claims too little rather than too much.", figures=text)
    return text


def _training_samples(dataset: Dataset) -> str:
    if dataset.is_table:
        return tr_count("{count:,} row", "{count:,} rows", len(dataset.train))
    return tr_count("{count:,} picture", "{count:,} pictures", len(dataset.train))


def _figures(metrics: Metrics, digits: int) -> dict[str, str]:
    low, high = metrics.interval
    shares = {"low": low, "high": high, "chance": metrics.chance, "mean": metrics.balanced_accuracy}
    return {name: percent(share, digits) for name, share in shares.items()}
