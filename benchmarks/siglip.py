"""SigLIP's speed beside PyTorch, the wait for a new description, and the memory of a pile that is named.

python -m benchmarks.siglip [tower] [typing]

The first part needs PyTorch and transformers, which are no dependencies of nbgui. The second needs Linux.
"""

import os
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__

from benchmarks.common import parts_parser, print_machine, reference
from nbgui.core import Settings, name_classes, new_project
from nbgui.core.data.pictures import Frame
from nbgui.core.export.naming import ready_for_words
from nbgui.core.features.encoder import load_encoder
from nbgui.core.features.networks import SIGLIP, Variant
from nbgui.core.features.weights import weights_file
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.pile.predictions import predict
from nbgui.core.pile.words import WordPrior, word_relevance
from nbgui.core.strategies import SemiSupervised

ROUNDS = 3


def photos(count: int) -> list[Path]:
    paths = sorted(reference("rubbish").rglob("*.jpg"))
    return paths[:: len(paths) // count][:count]


def timed(work: Callable, *arguments: object) -> tuple[float, object]:
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def tower() -> None:
    """Time the image tower on one core. The two take turns, and the quickest round counts."""
    import torch
    import transformers

    torch.set_num_threads(1)
    network = transformers.SiglipVisionModel.from_pretrained(
        weights_file(None, SIGLIP).parent, config=transformers.SiglipVisionConfig(), attn_implementation="sdpa"
    )
    encoder, pictures = load_encoder(Variant(SIGLIP, "int8"), None), FilePictures(photos(24))
    pixels = pictures.read(np.arange(len(pictures)), Frame(224, 224, 3))

    @torch.inference_mode()
    def theirs() -> list[np.ndarray]:
        scaled = (torch.tensor(pixels) / 127.5 - 1).permute(0, 3, 1, 2)
        return [network(each[None]).pooler_output[0].numpy() for each in scaled]

    runs = [(timed(lambda: [encoder(each).pooled for each in pixels]), timed(theirs)) for _ in range(ROUNDS)]
    ours, rival = (1000 * min(run[side][0] for run in runs) / len(pixels) for side in (0, 1))
    cosines = np.vecdot(*(tokens / np.linalg.norm(tokens, axis=1, keepdims=True) for _, tokens in runs[0]))
    print(f"VNNI: {__cpu_features__.get('AVX512VNNI', False)}. PyTorch {torch.__version__}.")
    print(f"A photo takes {ours:.0f} ms, and {rival:.0f} ms in PyTorch: {rival / ours:.2f}×.")
    print(f"The cosine to PyTorch's float32 is {cosines.mean():.3f} on average, and {cosines.min():.3f} at least.")


def typing() -> None:
    """Name a pile of 100 photos with an empty cache, so that the graphs are built, and then type new words."""
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "cache").mkdir()
        (Path(home) / "cache" / "hub").symlink_to(weights_file(None, SIGLIP).parents[3])
        with mock.patch.dict(os.environ, NBGUI_HOME=home):
            project = name_classes(new_project(Path(home) / "p.nbproject", photos(100)), ["glass", "paper"])
            index, labels = SemiSupervised().pile_index(project, project.settings), project.labels

            def name(text: str) -> None:
                predict(index, labels, 3, words=WordPrior.of(index, (*project.samples.descriptions, (2, text))))

            print(f"The first names, with the text tower to build: {timed(name, 'metal')[0]:.1f} s")
            texts = "a tin can", "纸箱", "a crumpled bag of crisps on a white table"
            print(f"A new name, to new guesses: at most {max(timed(name, text)[0] for text in texts):.2f} s")
            searches = (timed(word_relevance, index, [f"{text}, torn"])[0] for text in texts)
            print(f"A new search: at most {max(searches):.2f} s")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB")


def main() -> None:
    parts = {part.__name__: part for part in (typing, tower)}  # PyTorch comes last, or its memory would be counted.
    chosen = parts_parser(__doc__, parts).parse_args().parts
    print_machine()
    ready_for_words(Settings())
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
