"""What a photo's file says of it without being decoded: its camera, its time, and whether it is whole."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nbgui.core.base.errors import Note, Remedy
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.bursts import DEFAULT_GAP, find_events
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset
from nbgui.core.io.images import END_OF_JPEG, pillow_formats, read_picture
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.picture_types import CAMERA_SUFFIXES, RAW_SUFFIXES, TIFF_STARTS

if TYPE_CHECKING:
    from PIL.Image import Exif

_WITH_EXIF = tuple(CAMERA_SUFFIXES | RAW_SUFFIXES | {".tif", ".tiff", ".webp", ".avif"})
_MAKE, _MODEL, _SOFTWARE, _MODIFIED, _EXIF_FOLDER = 271, 272, 305, 306, 34665
_TAKEN, _DIGITISED, _SUBSECONDS, _SERIAL_NUMBER = 36867, 36868, 37521, 42033


class Metadata(NamedTuple):
    """The facts about one picture file."""

    camera: str = ""
    seconds: float | None = None
    """When it was taken by the camera's own clock, counted from 1970."""
    is_cut_short: bool = False
    """Whether it is a JPEG that lacks its last bytes, and is used all the same."""
    folder: str = ""
    """A hash of the folder that it lay in when this was read. Its event stays the same when it is sorted."""


def may_have_metadata(path: str) -> bool:
    return path.lower().endswith(_WITH_EXIF)


def read_metadata(path: str) -> Metadata:
    """Return a file's metadata. Whatever cannot be read is left empty."""
    try:
        with Path(path).open("rb") as file:
            return metadata_of(Path(path), file)
    except OSError:
        return Metadata()


def metadata_of(path: Path, file: IO[bytes], is_cut_short: bool | None = None) -> Metadata:
    """Return the metadata of an open file. `is_cut_short` spares decoding a JPEG that does not end as JPEGs do."""
    found = Metadata(is_cut_short=bool(is_cut_short), folder=hashlib.sha256(os.fsencode(path.parent)).hexdigest()[:12])
    with suppress(Exception), tags_of(path, file) as (exif, _):  # The parsers report damage by many types of error.
        tags = {**exif, **exif.get_ifd(_EXIF_FOLDER)}
        camera = " ".join(_text(tags, each) for each in (_MAKE, _MODEL, _SERIAL_NUMBER)).strip()
        found = found._replace(camera=camera, seconds=_time(tags))
    with suppress(Exception):
        file.seek(0)
        if found.seconds is None and path.suffix.lower() in RAW_SUFFIXES:
            found = found._replace(seconds=_raw_time(file))
        elif is_cut_short is None and file.read(2) == b"\xff\xd8":
            file.seek(-2, os.SEEK_END)
            if file.read() != END_OF_JPEG:  # Phones also append data to whole pictures.
                found = found._replace(is_cut_short=read_picture(path, 8, False, Conventions()).is_cut_short)
    return found


@contextmanager
def tags_of(path: Path, file: IO[bytes]) -> Iterator[tuple["Exif", Any]]:
    """Yield a file's EXIF tags and its undecoded Pillow image. Most raw files are TIFFs that have only the tags."""
    from PIL import Image

    if path.suffix.lower() in RAW_SUFFIXES and file.read(4) in TIFF_STARTS:
        file.seek(0)
        (exif := Image.Exif()).load_from_fp(file)
        yield exif, None
    else:
        with Image.open(file, formats=pillow_formats()) as image:
            yield Image.Exif() if image.format == "PNG" else image.getexif(), image  # For a PNG, that decodes it.


def read_all_metadata(paths: Mapping[str, str], progress: Progress = SILENT) -> dict[str, Metadata]:
    """Return the metadata of those files, under the same keys, leaving out the formats that cameras do not write."""
    wanted, found = {key: path for key, path in paths.items() if may_have_metadata(path)}, {}
    for number, (key, path) in enumerate(wanted.items()):
        progress.step(tr("Reading the photos’ times"), number, len(wanted))
        found[key] = read_metadata(path)
    return found


def events_of(metadata: Sequence[Metadata], options: ReadOptions) -> Rows:
    """Return each file's event, as `find_events` numbers them."""
    cameras = [(each.folder, each.camera) for each in metadata]
    gap = DEFAULT_GAP if options.burst_gap is None else options.burst_gap
    return find_events(cameras, [each.seconds for each in metadata], gap)


def metadata_notes(paths: Sequence[str], metadata: Sequence[Metadata], events: Rows) -> tuple[str, ...]:
    """Return notes on the files that are cut short, and on the bursts."""
    cut = [legible(Path(path).name) for path, each in zip(paths, metadata, strict=True) if each.is_cut_short]
    used = tr_count(
        "{count:,} JPEG lacks its last bytes, and is used as it is: {names}.",
        "{count:,} JPEGs lack their last bytes, and are used as they are: {names}.",
        len(cut),
        names=listed(cut, 3),
    )
    bursts = tr_count(
        "{frames:,} pictures were taken in {count:,} burst, which counts as one event.",
        "{frames:,} pictures were taken in {count:,} bursts, each of which counts as one event.",
        count := len(np.unique(events[events >= 0])),
        frames=int(np.sum(events >= 0)),
    )
    return (*[used] * bool(cut), *[Note(bursts, Remedy("burst_gap"))] * bool(count))


def with_events(dataset: Dataset, options: ReadOptions, progress: Progress) -> Dataset:
    """Return a data set of picture files with the frames of each event as one group, and with notes on its files."""
    splits = [each for each in (dataset.train, dataset.test) if each is not None]
    paths = [str(each.pictures.path(row) or "") for each in splits for row in range(len(each))]
    read = read_all_metadata({path: path for path in paths}, progress)
    metadata = [read.get(path, Metadata()) for path in paths]
    events = events_of(metadata, options)
    dataset = replace(dataset, notes=dataset.notes + metadata_notes(paths, metadata, events))
    if not np.any(events >= 0):
        return dataset
    train, test = np.split(events, [len(dataset.train)])
    return replace(
        dataset,
        train=replace(dataset.train, groups=train),
        test=None if dataset.test is None else replace(dataset.test, groups=test),
    )


def _text(tags: Mapping[int, object], tag: int) -> str:
    value = tags.get(tag)
    return value.strip("\0 ") if isinstance(value, str) else ""


def _time(tags: Mapping[int, object]) -> float | None:
    """Return the time of the exposure. That of the last change serves only where a camera wrote it, and no editor."""
    unedited = _text(tags, _MAKE) and not _text(tags, _SOFTWARE)
    for tag in (_TAKEN, _DIGITISED, *[_MODIFIED] * bool(unedited)):
        with suppress(ValueError):
            parts = map(int, re.findall(r"\d{1,4}", _text(tags, tag))[:6])
            year, month, day, hour, minute, second = parts
            fraction = _text(tags, _SUBSECONDS)
            seconds = datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
            return seconds + (float(f"0.{fraction}") if fraction.isdecimal() else 0)
    return None


def _raw_time(file: IO[bytes]) -> float | None:
    """Return the time that LibRaw finds, for the raw formats that are not TIFFs."""
    import rawpy

    with rawpy.imread(file) as raw:
        taken = raw.other.timestamp
    return taken.replace(tzinfo=UTC).timestamp() if taken.year > 1970 else None
