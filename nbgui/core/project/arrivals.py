"""Noticing the pictures that have arrived in a project's folders since it was opened."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.companions import Photos, exports_of
from nbgui.core.io.folders import walk_folders
from nbgui.core.io.picture_types import is_unsupported
from nbgui.core.project.catalogue import stamp_of
from nbgui.core.project.project import Project
from nbgui.core.project.record import Stamp

_RECENT_NS = 3 * 10**9


@dataclass(frozen=True)
class Arrivals:
    """The result of one look at the folders. It is polled, for network drives announce no changes."""

    folders: Mapping[str, int] = field(default_factory=dict)
    """Folder → when its list of files last changed."""
    unknown: Mapping[str, Stamp] = field(default_factory=dict)
    """The picture files that the project lacks."""
    settled: tuple[str, ...] = ()
    """Those of them that were the same at the look before, and so are no longer being written."""

    def after_looking(self, project: Project, progress: Progress = SILENT) -> "Arrivals":
        """Return the next result. The folders are listed only if one has changed, or a new file is still growing."""
        roots = [each.path for each in project.record.sources if each.holds_files and Path(each.path).is_dir()]
        unchanged = all(_changed_at(folder) == then for folder, then in self.folders.items())
        if unchanged and {*roots} <= self.folders.keys() and len(self.settled) == len(self.unknown):
            return self
        files = [file for _, file in project.record.files.items()]
        known = {*(file.path for file in files), *(each.input for each in project.skipped)}
        folders, unknown, present = {}, dict[str, Stamp](), set[str]()
        for root in roots:
            with suppress(NbguiError):  # A folder that cannot be read is reported when the project is opened.
                for folder, names in walk_folders(Path(root), progress):
                    folders[str(folder)] = _sure_time(str(folder))
                    present.update(f"{folder}{os.sep}{name}" for name in names)
                    new = Photos.in_folders([(folder, names)], known).pictures
                    unknown |= {str(path): stamp_of(str(path)) for path in new if not is_unsupported(path)}
        for path in exports_of(known & present, list(unknown)):
            del unknown[path]
        renamed = {file.stamp[:3] for file in files if file.path not in present}
        unknown = {path: stamp for path, stamp in unknown.items() if stamp[:1] > (0,) and stamp[:3] not in renamed}
        return Arrivals(folders, unknown, tuple(path for path in unknown if self.unknown.get(path) == unknown[path]))


def _sure_time(folder: str) -> int:
    """Return when a folder changed, or −1 if that is so recent that its listing may have missed the change."""
    changed_at = _changed_at(folder)
    return -1 if abs(time.time_ns() - changed_at) < _RECENT_NS else changed_at


def _changed_at(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns  # noqa: PTH116  # Much faster than Path.
    except OSError:
        return 0
