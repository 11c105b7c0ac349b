"""Comparing a pile's pictures with descriptions: the zero-shot prior on its classes, and search by words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import NetworkSize, Settings
from nbgui.core.base.types import Floats32, Rows
from nbgui.core.bayes.posterior import log_normalise
from nbgui.core.features.networks import chosen_network
from nbgui.core.features.pretrained import Pretrained
from nbgui.core.features.siglip import LOGIT_SCALE
from nbgui.core.features.text_encoder import embed_descriptions
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.label_propagation import RIDGE_PENALTY, ridge_weights
from nbgui.core.project.labels import NONE_OF_THESE
from nbgui.core.project.project import Project

Descriptions = tuple[tuple[int, str], ...]
"""Pairs of a class and words that describe it. A merged class may have several."""

_NETWORK: NetworkSize = "siglip+small"
_ANYTHING, _MARGIN = "something", 2.0
"""What a lone description is compared with, and by how many logits it must fit better."""
_SHARPNESS = 1.5
_DEBIASING, _UNRELATED = 0.3, 0.1
"""Some words score high on every picture, so this share is taken off of a word's score at this quantile of the pile.

The whole of it, or the mean, would hand an uneven pile's largest class to the others.
"""
_PENALTY = 2.0
_SHARED_PRECISION, _CLASS_PRECISION = 3.0, 8.0
"""How firmly the words' common slope starts at 1, and each class's at the common one. A label counts about 0.5."""
_FULL_WEIGHT_AT = 1 / 3
"""The slope from which the words count fully. It is below 1 because people label the words' mistakes most."""
_BATCH_SIZE = 8192
_IMAGE_EMBEDDINGS: WeakKeyDictionary[PileIndex, dict[bool, NDArray]] = WeakKeyDictionary()


def knows_words(settings: Settings) -> bool:
    """Return whether the features of these settings can be compared with words."""
    return settings.features in ("auto", "pretrained") and chosen_network(settings).tokenizer is not None


def with_words(settings: Settings) -> Settings:
    """Return the settings with features that can be compared with words, unless they have such already."""
    return settings if knows_words(settings) else replace(settings.with_features("pretrained", _NETWORK), size=None)


def word_logits(index: PileIndex, texts: Sequence[str], progress: Progress = SILENT, *, whole: bool = True) -> Floats32:
    """Return how well each text fits each picture of the index or, unless `whole`, of its sample: pictures × texts."""
    stage = index.features.stage
    assert isinstance(stage, Pretrained)
    embedded = embed_descriptions(texts, stage.variant.network, stage.folder, progress)
    known, whole = _IMAGE_EMBEDDINGS.setdefault(index, {}), whole or len(index.sample) == len(index)
    if whole not in known:
        rows = index.rows if whole else index.rows[index.sample]
        images = np.empty((len(rows), stage.token_width), np.float16)
        for places, values in index.features.in_batches(rows, "", progress):
            images[places] = stage.embed(values)
        known[whole] = images
    parts = np.split(known[whole], range(_BATCH_SIZE, len(known[whole]), _BATCH_SIZE))
    return LOGIT_SCALE * np.concatenate([part.astype(np.float32) @ embedded.T for part in parts])


def word_relevance(index: PileIndex, texts: Sequence[str], progress: Progress = SILENT) -> Floats32:
    """Return how well any of the texts fits each picture: 1 for the best, and 0 for the median one."""
    logits = word_logits(index, texts, progress).max(axis=1)
    return (logits - np.median(logits)) / max(logits.max() - np.median(logits), 1)


def words_for(project: Project, label: int | None, index: PileIndex) -> list[str]:
    """Return the descriptions of a class, if the index can be searched with them."""
    texts = [text for owner, text in project.samples.descriptions if owner == label]
    return texts if knows_words(index.features.settings) else []


def misfits(index: PileIndex, descriptions: Descriptions, progress: Progress = SILENT) -> Rows:
    """Return the rows of the index, beginning with the pictures that fit even their best description worst."""
    best = word_logits(index, [text for _, text in descriptions], progress).max(axis=1)
    return index.rows[np.argsort(best, kind="stable")]


@dataclass(frozen=True, eq=False)
class WordPrior:
    """The zero-shot class probabilities as a linear function of the embeddings, which evens out their noise."""

    descriptions: Descriptions
    labels: Rows
    """The label of each column. A lone description is followed by `NONE_OF_THESE`."""
    weights: Floats32
    intercept: Floats32

    @classmethod
    def of(cls, index: PileIndex, descriptions: Descriptions, progress: Progress = SILENT) -> Self | None:
        """Return the prior, or None if there are no descriptions or the index's features know no words."""
        if not descriptions or not knows_words(index.features.settings):
            return None
        is_lone = len({label for label, _ in descriptions}) == 1
        owners, texts = zip(*descriptions, *[(NONE_OF_THESE, _ANYTHING)] * is_lone, strict=True)
        labels = np.array([*dict.fromkeys(owners)], np.intp)
        logits = word_logits(index, texts, progress, whole=False).astype(np.float64)
        logits[:, -1] += _MARGIN * is_lone
        zero_shot = np.exp(log_normalise(_SHARPNESS * (logits - _DEBIASING * np.quantile(logits, _UNRELATED, axis=0))))
        targets = (zero_shot @ np.equal.outer(owners, labels)).astype(np.float32)
        embeddings = index.embeddings[index.sample]
        centre, mean = embeddings.mean(axis=0), targets.mean(axis=0)
        weights = ridge_weights(embeddings - centre, targets - mean, _PENALTY)
        return cls(descriptions, labels, weights, mean - centre @ weights)

    def weighted(self, embeddings: Floats32, labels: Rows, columns: Rows) -> tuple[Floats32, Floats32]:
        """Return the prior for pictures with those labels, and the weight that the words have in it.

        Both have a column for each label of `columns`, which is 0 for a class that has no words.
        """
        values, into = embeddings @ self.weights + self.intercept, np.equal.outer(self.labels, columns)
        known = np.isin(labels, self.labels)
        trust = _trust(embeddings[known], values[known], np.equal.outer(labels[known], self.labels))
        return ((values * trust) @ into).astype(np.float32), (trust @ into).astype(np.float32)


def _trust(embeddings: Floats32, values: Floats32, one_hot: NDArray[np.bool_]) -> Floats32:
    """Return the weight of each class's words, from 0 to 1, given their values for the labelled pictures.

    It follows the generalised least squares slope of the labels on those values, under the covariance that the ridge
    regression assumes. So many corrections of one kind of picture count as few.
    """
    values, targets = values - 1 / one_hot.shape[1], one_hot - 1 / one_hot.shape[1]
    whitened = (values - embeddings @ ridge_weights(embeddings, values)) / RIDGE_PENALTY
    agreement, information = np.sum(whitened * targets, axis=0), np.sum(whitened * values, axis=0)
    shared = (agreement.sum() + _SHARED_PRECISION) / (information.sum() + _SHARED_PRECISION)
    slope = (agreement + _CLASS_PRECISION * shared) / (information + _CLASS_PRECISION)
    return (slope / _FULL_WEIGHT_AT).clip(0, 1).astype(np.float32)
