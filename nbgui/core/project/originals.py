"""A project's samples as their sources hold them, before any edit."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbgui.core.base.types import Rows
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.pictures import Pictures, PictureSubset
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.io.folders import check_picture_count
from nbgui.core.io.metadata import events_of, may_have_metadata, metadata_notes
from nbgui.core.project.catalogue import stamp_of
from nbgui.core.project.labels import REMOVED, UNLABELLED
from nbgui.core.project.record import ADDED, PictureFile, Record, Stamp

_ID_HASH = np.dtype("<u8")


def sample_key(pictures: Pictures, row: int) -> str:
    """Return the key under which edits refer to a picture.

    The key of an array's row includes a hash of it, so that an edit never lands on another array of the same name.
    """
    return pictures.id(row) if pictures.path(row) else f"{pictures.id(row)}#{pictures.digest(row).hex()[:16]}"


class ProjectPictures(PictureSubset):
    """Several `Pictures` concatenated, under the project's own ids. Digests come from the catalogue if it has them."""

    def __init__(self, parts: Sequence[Pictures], ids: Sequence[str], files: Mapping[str, PictureFile]) -> None:
        super().__init__(parts)
        self.parts, self.ids, self._files = tuple(parts), tuple(ids), files
        self.learnt: dict[int, tuple[Stamp, str]] = {}
        """Row → stamp and digest, for the files that have been hashed since these pictures were listed."""

    def id(self, row: int) -> str:
        return self.ids[row]

    def digest(self, row: int) -> bytes:
        return self.known_digest(row) or super().digest(row)

    def known_digest(self, row: int) -> bytes | None:
        stamp, digest = self.learnt.get(row) or (self._files.get(self.ids[row]) or PictureFile(""))[1:3]
        if digest and stamp_of(str(self.path(row))) == stamp:
            return bytes.fromhex(digest)
        return super().known_digest(row)

    def take(self, rows: Rows) -> Pictures:
        """Return those rows. If all are in one array, they come from the array itself, which is read without a copy."""
        start = 0
        for part in self.parts:
            inside = len(rows) and start <= np.min(rows) and np.max(rows) < start + len(part)
            if inside and part.native and part.id(0) == self.ids[start]:
                whole = np.array_equal(rows, start + np.arange(len(part)))
                return part if whole else part.take(np.asarray(rows) - start)
            start += len(part)
        return super().take(rows)


