"""Embedding descriptions with a network's text tower, so that they can be compared with pictures."""

import hashlib
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.threads import THREADS
from nbgui.core.base.types import Floats32
from nbgui.core.features.cache import FeatureCache
from nbgui.core.features.encoder import cached_graph, start_session
from nbgui.core.features.family import Precision
from nbgui.core.features.networks import Network
from nbgui.core.features.siglip import TEXT_LENGTH, TOKEN_TABLE, add_text_encoder
from nbgui.core.features.weights import check_weights, download_missing, find_weights

_TEMPLATES = "a photo of {}.", "this is a picture of {}.", "{}"
"""A description's embedding is the mean over these prompts, which makes it depend less on the wording."""
_PRECISION: Precision = "int8"
_loading = threading.Lock()


class TextEncoder:
    """Turns one text into a unit vector. The token table is most of the tower, so only the rows needed are read."""

    def __init__(self, network: Network, weights: Path, tokenizer: Path, precision: Precision = _PRECISION) -> None:
        from sentencepiece import SentencePieceProcessor

        name = f"{network.size}-{precision}-text"
        key = f"{name} {network.sha256} {network.family.version}".encode()
        graph = cached_graph(name, key, lambda: _build_graph(network, weights, precision))
        self._session, self._weights = start_session(graph, THREADS), weights
        self._tokenizer = SentencePieceProcessor(model_proto=tokenizer.read_bytes())

    def token_ids(self, text: str) -> list[int]:
        """Return the text's tokens as the tower was trained on them: in lower case, ended, and padded."""
        ids = [*self._tokenizer.encode(text.lower())[: TEXT_LENGTH - 1], self._tokenizer.eos_id()]
        return ids + [self._tokenizer.pad_id()] * (TEXT_LENGTH - len(ids))

    def __call__(self, text: str) -> Floats32:
        from safetensors import safe_open

        with safe_open(self._weights, "numpy") as file:
            table = file.get_slice(TOKEN_TABLE)
            tokens = np.concatenate([table[row : row + 1] for row in self.token_ids(text)])
        embedding = self._session.run(None, {"tokens": tokens})[0][0]
        return embedding / np.linalg.norm(embedding)


def embed_descriptions(
    descriptions: Sequence[str], network: Network, folder: str | None, progress: Progress = SILENT
) -> Floats32:
    """Return a unit vector for each description. They are cached, so the text tower is loaded only for new ones."""
    recipe = network.sha256, network.family.version, _PRECISION, _TEMPLATES
    keys = [hashlib.sha256(ascii((recipe, text)).encode()).digest() for text in descriptions]
    with FeatureCache() as cache:
        known = cache.get(keys)
        for number, (key, text) in enumerate(zip(keys, descriptions, strict=True)):
            if key not in known:
                progress.step(tr("Reading the words"), number, len(keys))
                encoder = load_text_encoder(network, folder, progress)
                total = np.sum([encoder(template.format(text)) for template in _TEMPLATES], axis=0)
                known[key] = (total / np.linalg.norm(total)).tobytes()
                cache.put([(key, known[key])])
    return np.array([np.frombuffer(known[key], np.float32) for key in keys])


def load_text_encoder(network: Network, folder: str | None, progress: Progress = SILENT) -> TextEncoder:
    """Return the text tower of a network that is here. Its small tokenizer is downloaded if that alone is absent."""
    assert network.tokenizer is not None
    weights = find_weights(folder, network)
    download_missing([network.tokenizer], folder, progress)
    with _loading:
        return _load(network, weights, find_weights(folder, network.tokenizer), weights.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load(network: Network, weights: Path, tokenizer: Path, _modified: int) -> TextEncoder:
    assert network.tokenizer is not None
    check_weights(weights, network)
    check_weights(tokenizer, network.tokenizer)
    return TextEncoder(network, weights, tokenizer)


def _build_graph(network: Network, weights: Path, precision: Precision) -> bytes:
    from nbgui.core.features.graph import Graph, declare

    graph = Graph("text")
    output = declare(add_text_encoder(graph, "tokens", weights, precision), np.float32, [1, network.width])
    return graph.model([declare("tokens", np.float32, [TEXT_LENGTH, network.width])], [output]).SerializeToString()
