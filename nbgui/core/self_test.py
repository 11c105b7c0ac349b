"""Checking that an installation works. This is what `nbgui selftest` does, apart from opening the window."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from nbgui.core.base.installation import IS_PACKAGED, log_error
from nbgui.core.base.locations import bundled
from nbgui.core.base.settings import Settings
from nbgui.core.features.encoder import start_session
from nbgui.core.features.weights import weights_ready
from nbgui.core.io.images import decode, pillow_formats
from nbgui.core.io.loading import load_dataset
from nbgui.core.io.model_file import load_model, save_model
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.training import train

Check = Callable[[Path], bool]
"""A function that may write in the folder that it is given, and returns whether all went well."""


def selftest(further: Mapping[str, Check] | None = None) -> Iterator[dict[str, Any]]:
    """Check this installation, without using the network or changing the user's work.

    Parameters
    ----------
    further : mapping of str to callable, optional
        More checks, by name. Each is given a scratch folder, and returns whether it passed.

    Returns
    -------
    iterator of dict
        For each check as it ends, the name of the `check` and whether it `passed`. One that raised an exception also
        has its `error`.
    """
    checks: dict[str, Check] = {"train, save and load a model": _train}
    if IS_PACKAGED or weights_ready():
        checks["run the pretrained network"] = _run_network
    else:
        checks["run ONNX Runtime (the network's weights have not been downloaded)"] = _run_runtime
    checks["read a file through the child process"] = _read_in_child
    checks["read pictures"] = _read_pictures
    checks["find the manual and the translations"] = _find_resources
    if IS_PACKAGED:
        checks["use the bundled extras"] = _use_extras
    for name, check in {**checks, **(further or {})}.items():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                result: dict[str, Any] = {"passed": bool(check(Path(folder)))}
            except Exception as error:
                log_error(error)
                result = {"passed": False, "error": f"{type(error).__name__}: {error}"}
        yield {"check": name, **result}


def _train(folder: Path) -> bool:
    run = train(load_dataset(bundled("data", "fashion")), Settings(features="pixels", lda=True))
    save_model(run.model, folder / "a.nbmodel")
    assert run.dataset.test is not None
    answers = load_model(folder / "a.nbmodel").predict(run.dataset.test.source)
    return bool(np.mean(answers.labels == run.dataset.test.labels) > 0.7)


def _run_network(_: Path) -> bool:
    """Return whether the network finds a pair of trousers more like another pair than like a bag."""
    from nbgui.core.base.progress import SILENT
    from nbgui.core.features.pretrained import Pretrained

    if not weights_ready():
        return False
    dataset, frame = load_dataset(bundled("data", "fashion")), Pretrained.choose_frame(None, 3, Settings())
    trousers, bags = (
        np.flatnonzero(dataset.train.labels == dataset.classes.index(name)) for name in ("Trouser", "Bag")
    )
    pictures = dataset.pictures.read(np.append(trousers[:2], bags[0]), frame)
    network = Pretrained.fit(frame, lambda _: pictures, Settings(), SILENT)
    first, second, bag = network.embed(network.transform(pictures))
    return bool(first @ second > first @ bag)


def _run_runtime(_: Path) -> bool:
    from nbgui.core.features.graph import Graph, declare

    graph = Graph("test")
    doubled = declare(graph.add("Add", "x", "x"), np.float32, [1])
    session = start_session(graph.model([declare("x", np.float32, [1])], [doubled]).SerializeToString(), 1)
    return bool(session.run(None, {"x": np.ones(1, np.float32)})[0] == 2)


def _read_in_child(folder: Path) -> bool:
    import h5py

    with h5py.File(folder / "a.h5", "w") as file:
        file["x"], file["y"] = np.arange(18.0).reshape(6, 3), np.arange(6) % 2
    return load_dataset(folder / "a.h5", ReadOptions(test="none")).train.table.columns[2].numbers[-1] == 17


def _read_pictures(folder: Path) -> bool:
    import rawpy
    from PIL import Image

    for suffix in ("jpg", "png", "tif", "webp"):
        Image.new("RGB", (8, 8), (200, 40, 40)).save(folder / f"a.{suffix}")
    colours = np.array([decode(path, 8)[0, 0] for path in folder.iterdir()])
    return np.allclose(colours, (200, 40, 40), atol=6) and bool(rawpy.libraw_version)


def _find_resources(_: Path) -> bool:
    return bundled("docs", "window.md").is_file() and any(bundled("resources", "languages").glob("*.mo"))


def _use_extras(folder: Path) -> bool:
    """Return whether the libraries that are imported late, and so are easily left out of a package, are all there."""
    import matio
    import pooch
    import pyarrow.parquet
    import python_calamine
    import sentencepiece
    import tifffile
    import yaml
    from huggingface_hub import hf_hub_download

    pyarrow.parquet.write_table(pyarrow.table({"x": [1, 2, 3, 4], "y": [*"abab"]}), folder / "a.parquet")
    values = np.arange(192, dtype=">f4").reshape(3, 8, 8) / 191
    tifffile.imwrite(folder / "a.tif", values, photometric="rgb", planarconfig="separate", compression="lzw")
    matio.save_to_mat(folder / "a.mat", {"x": np.eye(2)})
    return (
        load_dataset(folder / "a.parquet").classes == ("a", "b")
        and decode(folder / "a.tif", 8).max() == 255
        and "HEIF" in pillow_formats()
        and all((pooch, python_calamine, sentencepiece, yaml, hf_hub_download))
    )
