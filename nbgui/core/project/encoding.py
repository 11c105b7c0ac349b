"""Converting a record's values to JSON and back. A project may come from anyone, so what is read is checked."""

import base64
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Any

from nbgui.core.base.settings import Settings
from nbgui.core.data.conventions import Conventions
from nbgui.core.io.archives import member_path, readable_path
from nbgui.core.io.loading import SAMPLES
from nbgui.core.io.metadata import Metadata
from nbgui.core.io.options import ReadOptions
from nbgui.core.project.record import FACTS, DataSource, Offer, PictureFile, RunSummary

_OPTIONAL_TEXT = (str, NoneType)
_PLAIN: dict[str, Any] = {
    **dict.fromkeys(("name", "names", "described", "advised", "groups"), str),
    **dict.fromkeys(("class_column", "merged", "placed"), _OPTIONAL_TEXT),
    **dict.fromkeys(("is_pile", "held_out", "kept", "guessed"), bool),
    **dict.fromkeys(("draws", "check", "drawn_before", "labelled_before"), int),
    "view": object,
}
_FILE_TYPES = {(str, list, str, label, str, bool, bool, str) for label in _OPTIONAL_TEXT}
_LARGEST_COUNT = 2**53


class Encoding:
    """The converter between a record's values and their JSON forms.

    Paths are stored relative to `folder`, with `/` between their parts; with no folder, in full. A picture from a zip
    is stored as if the zip were a folder, because its place in the cache does not last.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._relative_folder, self._absolute_folder = cache(self._relative), cache(self._absolute)
        self._member_folder, self._readable_folder = cache(member_path), cache(readable_path)
        self._file_folder = cache(lambda stored: os.path.join(readable_path(self._absolute(stored)), ""))  # noqa: PTH118

    def encode(self, kind: str, key: str, value: Any) -> Any:
        """Return the value of the entry with that kind and key in a form that `json.dumps` takes."""
        match key if kind == FACTS else kind:
            case "files":
                return [self._path_to_store(_in_folder(value.path, self._member_folder)), *value[1:]]
            case "sources":
                return [asdict(each) | {"path": self._path_to_store(each.path)} for each in value]
            case "options":
                return asdict(_with_test(value, self._path_to_store))
            case "settings" | "runs" | "conventions":
                return value and asdict(value)
        return value

    def decode(self, kind: str, key: str, value: Any) -> Any:
        """Undo `encode`. A malformed value raises `TypeError`, `ValueError`, `LookupError` or `NbguiError`."""
        match name := key if kind == FACTS else kind:
            case "files":
                path, stamp, digest, label, role, *rest = value
                if tuple(map(type, value)) not in _FILE_TYPES or not {*map(type, stamp)} <= {int} or "\0" in path:
                    raise TypeError(name)
                folder, _, file_name = path.rpartition("/")
                is_plain = self._folder is not None and file_name not in ("", ".", "..") and path not in SAMPLES
                path = (
                    self._file_folder(folder) + file_name
                    if is_plain
                    else _in_folder(self._stored_path(path), self._readable_folder)
                )
                digest = bytes.fromhex(digest).hex()
                return PictureFile(path, tuple(stamp), digest, label and sys.intern(label), sys.intern(role), *rest)
            case "sources":
                return tuple(
                    replace(DataSource(**_tupled(each)), path=self._stored_path(each["path"])) for each in value
                )
            case "options":
                return _with_test(decode_options(value), self._stored_path)
            case "settings":
                return _decode_settings(value)
            case "runs":
                return decode_run(value)
            case "conventions":
                return value and Conventions(**_tupled(value))
            case "metadata":
                camera, seconds, is_cut_short, folder = value
                seconds = None if seconds is None else float(seconds)
                return Metadata(_typed(camera, str), seconds, bool(is_cut_short), _typed(folder, str))
            case "offers":
                offer = Offer(*value)
                if not isinstance(offer.class_key, str) or not all(
                    0 <= _typed(each, int) < _LARGEST_COUNT for each in offer[1:]
                ):
                    raise ValueError(name)
                return offer
            case "pools":
                if int(key) < 1 or str(int(key)) != key or len(base64.b64decode(value, validate=True)) % 8:
                    raise ValueError(name)
                return value
            case "classes" | "rejected":
                return tuple(_typed(each, str) for each in value)
        if _PLAIN[name] is int and not 0 <= value < _LARGEST_COUNT:
            raise ValueError(name)
        return _typed(value, _PLAIN[name])

    def _path_to_store(self, path: str) -> str:
        if self._folder is None or path in SAMPLES:
            return path
        if f"{self._folder}{os.sep}".startswith(path + os.sep):
            return f"{self._relative(path)}/"  # Without the folder's own name, which may change.
        folder, name = os.path.split(path)
        return f"{self._relative_folder(folder)}/{name}"

    def _stored_path(self, stored: str) -> str:
        if "\0" in _typed(stored, str):
            raise ValueError(stored)
        if self._folder is None or stored in SAMPLES:
            return stored
        folder, _, name = stored.rpartition("/")
        if name in ("", ".", ".."):
            return self._absolute_folder(stored)
        return os.path.join(self._absolute_folder(folder), name)  # noqa: PTH118  # Ten times as fast as Path.

    def _relative(self, folder: str) -> str:
        assert self._folder is not None
        return relative_path(folder, self._folder)

    def _absolute(self, stored: str) -> str:
        assert self._folder is not None
        return os.path.normpath(self._folder / stored)


def relative_path(path: str, folder: Path) -> str:
    """Return the path relative to the folder, with `/` between its parts; in full if it is on another drive."""
    same_drive = Path(path).drive.lower() == folder.drive.lower()
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


def decode_options(stored: dict[str, Any]) -> ReadOptions:
    options = ReadOptions(**_tupled(stored))
    for text in (options.test, options.data_var, options.label_var, options.shape, options.order, options.encoding):
        _typed(text, _OPTIONAL_TEXT)
    names = *(options.class_names or ()), *(options.test_folders or ()), *(name for name, _ in options.columns)
    for text in (options.class_column or "", options.label_file or "", *names):
        _typed(text, str)
    _typed(options.seed, int), _typed(options.class_level or 1, int)
    return options


def decode_run(stored: dict[str, Any]) -> RunSummary:
    low, high = map(float, stored["interval"])
    error, seconds = float(stored["calibration_error"]), float(stored["seconds"])
    settings = _decode_settings(stored["settings"])
    return RunSummary(settings, int(stored["train_count"]), float(stored["accuracy"]), (low, high), error, seconds)


def _decode_settings(stored: dict[str, Any]) -> Settings:
    settings = replace(Settings(**stored), weights=None)
    _typed(settings.features, str), _typed(settings.seed, int), _typed(settings.size, (int, NoneType))
    return settings


def _in_folder(path: str, convert: Callable[[str], str]) -> str:
    """Return the path with its folder converted."""
    folder, name = os.path.split(path)
    return path if (converted := convert(folder)) == folder else os.path.join(converted, name)  # noqa: PTH118


def _with_test(options: ReadOptions, convert: Callable[[str], str]) -> ReadOptions:
    return options if options.test is None or options.test == "none" else replace(options, test=convert(options.test))


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(type(value))
    return value


def _tupled(stored: dict[str, Any]) -> dict[str, Any]:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {name: frozen(value) for name, value in stored.items()}
