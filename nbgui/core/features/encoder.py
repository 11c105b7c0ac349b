"""Running a pretrained network on ONNX Runtime. Its graph is built from the weights once, and cached."""

import threading
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from nbgui.core.base.atomic import replacing
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.locations import cache_folder
from nbgui.core.base.types import Floats32, Pixels
from nbgui.core.features.cache import checksum, verified
from nbgui.core.features.networks import PATCH, POSITIONS, Variant
from nbgui.core.features.weights import check_weights, find_weights

_loading = threading.Lock()


class Encoder:
    """Turns one picture into tokens. Several threads may call it at once, which is quicker than `threads` above 1."""

    def __init__(self, graph: bytes, threads: int = 1) -> None:
        import onnxruntime

        # For a program that imported it before nbgui could set ORT_DISABLE_TELEMETRY: this session goes unreported.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, pixels: Pixels) -> list[Floats32]:
        """For each of the variant's layers, (1 + patches) × width: the class token, then the patches row by row."""
        rows, columns = pixels.shape[0] // PATCH, pixels.shape[1] // PATCH
        colours = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
        patches = colours.reshape(rows, PATCH, columns, PATCH * 3).swapaxes(1, 2).reshape(rows * columns, -1)
        return self._session.run(None, {"patches": patches, "rows": resampling(rows), "columns": resampling(columns)})


def load_encoder(variant: Variant, folder: str | None) -> Encoder:
    """With the weights in that folder or else the downloaded ones. It never downloads them."""
    path = find_weights(folder, variant.network)
    with _loading:
        return _load(variant, path, path.stat().st_mtime_ns)


@cache
def resampling(patches: int) -> Floats32:
    """The matrix that resamples a line of position embeddings to so many patches, bicubically and with antialiasing.

    The embeddings vary sharply from patch to patch. Without antialiasing, as Hugging Face's model resamples them,
    they turn to noise on a small grid, which costs about seven points of accuracy at 112 pixels.
    """
    from PIL import Image

    identity = Image.fromarray(np.eye(POSITIONS, dtype=np.float32))
    return np.asarray(identity.resize((POSITIONS, patches), Image.Resampling.BICUBIC))


@lru_cache(maxsize=2)
def _load(variant: Variant, weights: Path, _modified: int) -> Encoder:
    check_weights(weights, variant.network)
    return Encoder(_graph(variant, weights))


def _graph(variant: Variant, weights: Path) -> bytes:
    """From the cache or, if it is absent or damaged there, built again. A cache that cannot be written is no error."""
    path, key = cache_folder() / "graphs" / f"{variant.name}.graph", variant.key
    with suppress(OSError):
        if graph := verified(key, path.read_bytes()):
            return graph
    from nbgui.core.features.dinov2 import encoder_graph

    graph = encoder_graph(variant, weights).SerializeToString()
    with suppress(NbguiError), replacing(path) as file:
        file.writelines([checksum(key, graph), graph])
    return graph
