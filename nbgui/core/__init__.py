"""Everything that nbgui computes, free of Qt. The names in `__all__` are the public interface."""

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import Settings
from nbgui.core.bayes.estimator import GaussianNB
from nbgui.core.export.classifying import classify
from nbgui.core.io.loading import load_dataset
from nbgui.core.io.model_file import load_model, save_model
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.training import train

__all__ = [
    "GaussianNB",
    "NbguiError",
    "ReadOptions",
    "Settings",
    "classify",
    "load_dataset",
    "load_model",
    "save_model",
    "train",
]
