"""The choices that decide how a model is trained."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr

Variance = Literal["mle", "unbiased", "map"]
Priors = Literal["empirical", "equal"]
Fit = Literal["crop", "pad"]
NetworkSize = Literal["small", "base", "siglip", "siglip+small"]
LikelihoodName = Literal["gaussian", "kernel"]

SMALLEST_SIZE = 8


def check_word(option: str, value: object, allowed: tuple[object, ...]) -> None:
    """Raise `NbguiError` unless the option's value is one of those allowed."""
    if value not in allowed:
        words = ", ".join(map(repr, allowed))
        raise NbguiError(tr("{option} must be one of {words}, not {value!r}.", option=option, words=words, value=value))


@dataclass(frozen=True)
class Settings:
    """The hyperparameters of training, named as the options of `nbgui train`.

    None leaves a choice to the data and the kind of features. A trained model's `settings` has those choices filled in;
    there `min_std=None` still means the relative floor. A value that is out of range raises `NbguiError`.

    Attributes
    ----------
    features : str, default "auto"
        The kind of features for pictures: a key of `KINDS`, or "auto".
    lda : bool, optional
        Whether to apply linear discriminant analysis first. Off for pixels, on for other features; not for tables.
    variance : {"mle", "unbiased", "map"}, optional
        The variance estimator: over n, over n − 1, or shrunk toward the pooled variance. "mle" for pixels and
        tables, and "map" for other features.
    priors : {"empirical", "equal"}, optional
        The class priors; "empirical" unless given.
    min_std : float, optional
        The smallest standard deviation. Without it, a variance is at least 0.001 of its feature's overall variance.
    alpha : float, default 1.0
        The additive smoothing of a table's categories; 0 is allowed.
    calibrate : bool, optional
        Whether to calibrate the probabilities by temperature scaling. On for pictures, off for tables.
    size : int, optional
        The longer side that pictures are worked at, from 8 to 518 pixels.
    fit : {"crop", "pad"}, default "crop"
        How pictures of other proportions are brought to the frame.
    seed : int, default 0
        The seed of the random choices in training.
    weights : str, optional
        A folder that holds the pretrained weights, in place of a download.
    network : {"small", "base", "siglip", "siglip+small"}, optional
        The pretrained network: a size of DINOv2; SigLIP, which also knows words; or two side by side. Naming one
        implies pretrained features.
    likelihood : {"gaussian", "kernel"}, default "gaussian"
        Each class's density for a feature: a Gaussian, or a kernel density estimate.
    """

    features: str = "auto"
    lda: bool | None = None
    variance: Variance | None = None
    priors: Priors | None = None
    min_std: float | None = None
    alpha: float = 1.0
    calibrate: bool | None = None
    size: int | None = None
    fit: Fit = "crop"
    seed: int = 0
    weights: str | None = None
    network: NetworkSize | None = None
    likelihood: LikelihoodName = "gaussian"

    def __post_init__(self) -> None:
        """Check every field but `features`: a program may add its own kind at any time before training."""
        check_word("variance", self.variance, (*get_args(Variance), None))
        check_word("priors", self.priors, (*get_args(Priors), None))
        check_word("fit", self.fit, get_args(Fit))
        check_word("network", self.network, (*get_args(NetworkSize), None))
        check_word("likelihood", self.likelihood, get_args(LikelihoodName))
        for switch in ("lda", "calibrate"):
            check_word(switch, getattr(self, switch), (True, False, None))
        if self.min_std is not None and not 0 < self.min_std < math.inf:
            raise NbguiError(tr("The smallest deviation must be above 0, not {value}.", value=self.min_std))
        if not 0 <= self.alpha < math.inf:
            raise NbguiError(tr("The smoothing must be 0 or more, not {value}.", value=self.alpha))
        if self.size is not None and not SMALLEST_SIZE <= self.size <= limits.WORKING_SIZE:
            raise NbguiError(
                tr(
                    "The size must be from {least} to {most} pixels, not {value}.",
                    least=SMALLEST_SIZE,
                    most=limits.WORKING_SIZE,
                    value=self.size,
                )
            )
        if self.seed < 0:
            raise NbguiError(tr("The seed must be 0 or more, not {value}.", value=self.seed))

    def with_features(self, features: str, network: NetworkSize | None = None) -> Self:
        """Return a copy for other features, with `lda`, `variance` and `min_std`, which depend on them, unset."""
        return replace(self, features=features, network=network, lda=None, variance=None, min_std=None)


TEXTBOOK = Settings(
    features="pixels", lda=False, variance="unbiased", priors="equal", min_std=0.01, alpha=0.0, calibrate=False
)
"""The settings of `--preset textbook`: naive Bayes on raw pixels, as it is taught."""
