"""Unpacking an archive within limits, and never outside the folder meant for it."""

import hashlib
import io
import itertools
import os
import re
import shutil
import stat
import struct
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from nbgui.core.base import limits
from nbgui.core.base.errors import Cancelled, NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.locations import cache_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io import parquet_pictures

_CHUNK_BYTES = 2**20
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075
_SUFFIXES = (".zip", ".parquet")
_MARKER = ".nbgui-names"
"""A file in each unpacked folder, with the encoding that its names were read in."""
_MACOS_METADATA = "__MACOSX"
_ARCHIVES: dict[Path, Path] = {}
"""The archive behind each folder of the cache that this process has named."""


def unpacked(archive: Path, progress: Progress = SILENT, encoding: str | None = None) -> Path:
    """Return a folder in the cache with the files of a zip, or the pictures of a Parquet file.

    It is made once, and again when the archive changes, or the `encoding` gives its members other names.
    """
    with _writing(archive):
        folder = _cache_folder_of(archive)
        reading = (encoding or "?") if _legacy_names(archive) else ""
        if (marker := folder / _MARKER).is_file() and marker.read_text() == reading:
            return folder
        for outdated in set(folder.parents[1].glob("[0-9]*")) - {folder.parent}:
            shutil.rmtree(outdated, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parents[1], ignore_cleanup_errors=True) as scratch:
            (work := Path(scratch, "files")).mkdir()
            if _is_parquet(archive):
                parquet_pictures.unpack_pictures(archive, work, progress)
            else:
                unpack(archive, work, progress, encoding if reading else None)
            (work / _MARKER).write_text(reading)
            if folder.is_dir() and not (marker.is_file() and marker.read_text() == reading):
                folder.rename(Path(scratch, "earlier"))
            try:
                work.rename(folder)
            except OSError:
                if not folder.is_dir():  # Otherwise another window was quicker.
                    raise
    return folder


