"""The features of a pile, computed a step at a time so that labelling can start before they are all there."""

import math
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.threads import extraction_threads, single_threaded_blas
from nbgui.core.base.types import Rows
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.pictures import Pictures
from nbgui.core.data.resizing import working_side
from nbgui.core.features.stage import Features
from nbgui.core.io.images import PictureError
from nbgui.core.models.picture.extraction import batch_size, extract_all
from nbgui.core.models.picture.preprocessing import Preprocessor
from nbgui.core.pile.extractor import Extractor, shuffled
from nbgui.core.pile.reading import LoadedFile, LoadedPictures
from nbgui.core.pile.store import KEY, PileStore, StoredValues, checksums, content_key, content_keys
from nbgui.core.pile.thumbnails import THUMBNAIL_BYTES, save_thumbnails
from nbgui.core.project.picture_files import Reading
from nbgui.core.project.project import Project

_SAVE_SECONDS = 2.0
_SHARED_UP_TO = 20_000
"""A pile of at most so many pictures also uses the feature cache, which other projects and training share."""
_INDEX_BYTES = 2200
"""About what the index takes for each picture."""
_READ_AT_ONCE = 2048


class _Batch(NamedTuple):
    """What measuring a few pictures gave."""

    rows: Rows
    """The pictures whose values were computed."""
    keys: list[bytes]
    values: NDArray
    files: dict[int, LoadedFile]
    """The files that were read. Those that are not among `rows` were in the store."""
    broken: dict[int, str]