@dataclass(frozen=True, eq=False)
class Originals:
    """A project's samples and labels before any edit. Each array has an entry per picture; a table has no pictures."""

    base: Dataset
    """For a table, the data set itself. For pictures, only its name, classes, evaluation and remarks count."""
    pictures: ProjectPictures
    given: Rows
    """Each picture's original label: an index into `base.classes`, `UNLABELLED`, or `REMOVED` if added to a class."""
    added: NDArray[np.bool_]
    """A mask of the pictures that the user added, which belong to no source."""
    tested: NDArray[np.bool_]
    """A mask of the test set that came with the data, or that was drawn from an array."""
    groups: Rows
    """Each picture's group, as in `Samples.groups`; −1 for none. The groups of picture files are their events."""
    absent: tuple[str, ...] = ()
    """The keys of the catalogue's entries whose content was not found, or could not be read."""
    file_notes: tuple[str, ...] = ()
    """Sentences on the bursts, and on the files that are cut short."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Originals":
        """Return the samples of one data set, with its pictures under their own ids."""
        splits = [] if dataset.is_table else [each for each in (dataset.train, dataset.test) if each is not None]
        if dataset.unlabelled is not None:
            splits.append(Samples(dataset.unlabelled, np.full(len(dataset.unlabelled), UNLABELLED)))
        parts = [each.pictures for each in splits if len(each)] or [FilePictures([])]
        ids = [part.id(row) for part in parts for row in range(len(part))]

        def joined(values: Callable[[Samples], ArrayLike], kind: type) -> NDArray:
            return np.concatenate([[], *(np.broadcast_to(values(each), len(each)) for each in splits)]).astype(kind)

        return cls(
            dataset,
            ProjectPictures(parts, ids, {}),
            joined(lambda each: each.labels, np.intp),
            np.zeros(len(ids), bool),
            joined(lambda each: each is dataset.test, bool),
            joined(lambda each: -1 if each.groups is None else each.groups, np.intp),
        )

    def with_files(self, keys: Sequence[str], files: Mapping[str, PictureFile]) -> "Originals":
        """Return these samples followed by the pictures that have those keys in the catalogue `files`."""
        check_picture_count(len(self.pictures) + len(keys), self.base.name)
        entries, present = [files[key] for key in keys], set(keys)
        number = {name: label for label, name in enumerate(self.base.classes)}
        given = [REMOVED if each.role == "added" else number.get(each.label or "", UNLABELLED) for each in entries]
        pictures = FilePictures([each.path for each in entries], None, self.base.conventions)
        parts = [part for part in (*self.pictures.parts, pictures) if len(part)] or [pictures]
        return Originals(
            self.base,
            ProjectPictures(parts, [*self.pictures.ids, *keys], files),
            np.append(self.given, np.array(given, np.intp)),
            np.append(self.added, np.array([each.role in ADDED for each in entries], bool)),
            np.append(self.tested, np.array([each.role == "test" for each in entries], bool)),
            np.pad(self.groups, (0, len(keys)), constant_values=-1),
            tuple(key for key in self.absent if key not in present),
            self.file_notes,
        )

    def with_events(self, record: Record) -> "Originals":
        """Return these samples with the picture files grouped into events, and with the notes on their metadata."""
        rows, metadata = self.located(record.metadata.items())
        order = np.argsort(rows)
        rows, metadata = rows[order], [metadata[place] for place in order]
        paths = [record.files[self.pictures.ids[row]].path for row in rows.tolist()]
        events, groups = events_of(metadata, record.options), self.groups.copy()
        groups[rows] = np.where(events < 0, -1, rows[events])
        return replace(self, groups=groups, file_notes=metadata_notes(paths, metadata, events))

    def lacking_metadata(self, record: Record) -> dict[str, str]:
        """Return sample key → path for the picture files whose metadata has not been read yet."""
        unread = (
            key for key, file in record.files.items() if may_have_metadata(file.path) and key not in record.metadata
        )
        return {key: file.path for key, file in self.entries(record, unread).items()}

    def entries(self, record: Record, keys: Iterable[str] | None = None) -> dict[str, PictureFile]:
        """Return the catalogue's entries for the picture files that are here, or for those of them among `keys`."""
        files, here = record.files, self.rows_by_id
        if keys is None:
            return {key: file for key, file in files.items() if key in here}
        return {key: files[key] for key in keys if key in here and key in files}

    def row_of(self, key: str) -> int | None:
        """Return the row of the picture with that sample key, or None if it is not here."""
        row = self.rows_by_id.get(key, self._verified.get(key))
        if row is None and (row := self.rows_by_id.get(key.rpartition("#")[0])) is not None:
            return row if self.key_of(row) == key else None
        return row

    def key_of(self, row: int) -> str:
        """Return the sample key of the picture in that row."""
        self._verified[key := sample_key(self.pictures, row)] = row
        return key

    def located(self, entries: Iterable[tuple[str, object]]) -> tuple[Rows, list]:
        """Return the rows and the values of those (sample key, value) pairs whose pictures are here."""
        pairs = [(row, value) for key, value in entries if (row := self.row_of(key)) is not None]
        return np.array([row for row, _ in pairs], np.intp), [value for _, value in pairs]

    def encode_mask(self, mask: NDArray[np.bool_]) -> str:
        """Return a set of pictures as text that still names them after others have come and gone."""
        return base64.b64encode(self.id_hashes[mask].tobytes()).decode()

    def decode_mask(self, text: str) -> NDArray[np.bool_]:
        """Return a mask of the pictures that a text from `encode_mask` names."""
        return np.isin(self.id_hashes, np.frombuffer(base64.b64decode(text), _ID_HASH))

    @cached_property
    def has_groups(self) -> bool:
        return bool(np.any(self.groups >= 0))

    @cached_property
    def _verified(self) -> dict[str, int]:
        """Sample key → row, for the keys that `key_of` has computed, so that no content is hashed twice."""
        return {}

    @cached_property
    def id_hashes(self) -> NDArray:
        """The first eight bytes of the SHA-256 of each picture's id, by which a large set of pictures is stored."""
        digests = (hashlib.sha256(each.encode(errors="surrogatepass")).digest()[:8] for each in self.pictures.ids)
        return np.frombuffer(b"".join(digests), _ID_HASH)

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        return {each: row for row, each in enumerate(self.pictures.ids)}
