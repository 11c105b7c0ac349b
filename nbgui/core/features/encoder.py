"""Running a pretrained network on ONNX Runtime. Its graph is built from the weights once, and cached."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.locations import cache_folder
from nbgui.core.base.types import Floats32, Pixels
from nbgui.core.features.cache import checksum, verified
from nbgui.core.features.networks import Variant
from nbgui.core.features.weights import check_weights, find_weights

_loading = threading.Lock()


class Tokens(NamedTuple):
    """An encoder's output for one picture."""

    pooled: Floats32
    """The token for the whole picture, of shape (width,)."""
    patches: list[Floats32]
    """For each of the variant's layers, the patches' tokens row by row, of shape (n_patches, width)."""


class Encoder:
    """Turns one picture into tokens. Several threads may call it at once, which is quicker than `threads` above 1."""

    def __init__(self, variant: Variant, graph: bytes, threads: int = 1) -> None:
        self._session, self._variant = start_session(graph, threads), variant

    def __call__(self, pixels: Pixels) -> Tokens:
        family = self._variant.network.family
        side = family.patch_size
        rows, columns = pixels.shape[0] // side, pixels.shape[1] // side
        colours = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
        patches = colours.reshape(rows, side, columns, side * 3).swapaxes(1, 2).reshape(rows * columns, -1)
        outputs = self._session.run(None, {"patches": patches, **family.position_inputs(rows, columns)})
        return Tokens(outputs[-1][0], [layer[family.prefix_tokens :] for layer in outputs[: len(self._variant.layers)]])


def load_encoder(variant: Variant, folder: str | None) -> Encoder:
    """Return the encoder, with the weights in `folder` or else the downloaded ones. It never downloads them."""
    path = find_weights(folder, variant.network)
    with _loading:
        return _load(variant, path, path.stat().st_mtime_ns)


def build_graph(variant: Variant, weights: Path) -> bytes:
    """Return the serialised ONNX model that `Encoder` runs. It serves every size of picture that the family accepts."""
    from nbgui.core.features.graph import Graph, declare

    family, graph = variant.network.family, Graph("encoder")
    widths = {name: matrix.shape[1] for name, matrix in family.position_inputs(1, 1).items()}
    inputs = [declare("patches", np.uint8, ["patches", 3 * family.patch_size**2])]
    inputs += [declare(name, np.float32, [name, width]) for name, width in widths.items()]
    names = family.add_encoder(
        graph, {each.name: each.name for each in inputs}, weights, variant.precision, variant.layers
    )
    outputs = [
        declare(name, np.float32, ["tokens" if number < len(variant.layers) else 1, variant.network.width])
        for number, name in enumerate(names)
    ]
    return graph.model(inputs, outputs).SerializeToString()


@lru_cache(maxsize=2)
def _load(variant: Variant, weights: Path, _modified: int) -> Encoder:
    check_weights(weights, variant.network)
    return Encoder(variant, cached_graph(variant.name, variant.key, partial(build_graph, variant, weights)))


def start_session(graph: bytes, threads: int) -> Any:
    """Return an ONNX Runtime session that runs a serialised graph on the processor."""
    import onnxruntime

    # For a program that imported it before nbgui could set ORT_DISABLE_TELEMETRY: this session goes unreported.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def cached_graph(name: str, key: bytes, build: Callable[[], bytes]) -> bytes:
    """Return the graph from the cache, or build it if it is absent or damaged. An unwritable cache is no error."""
    path = cache_folder() / "graphs" / f"{name}.graph"
    with suppress(OSError):
        if graph := verified(key, path.read_bytes()):
            return graph
    graph = build()
    with suppress(NbguiError), atomic_write(path) as file:
        file.writelines([checksum(key, graph), graph])
    return graph
