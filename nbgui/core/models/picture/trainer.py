"""What `nbgui.core.models.training` does where the samples are pictures."""

from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset
from nbgui.core.features import better_kind
from nbgui.core.models.model import Run
from nbgui.core.models.picture.held_out import cross_validate as predict_training
from nbgui.core.models.picture.plan import estimated_seconds
from nbgui.core.models.picture.training import fit_pictures as fit

__all__ = ["fit", "is_quick", "predict_training", "stronger_features"]

_QUICK_SECONDS = 2.0
_WEAK_ACCURACY = 0.9


def is_quick(dataset: Dataset, settings: Settings) -> bool:
    return estimated_seconds(dataset, settings) <= _QUICK_SECONDS


def stronger_features(run: Run) -> str | None:
    """After a weak result: the next better kind for an array, and `pretrained` for photos."""
    kind = run.model.settings.features
    if run.metrics is None or kind == "pretrained":
        return None
    if run.dataset.pictures.native is None:
        return "pretrained" if run.metrics.interval[0] < _WEAK_ACCURACY else None
    return better_kind(kind) if run.metrics.accuracy < _WEAK_ACCURACY else None
