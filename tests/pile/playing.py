"""Piles with known classes, and a simulated user who labels from them."""

import numpy as np

from nbgui.core import Project, Settings, load_dataset
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.pile.active_learning import suggest_rows
from nbgui.core.pile.features import PileFeatures
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.predictions import predict
from nbgui.core.project.labels import UNLABELLED
from tests.pictures import COLOURS, picture


def index_of(pictures, **settings):
    return PileIndex.of(PileFeatures.start(pictures, Settings(features="pixels", **settings)).advanced())


def fashion_pile(count=1000, **settings):
    samples = load_dataset("fashion").train.take(np.random.default_rng(0).permutation(6000)[:count])
    return index_of(samples.pictures, size=14, **settings), samples.labels


def colour_pile(*counts):
    """Return the index and the true labels of so many red, green and blue pictures."""
    pixels = [picture(colour, seed) for colour, count in zip(COLOURS, counts, strict=False) for seed in range(count)]
    return index_of(ArrayPictures(np.array(pixels), "pile")), np.repeat(range(len(counts)), counts)


def label(index, truth, rows, earlier=None):
    """Return the predictions once those rows have their true labels too."""
    labels = np.full(len(truth), UNLABELLED) if earlier is None else earlier.labels.copy()
    labels[rows] = truth[rows]
    return predict(index, labels, truth.max() + 1)


def project_of(predictions, names):
    """Return a project of the pile's pictures, with those classes and the user's labels."""
    pictures = predictions.index.features.pictures
    return Project.of(Dataset("pile", names, Samples(pictures, predictions.labels), None, "none"))


def follow_suggestions(predictions, truth, count, at_once=10):
    for _ in range(count // at_once):
        predictions = label(predictions.index, truth, suggest_rows(predictions, at_once), predictions)
    return predictions


def accuracy_of(predictions, truth):
    """Return the accuracy of the model's answers, leaving out the user's."""
    return np.mean((predictions.answers == truth)[predictions.by_model])