def encoding_notes(archive: Path | None, encoding: str | None) -> tuple[str, ...]:
    """Return a note if a zip's names are in an unknown encoding, with those that could decode them."""
    if encoding or archive is None or not archive.is_file() or not (names := _legacy_names(archive)):
        return ()
    previews = {}
    for codec in ("gb18030", "cp932", "cp850", "cp866", "cp949", "cp950", "cp1252"):
        with suppress(UnicodeError):
            previews[codec] = "\n".join([name.decode(codec) for name in names][:: 1 + len(names) // 3])
    text = tr("The names in {name} are not UTF-8, so their letters are shown as codes such as %e7.", name=archive.name)
    return (Note(text, Remedy("encoding", tuple(previews), tuple(previews.values()))),)


def _is_parquet(archive: Path) -> bool:
    return archive.suffix.lower() == ".parquet"


def _legacy_names(archive: Path) -> tuple[bytes, ...]:
    """Return the names in a zip for which it gives no Unicode form.

    There are none if all could be UTF-8, which macOS writes without saying so. One alone may look so by chance.
    """
    status = archive.stat()
    return () if _is_parquet(archive) else _survey(archive, status.st_size, status.st_mtime_ns, status.st_ctime_ns)[1]


def member_path(path: str) -> str:
    """Return `photos.zip/inner` for a path in the cache of unpacked archives, and any other path unchanged."""
    for folder, archive in tuple(_ARCHIVES.items()):
        if f"{path}{os.sep}".startswith(f"{folder}{os.sep}"):
            return str(archive) + path.removeprefix(str(folder))
    return path


def readable_path(path: str) -> str:
    """Return the path in the cache for one such as `photos.zip/inner`, if the archive exists. Nothing is unpacked."""
    if any(suffix in path.lower() for suffix in _SUFFIXES):
        for archive in (Path(path), *Path(path).parents):
            with suppress(OSError, ValueError, NbguiError):
                if archive.suffix.lower() in _SUFFIXES and archive.is_file():
                    return str(_cache_folder_of(archive) / Path(path).relative_to(archive))
    return path


def _cache_folder_of(archive: Path) -> Path:
    """Return the archive's folder in the cache. Its name depends on the archive's content, and not on its times."""
    status, archive = archive.stat(), archive.parent.resolve() / archive.name
    home = cache_folder().resolve() / "unpacked" / hashlib.sha256(bytes(archive)).hexdigest()[:16]
    if _is_parquet(archive):
        stamps = map(Path.stat, parquet_pictures.shards_of(archive))
        version = _parquet_hash(archive, *((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in stamps))
    else:
        version = _survey(archive, status.st_size, status.st_mtime_ns, status.st_ctime_ns)[0]
    _ARCHIVES[folder := home / f"{status.st_size}-{version}" / (archive.stem.strip(". ") or "archive")] = archive
    return folder


@lru_cache
def _survey(archive: Path, *stamp: int) -> tuple[str, tuple[bytes, ...]]:
    """Return a hash of a zip's names and checksums, and its `_legacy_names`. `stamp` makes a changed file miss."""
    with _opened(archive) as opened:
        listing = [(each.filename, each.CRC, each.file_size) for each in opened.infolist()]
        names = tuple(
            name for name in map(_name_of, opened.infolist()) if isinstance(name, bytes) and not name.isascii()
        )
    is_utf8 = all(name.decode(errors="ignore").encode() == name for name in names)
    return _short_hash(listing), () if is_utf8 else names


@lru_cache
def _parquet_hash(archive: Path, *stamps: object) -> str:
    return _short_hash(parquet_pictures.fingerprint(archive))


def _short_hash(listing: object) -> str:
    return hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]


def is_outdated(path: str) -> bool:
    """Return whether a path in the cache no longer holds what its archive does. An archive that has gone passes."""
    member = member_path(path)
    return member != path and (now := readable_path(member)) != member and (now != path or not Path(path).exists())


def unpack(archive: Path, folder: Path, progress: Progress = SILENT, encoding: str | None = None) -> None:
    """Write the archive's files under `folder`, overwriting none. The whole archive is checked before any is written.

    After a refusal or a cancel some files may be there, so give a folder that can be thrown away.
    """
    with _opened(archive) as opened:
        members = _members(opened, archive.name, encoding)
        done, total = 0, sum(member.file_size for member in members.values())
        text = tr("Unpacking {name}", name=archive.name)
        for parts, member in members.items():
            target = folder.joinpath(*parts)
            with _writing(archive):
                target.parent.mkdir(parents=True, exist_ok=True)
                file = target.open("xb", buffering=0)
            with file, opened.open(member) as packed:
                progress.step(text, done, total)
                while chunk := packed.read(_CHUNK_BYTES):  # zipfile stops at the size that the member declares.
                    with _writing(archive):
                        _write_all(file, chunk)
                    done += len(chunk)
                    progress.step(text, done, total)


def _write_all(file: io.FileIO, chunk: bytes) -> None:
    """Write the whole chunk: on a disk that is nearly full, one write may take only part."""
    while chunk:
        chunk = chunk[file.write(chunk) :]


@contextmanager
def _opened(archive: Path) -> Iterator[zipfile.ZipFile]:
    """Yield the open archive, and turn any failure to read it into an `NbguiError`."""
    try:
        with zipfile.ZipFile(archive) as opened:
            yield opened
    except (NbguiError, Cancelled, MemoryError):
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise NbguiError(tr("Cannot open {name}: {reason}.", name=archive.name, reason=error.strerror)) from error
    except Exception as error:  # zipfile and its codecs report damage by many types of error.
        raise NbguiError(tr("{name} is damaged or cut short: save or download it again.", name=archive.name)) from error


@contextmanager
def _writing(archive: Path) -> Iterator[None]:
    """Turn an `OSError` in the block into an `NbguiError` that names the archive."""
    try:
        yield
    except OSError as error:
        raise NbguiError(
            tr("Could not unpack {name}: {reason}.", name=archive.name, reason=error.strerror or error)
        ) from error


def _members(opened: zipfile.ZipFile, name: str, encoding: str | None) -> dict[tuple[str, ...], zipfile.ZipInfo]:
    """Check the archive against the limits, and return its files by the parts of their paths. Links are left out."""
    members = opened.infolist()
    if len(members) > limits.ARCHIVE_MEMBERS:
        raise NbguiError(
            tr("{name} has more than the limit of {limit:,} files.", name=name, limit=limits.ARCHIVE_MEMBERS)
        )
    if sum(member.file_size for member in members) > limits.ARCHIVE_BYTES:
        raise NbguiError(
            tr(
                "{name} would unpack to more than the limit of {limit:g} GiB.",
                name=name,
                limit=limits.ARCHIVE_BYTES / 2**30,
            )
        )
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise NbguiError(tr("{name} is locked with a password: unpack it, and open what comes out.", name=name))
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise NbguiError(tr("{name} is packed by an unusual method: unpack it, and open what comes out.", name=name))
    copies: defaultdict[tuple[str, ...], dict[tuple[int, int], zipfile.ZipInfo]] = defaultdict(dict)
    for member in members:
        if not (path := _decoded(_name_of(member), name, encoding)).endswith(("/", "\\")):
            parts = _parts(path, name)
            if parts and _MACOS_METADATA not in parts and not stat.S_ISLNK(member.external_attr >> 16):
                copies[parts][member.CRC, member.file_size] = member
    # A zip may repeat a name. The last member keeps it, as in other programs, and the others are numbered.
    files = {parts: each.popitem()[1] for parts, each in copies.items()}
    for parts, each in copies.items():
        file = PurePosixPath(parts[-1])
        numbered = ((*parts[:-1], f"{file.stem} ({number}){file.suffix}") for number in itertools.count(1))
        files.update(zip((free for free in numbered if free not in files), each.values(), strict=False))
    return files


def _name_of(member: zipfile.ZipInfo) -> str | bytes:
    """Return a member's name, or its bytes where the zip does not say what they encode.

    WinRAR adds the Unicode name as an extra field, which zipfile reads only from Python 3.12.
    """
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    stored, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack("<HH", extra[:4])
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field[5:] and field[:5] == struct.pack("<BI", 1, zlib.crc32(stored)):
            return field[5:].partition(b"\0")[0].decode()
    return stored.partition(b"\0")[0]


def _decoded(path: str | bytes, name: str, encoding: str | None) -> str:
    if isinstance(path, str):
        return path
    try:
        return path.decode(encoding) if encoding else path.decode(errors="backslashreplace").replace("\\x", "%")
    except UnicodeError as error:
        text = tr("The names in {name} are not in the encoding {encoding}.", name=name, encoding=encoding)
        raise NbguiError(text, Remedy("encoding")) from error


def _parts(path: str, name: str) -> tuple[str, ...]:
    """Return the parts of a member's path, and refuse one that leads outside the folder.

    Some Windows programs separate with backslashes.
    """
    parts = tuple(part for part in re.split(r"[/\\]", path) if part not in ("", "."))
    if re.match(r"([A-Za-z]:)?[/\\]", path) or any(not part.strip(". ") for part in parts):
        raise NbguiError(tr("{name} is refused, because “{path}” would lie outside its folder.", name=name, path=path))
    return tuple(map(_for_windows, parts)) if os.name == "nt" else parts


def _for_windows(part: str) -> str:
    """Return a name that Windows accepts: without forbidden characters, and not that of a device."""
    part = re.sub(r'[<>:"|?*\x00-\x1f]', "_", part)
    return f"_{part}" if re.match(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", part, re.IGNORECASE) else part
