"""Choosing how a pile is measured, from a sample of it. The choice is stored, so that it need not be made again."""

import hashlib
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from nbgui import __version__
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.threads import extraction_threads, in_threads
from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.data.resizing import working_side
from nbgui.core.features import KINDS
from nbgui.core.features.stage import Features
from nbgui.core.features.weights import weights_ready
from nbgui.core.io.images import PictureError
from nbgui.core.io.model_file import DAMAGE, read_document, write_document
from nbgui.core.models.picture.plan import Plan, filled_in
from nbgui.core.models.picture.preprocessing import Preprocessor
from nbgui.core.pile.reading import LoadedFile, LoadedPictures
from nbgui.core.pile.store import PileStore
from nbgui.core.project.originals import ProjectPictures

_SAMPLE_SIZE = 128
_VERSION = 1
"""Raise this when the pixels or the features of a picture change, so that no stored ones are used."""


def pile_settings(settings: Settings) -> Settings:
    """Return the settings as a pile uses them: with LDA on, and a kind of features in place of `auto`.

    That kind is pretrained features if their weights are here or were asked for, and else learnt patches.
    """
    if settings.features == "auto":
        pretrained = settings.network or settings.weights or weights_ready()
        settings = replace(settings, features="pretrained" if pretrained else "patches")
    return replace(settings, lda=True)


@dataclass(frozen=True, eq=False)
class Extractor:
    """The way from a pile's pictures to their features."""

    settings: Settings
    """The settings, with every automatic choice filled in."""
    preprocessor: Preprocessor
    stage: Features
    dtype: np.dtype

    @classmethod
    def choose(
        cls,
        pictures: Pictures,
        settings: Settings,
        conventions: Conventions,
        store: PileStore | None,
        progress: Progress,
    ) -> tuple[Self, Mapping[int, LoadedFile]]:
        """Return the extractor, and the files that were decoded to choose it. Weights may be downloaded.

        A stored choice serves until the pile has doubled, or half the pictures that it was made from have gone.
        """
        settings = filled_in(pictures, pile_settings(settings))[0]
        choices = settings.features, settings.network, settings.size, settings.fit, settings.seed, conventions
        path = store and store.folder / f"{_hashed(choices)}.zip"
        if path and (stored := cls._read(path, pictures, settings, progress)):
            return stored, {}
        kind = KINDS[settings.features]
        side = working_side(kind.choose_frame(None, 3, settings))
        order = shuffled(pictures, np.arange(len(pictures)))
        sample, files = _sample(pictures, order, side, conventions, progress)
        plan = Plan.of(
            Dataset("", ("",), Samples(sample, np.zeros(len(sample), np.intp)), None, "none"), settings, progress
        )
        sampled = []

        def read(count: int) -> Pixels:
            sampled.append(count)
            return plan.preprocessor.read(sample, np.arange(len(sample))[:count], progress)

        stage = kind.fit(plan.preprocessor.frame, read, plan.settings, progress)
        learns = bool(sampled)
        chosen = cls(plan.settings, plan.preprocessor, stage, stage.transform(read(1)).dtype)
        if path and chosen.name:
            with suppress(NbguiError):
                state = stage.state() if learns else None
                facts = {"preprocessor": asdict(plan.preprocessor), "state": state, "dtype": chosen.dtype.str}
                write_document(
                    path,
                    facts | {"sample": list(map(pictures.id, order[:_SAMPLE_SIZE].tolist())), "count": len(pictures)},
                )
        fits = working_side(plan.preprocessor.frame)
        return chosen, {row: file for row, file in files.items() if fits == side or max(file.shape) <= min(side, fits)}

    @classmethod
    def _read(cls, path: Path, pictures: Pictures, settings: Settings, progress: Progress) -> Self | None:
        kind = KINDS[settings.features]
        try:
            with zipfile.ZipFile(path) as archive:
                stored = read_document(archive)
            left = set(stored["sample"]).intersection(pictures.ids if isinstance(pictures, ProjectPictures) else ())
            if 2 * len(left) < len(stored["sample"]) or len(pictures) > 2 * stored["count"]:
                return None
            preprocessor = Preprocessor(
                frame := Frame(**stored["preprocessor"]["frame"]), stored["preprocessor"]["light_on_dark"]
            )
            dtype = np.dtype(stored["dtype"])
            if stored["state"] is not None:
                return cls(settings, preprocessor, kind.from_state(frame, settings, stored["state"]), dtype)
        except DAMAGE:
            return None
        return cls(
            settings,
            preprocessor,
            kind.fit(frame, lambda _: np.zeros((0, *frame.shape), np.uint8), settings, progress),
            dtype,
        )

    @property
    def name(self) -> str:
        """A name for all that decides the features, under which they are stored; empty where that cannot be known."""
        stage, is_own = self.stage, type(self.stage).__module__.startswith("nbgui.")
        key = stage.cache_key or (f"{stage.name} {__version__}".encode() if is_own else None)
        return _hashed((key, astuple(self.preprocessor), stage.width, self.dtype.str)) if key else ""


def _hashed(value: object) -> str:
    return hashlib.sha256(ascii((_VERSION, value)).encode()).hexdigest()[:24]


def shuffled(pictures: Pictures, rows: Rows) -> Rows:
    """Order the rows by a hash of their names, which reads no file and stays the same when the folder moves."""
    hashes = b"".join(hashlib.sha256(ascii(pictures.name(row)).encode()).digest() for row in rows.tolist())
    return rows[np.argsort(np.frombuffer(hashes, "S32"), kind="stable")]


def _sample(
    pictures: Pictures, order: Rows, side: int, conventions: Conventions, progress: Progress
) -> tuple[Pictures, dict[int, LoadedFile]]:
    """Return the first pictures in `order` that can be read, and those of them that are files, by row."""

    def load(row: int) -> Pictures | LoadedFile | None:
        if (path := pictures.path(row)) is None:
            return pictures.take(np.array([row]))
        with suppress(PictureError):
            (file := LoadedFile.read(path, conventions)).decode(side)
            return file
        return None

    found: dict[int, Pictures | LoadedFile] = {}
    while len(found) < _SAMPLE_SIZE and len(order):
        rows, order = np.split(order, [_SAMPLE_SIZE - len(found)])
        loaded = in_threads(load, rows.tolist(), progress, tr("Looking at the pictures"), extraction_threads())
        found |= {row: each for row, each in loaded if each is not None}
    if not found:
        raise NbguiError(tr("The pile has no picture that can be read."))
    files = {row: each for row, each in found.items() if isinstance(each, LoadedFile)}
    if pictures.native is not None:
        return pictures.take(np.array([*found])), files
    return LoadedPictures([*files.values()]), files