@dataclass(frozen=True, eq=False)
class PileFeatures:
    """A pile's features, as far as they are computed. They depend on the pictures and settings, never on labels."""

    pictures: Pictures
    settings: Settings
    """The settings, with every automatic choice filled in."""
    stage: Features
    preprocessor: Preprocessor
    values: NDArray | StoredValues
    """The features, pictures × features. Only the `ready` rows mean anything; later steps fill in this same matrix."""
    ready: NDArray[np.bool_]
    broken: Mapping[int, str]
    """The reason why each unreadable picture could not be read, by row."""
    waiting: Rows
    """The rows still to do, shuffled, so that those done at any time are a fair sample of the pile."""
    readings: Mapping[int, Reading] = field(default_factory=dict)
    """What the last step learnt of the files that it read, for the project's catalogue."""
    store: PileStore | None = None
    _conventions: Conventions = Conventions()
    _decoded: dict[int, LoadedFile] = field(default_factory=dict)

    @classmethod
    def start(
        cls, pictures: Pictures, settings: Settings, progress: Progress = SILENT, project: Project | None = None
    ) -> Self:
        """Choose the frame and the features. Of a `project`'s pictures, those in its store are ready at once."""
        store = PileStore.of(project)
        conventions = project.originals.base.conventions if project else getattr(pictures, "conventions", Conventions())
        extractor, decoded = Extractor.choose(pictures, settings, conventions, store, progress)
        stage, preprocessor, shape = extractor.stage, extractor.preprocessor, (len(pictures), extractor.stage.width)
        values: NDArray | StoredValues | None = None
        ready = np.zeros(len(pictures), bool)
        # An array's plain features are computed about as fast as they would be read.
        if project and store and extractor.name and (pictures.native is None or stage.cache_key):
            recompute = partial(_recompute, stage, preprocessor, pictures)
            with suppress(OSError):  # Where the cache cannot be written to, the features are held in memory.
                values = StoredValues(store.feature_set(extractor.name), shape, extractor.dtype, recompute)
                ready = values.recognise(np.arange(len(pictures)), _known_keys(project))
                each = shape[1] * extractor.dtype.itemsize + _INDEX_BYTES + THUMBNAIL_BYTES * (pictures.native is None)
                store.require_room(each * int(np.sum(~ready)))
        if values is None:
            values, store = np.zeros(shape, extractor.dtype), None
        decoded = {row: file for row, file in decoded.items() if not ready[row]}
        waiting, settings = shuffled(pictures, np.flatnonzero(~ready)), extractor.settings
        return cls(pictures, settings, stage, preprocessor, values, ready, {}, waiting, {}, store, conventions, decoded)

    @property
    def finished(self) -> bool:
        return not len(self.waiting)

    def in_batches(self, rows: Rows, text: str, progress: Progress) -> Iterator[tuple[Rows, NDArray]]:
        """Yield places in `rows` with their features, in the order that is quickest to read."""
        order = np.argsort(self.values.slots[rows]) if isinstance(self.values, StoredValues) else np.arange(len(rows))
        for part in progress.batches(text, len(rows), _READ_AT_ONCE):
            yield order[part], self.values[rows[order[part]]]

    def checksums(self, rows: Rows) -> NDArray[np.uint64]:
        """Return a number for each of those rows, which is the same where their features are."""
        if isinstance(self.values, StoredValues):
            return self.values.checksums[rows]
        return np.concatenate([checksums(values) for _, values in self.in_batches(rows, "", SILENT)])

    def advanced(
        self, seconds: float = math.inf, first: Rows | Sequence[int] = (), progress: Progress = SILENT
    ) -> Self:
        """Return these features after about `seconds` more of extraction, which begins with the rows `first`.

        What is computed is saved every few seconds, and when the step is cancelled.
        """
        deadline, saved_at, threads = time.monotonic() + seconds, time.monotonic(), extraction_threads()
        waiting = self.waiting[np.argsort(~np.isin(self.waiting, first), kind="stable")]
        after = replace(self, ready=self.ready.copy(), broken=dict(self.broken), readings={})
        running, done = deque[Future[_Batch]](), list[_Batch]()
        size, has_any = batch_size(self.stage), bool(self.ready.any())
        with single_threaded_blas(), ThreadPoolExecutor(threads) as pool:
            try:
                while running or len(waiting):
                    progress.step(tr("Measuring the pictures"), len(self.ready) - len(waiting), len(self.ready))
                    is_time = has_any and time.monotonic() >= deadline and len(waiting) < len(self.waiting)
                    while len(running) <= threads and len(waiting) and not is_time:
                        running.append(pool.submit(self._measure, waiting[:size]))
                        waiting = waiting[size:]
                    if not running:
                        break
                    done.append(running.popleft().result())
                    has_any = has_any or bool(len(done[-1].rows) or done[-1].files)
                    if time.monotonic() > saved_at + _SAVE_SECONDS:
                        after._keep(done)
                        saved_at = time.monotonic()
            finally:
                pool.shutdown(cancel_futures=True)
                after._keep(done)
        return replace(after, waiting=waiting)

    def _measure(self, rows: Rows) -> _Batch:
        files, broken, computed, keys = {}, {}, [], []
        in_array, side = [], working_side(self.preprocessor.frame)
        for row in rows.tolist():
            if (path := self.pictures.path(row)) is None:
                in_array.append(row)
                continue
            try:
                file = self._decoded.pop(row, None) or LoadedFile.read(path, self._conventions)
                if self._is_stored(row, file.key):
                    file.read_metadata()
                else:
                    file.decode(side)
                    computed.append(row)
                    keys.append(file.key)
                files[row] = file
            except PictureError as error:
                broken[row] = error.reason
        parts = LoadedPictures([files[row] for row in computed]), self.pictures.take(np.array(in_array, np.intp))
        keys += [_array_key(self.pictures, row) for row in in_array] if self.store else []
        values = [self._values_of(part) for part in parts if len(part)]
        for file in files.values():
            file.pixels = None
        return _Batch(
            np.array(computed + in_array, np.intp), keys, np.concatenate(values or [np.zeros(0)]), files, broken
        )

    def _values_of(self, pictures: Pictures) -> NDArray:
        if self.store and len(self.ready) > _SHARED_UP_TO:
            return self.stage.transform(self.preprocessor.read(pictures, np.arange(len(pictures))))
        return extract_all(self.stage, self.preprocessor, pictures, "", SILENT)

    def _is_stored(self, row: int, key: bytes) -> bool:
        return isinstance(self.values, StoredValues) and self.values.recognise(np.array([row]), np.array([key], KEY))[0]

    def _keep(self, batches: list[_Batch]) -> None:
        """Take the batches out of the list, and put what they hold into these features and their store."""
        assert isinstance(self.broken, dict) and isinstance(self.readings, dict)
        taken, batches[:] = batches[:], []
        if computed := [batch for batch in taken if len(batch.rows)]:
            rows, values = (
                np.concatenate([each.rows for each in computed]),
                np.vstack([each.values for each in computed]),
            )
            if isinstance(self.values, StoredValues):
                self.values.append(rows, [key for batch in computed for key in batch.keys], values)
            else:
                self.values[rows] = values
            self.ready[rows] = True
        files = {row: file for batch in taken for row, file in batch.files.items()}
        self.ready[[*files]] = True
        self.readings.update({row: file.reading for row, file in files.items()})
        self.broken.update({row: reason for batch in taken for row, reason in batch.broken.items()})
        if self.store and (thumbnails := [(file.key, file.thumbnail) for file in files.values() if file.thumbnail]):
            save_thumbnails(self.store, thumbnails)


def _recompute(stage: Features, preprocessor: Preprocessor, pictures: Pictures, rows: Rows) -> NDArray:
    return extract_all(stage, preprocessor, pictures.take(rows), "", SILENT)


def _array_key(pictures: Pictures, row: int) -> bytes:
    return content_key(pictures.digest(row), pictures.decoding_key(row))


def _known_keys(project: Project) -> NDArray:
    """Return each picture's content key, or nothing where its file would have to be read for that."""
    pictures, files = project.originals.pictures, dict(project.record.files.items())
    digests = [file.digest if (file := files.get(key)) else "" for key in pictures.ids]
    is_known, keys = np.array([len(each) == 64 for each in digests], bool), np.zeros(len(digests), KEY)
    decoding = repr(project.originals.base.conventions).encode()
    keys[is_known] = content_keys(bytes.fromhex("".join(compress(digests, is_known.tolist()))), decoding)
    for row in np.flatnonzero(~is_known).tolist():
        if pictures.ids[row] not in files and pictures.path(row) is None:
            keys[row] = _array_key(pictures, row)
    return keys
