"""Filling in the settings that were left open for a picture model, and estimating the time to train it."""

import math
from dataclasses import dataclass, replace
from typing import Self

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.threads import THREADS
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.pictures import Pictures
from nbgui.core.features import KINDS, Kind
from nbgui.core.features.networks import SMALL
from nbgui.core.features.weights import needs_download
from nbgui.core.models.picture.preprocessing import Preprocessor, Survey

_SECONDS_A_FILE = 2e-4
_SECONDS_A_VALUE = 3e-9
_SECONDS_A_PRODUCT = 3e-11
_USUAL_WIDTH = 3000


@dataclass(frozen=True)
class Plan:
    """The kind of features and the frame that training will use, and notes on why."""

    kind: Kind
    settings: Settings
    """The settings with every choice but the size filled in."""
    preprocessor: Preprocessor
    notes: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, progress: Progress) -> Self:
        pictures = dataset.pictures
        settings, notes = filled_in(pictures, settings)
        survey = Survey.of(pictures, dataset.train.labels, progress)
        kind = KINDS[settings.features]
        frame = kind.choose_frame(survey.natural, survey.channels, settings)
        return cls(kind, settings, Preprocessor(frame, survey.light_on_dark), notes)


def estimated_seconds(dataset: Dataset, settings: Settings) -> float:
    """Return `computing_seconds`, or infinity where training must first wait for a download."""
    return math.inf if needs_download(settings) else computing_seconds(dataset, settings)


def computing_seconds(dataset: Dataset, settings: Settings, unlabelled: int = 0) -> float:
    """Estimate the time to train and test, as if nothing were cached and files were all colour photos.

    `unlabelled` is the number of further pictures whose features are needed too.
    """
    pictures = dataset.pictures
    settings, _ = filled_in(pictures, settings)
    kind, native = KINDS[settings.features], pictures.native
    frame = kind.choose_frame(native, native.channels if native else 3, settings)
    count, evaluated, width = len(pictures), len(dataset.evaluated or ()), math.prod(frame.shape)
    reading = _SECONDS_A_VALUE * math.prod(native.shape) if native else _SECONDS_A_FILE
    # Up to 2500 pictures are read several times more, for the temperature and the novelty threshold.
    measuring = 8 * min(count, 2500) * reading
    measuring += (count + len(dataset.test or ()) + unlabelled) * (kind.seconds_with(frame, settings) + reading)
    if settings.lda:
        # The other kinds make about as many features as a colour thumbnail has values.
        width = width if settings.features == "pixels" else _USUAL_WIDTH
        products = 2 * count * width * min(count, width)
    else:
        products = 8 * (min(count, 2500) + evaluated) * width * len(dataset.classes)
    fits = 6 if dataset.evaluation == "cross-validation" else 1
    return (measuring + fits * products * _SECONDS_A_PRODUCT) / THREADS


def rough_duration(seconds: float) -> str:
    """Word a time estimate vaguely, because computers differ severalfold."""
    if seconds < 10:
        return tr("a few seconds")
    if seconds < 45:
        return tr("under a minute")
    if seconds < 90 * 60:
        return tr("roughly {minutes:g} min", minutes=float(f"{max(seconds / 60, 1):.1g}"))
    return tr("roughly {hours} h", hours=round(seconds / 3600))


def filled_in(pictures: Pictures, settings: Settings) -> tuple[Settings, tuple[str, ...]]:
    """Return the settings with every choice made but the size, and notes on why `auto` chose as it did."""
    # A trained model's settings name the small network, and programs reuse them with other features.
    if settings.network not in (None, "small") and settings.features not in ("auto", "pretrained"):
        raise NbguiError(tr("A network is for pretrained features only."), Remedy("features", ("pretrained",)))
    settings = (
        replace(settings, features="pretrained") if settings.network and settings.features == "auto" else settings
    )
    name, notes = _auto(pictures, settings) if settings.features == "auto" else (settings.features, ())
    if name not in KINDS:
        raise NbguiError(
            tr(
                "There are no features called {name!r}: choose from {kinds}.",
                name=name,
                kinds=", ".join(["auto", *KINDS]),
            )
        )
    plain = name == "pixels"
    filled = replace(
        settings,
        features=name,
        network=(settings.network or "small") if name == "pretrained" else None,
        lda=not plain if settings.lda is None else settings.lda,
        variance=settings.variance or ("mle" if plain else "map"),
        priors=settings.priors or "empirical",
        calibrate=settings.calibrate is not False,
    )
    return filled, notes


def _auto(pictures: Pictures, settings: Settings) -> tuple[str, tuple[str, ...]]:
    if pictures.native is not None:
        return "pixels", (tr("Chose pixels: the quickest kind."),)
    if settings.weights or not needs_download(replace(settings, features="pretrained")):
        return "pretrained", (tr("Chose pretrained: the most accurate kind."),)
    note = tr(
        "Chose patches: the best kind that needs no download; pretrained needs {megabytes} MB.",
        megabytes=SMALL.megabytes,
    )
    return "patches", (note,)
