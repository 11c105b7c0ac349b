"""Everything that nbgui computes, free of Qt. The names in `__all__` are the public interface."""

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.settings import Settings
from nbgui.core.bayes.estimator import GaussianNB
from nbgui.core.data.pictures import Frame
from nbgui.core.examination import Question, examine
from nbgui.core.export.classifying import classify
from nbgui.core.export.finding import doubts, find
from nbgui.core.export.loading import new_project
from nbgui.core.export.naming import name_classes
from nbgui.core.export.onnx_model import export_onnx
from nbgui.core.export.project_results import sort_pile
from nbgui.core.export.sorting.running import undo_sort
from nbgui.core.export.suggestions import suggest
from nbgui.core.features import KINDS
from nbgui.core.features.pooling import Layer, PooledFeatures
from nbgui.core.features.stage import Features, Trace, sized
from nbgui.core.io.loading import load_dataset
from nbgui.core.io.model_file import load_model
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.training import train
from nbgui.core.project.api import (
    export_labels,
    export_pack,
    keep_changed_labels,
    label_pictures,
    load_project,
    relink,
    save_model,
)
from nbgui.core.project.project import Project
from nbgui.core.self_test import selftest

__all__ = [
    "KINDS",
    "Features",
    "Frame",
    "GaussianNB",
    "Layer",
    "NbguiError",
    "PooledFeatures",
    "Project",
    "Question",
    "ReadOptions",
    "Settings",
    "Trace",
    "classify",
    "doubts",
    "examine",
    "export_labels",
    "export_onnx",
    "export_pack",
    "find",
    "keep_changed_labels",
    "label_pictures",
    "load_dataset",
    "load_model",
    "load_project",
    "name_classes",
    "new_project",
    "relink",
    "save_model",
    "selftest",
    "sized",
    "sort_pile",
    "suggest",
    "train",
    "undo_sort",
]
