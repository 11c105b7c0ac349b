"""JPEG files to DINOv2-small's features at 224 pixels: nbgui beside the first release's NumPy pass and PyTorch.

PyTorch and transformers are no dependencies of nbgui: install them for this alone. Fails if a floor is missed.
"""

import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import onnxruntime
import torch
import transformers
from numpy._core._multiarray_umath import __cpu_features__
from numpy.typing import NDArray
from safetensors.numpy import load_file

from benchmarks.common import print_machine, reference
from nbgui.core import Settings
from nbgui.core.base.progress import SILENT
from nbgui.core.base.threads import THREADS, in_threads
from nbgui.core.data.pictures import Frame
from nbgui.core.features.encoder import Encoder, build_graph
from nbgui.core.features.pretrained import Pretrained
from nbgui.core.features.weights import download_weights, weights_file
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.models.picture.extraction import extract_all
from nbgui.core.models.picture.preprocessing import Preprocessor
from tests.models import dinov2_oracle

PHOTOS, ROUNDS, TORCH_BATCH = 64, 3, 8
FRAME = Frame(224, 224, 3)
FLOORS = {"NumPy": (1.7, 2.5), "PyTorch": (1.3, 1.6)}
"""How many times as fast nbgui must be, without VNNI and with it."""
INSTRUCTIONS = ("AVX2", "FMA3", "AVX512F", "AVX512VNNI", "ASIMD", "ASIMDDP")

Contestant = Callable[[list[Path]], NDArray]
"""A function from files to the class token of each."""
ClassTokens = Callable[[NDArray], NDArray]
"""A function from N pictures to their N class tokens."""


def as_in_training(features: Pretrained, paths: list[Path]) -> NDArray:
    """Return the class tokens as training computes them, hashing the files and filling an empty cache."""
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, NBGUI_HOME=home):
        values = extract_all(features, Preprocessor(FRAME, False), FilePictures(paths), "", SILENT)
    return values[:, : features.token_width]


def decode(paths: list[Path]) -> NDArray:
    return FilePictures(paths).read(np.arange(len(paths)), FRAME)


def photo_per_core(tokens: ClassTokens, paths: list[Path]) -> NDArray:
    return np.concatenate([each for _, each in in_threads(lambda path: tokens(decode([path])), paths, SILENT, "")])


def all_cores(tokens: ClassTokens, batch: int, paths: list[Path]) -> NDArray:
    """Return the class tokens batch by batch, while another thread decodes ahead."""
    with ThreadPoolExecutor(1) as decoder:
        batches = decoder.map(decode, [paths[start : start + batch] for start in range(0, len(paths), batch)])
        return np.concatenate([tokens(pixels) for pixels in batches])


def torch_tokens(weights: Path) -> Callable[[int, NDArray], NDArray]:
    config = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    network = transformers.Dinov2Model.from_pretrained(weights.parent, config=config, attn_implementation="sdpa")
    mean, std = 255 * torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])

    @torch.inference_mode()
    def tokens(threads: int, pixels: NDArray) -> NDArray:
        torch.set_num_threads(threads)
        return network(((torch.tensor(pixels) - mean) / std).permute(0, 3, 1, 2)).pooler_output.numpy()

    return tokens


def contestants(weights: Path) -> dict[str, Contestant]:
    features = Pretrained.fit(FRAME, decode, Settings(weights=str(weights.parent)), SILENT)
    threaded = Encoder(features.variant, build_graph(features.variant, weights), THREADS)
    released, pytorch = dinov2_oracle.Network(load_file(weights)), torch_tokens(weights)
    return {
        "nbgui: a photo to each core": partial(as_in_training, features),
        "the same graph, all cores on one photo": partial(
            all_cores, lambda pixels: threaded(pixels[0]).pooled[None], 1
        ),
        "NumPy, as released": partial(photo_per_core, lambda pixels: released(pixels)[:, 0]),
        "PyTorch, a photo to each core": partial(photo_per_core, partial(pytorch, 1)),
        f"PyTorch, all cores on {TORCH_BATCH} photos": partial(all_cores, partial(pytorch, THREADS), TORCH_BATCH),
    }


def main() -> None:
    paths = sorted(reference("rubbish").rglob("*.jpg"))
    paths = paths[:: len(paths) // PHOTOS][:PHOTOS]
    download_weights()
    print_machine()
    print(f"{THREADS} threads. Vector instructions: {', '.join(filter(__cpu_features__.get, INSTRUCTIONS))}.")
    print(", ".join(f"{each.__name__} {each.__version__}" for each in (onnxruntime, torch, transformers)))
    runs = contestants(weights_file())
    seconds, directions = dict.fromkeys(runs, np.inf), {}
    for _ in range(ROUNDS):  # They take turns, and the quickest round counts: a busy moment can only add time.
        for title, run in runs.items():
            started = time.perf_counter()
            tokens = run(paths)
            seconds[title] = min(seconds[title], time.perf_counter() - started)
            directions[title] = tokens / np.linalg.norm(tokens, axis=1, keepdims=True)

    ours, exact = next(iter(seconds.values())), directions["NumPy, as released"]
    print("\n| | photos a second | nbgui is faster by | cosine to the release's class token |\n|---|--:|--:|--:|")
    for title, taken in seconds.items():
        cosine = np.vecdot(directions[title], exact).mean()
        print(f"| {title} | {PHOTOS / taken:.1f} | {taken / ours:.2f}× | {cosine:.3f} |")
    for rival, floors in FLOORS.items():
        floor = floors[__cpu_features__.get("AVX512VNNI", False)]
        if min(taken for title, taken in seconds.items() if title.startswith(rival)) < floor * ours:
            raise SystemExit(f"Missed: {floor}× {rival}")


if __name__ == "__main__":
    main()
