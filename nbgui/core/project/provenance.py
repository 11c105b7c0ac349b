"""Where each picture of a project comes from, and when it was taken."""

import calendar
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.base.wording import legible
from nbgui.core.io.archives import member_path
from nbgui.core.project.journal import Journal
from nbgui.core.project.project import Project

_DAY = 86_400


class Taken(NamedTuple):
    """A picture's time, by the local clock."""

    seconds: float
    """Counted from 1970."""
    is_from_camera: bool
    """Whether the camera recorded it. Otherwise it is when the file was last changed."""

    @property
    def text(self) -> str:
        return (datetime(1970, 1, 1) + timedelta(seconds=int(self.seconds))).isoformat(" ")


def time_of(project: Project, row: int) -> Taken | None:
    """Return when a picture was taken, or None if it is no file."""
    key = project.originals.pictures.ids[row]
    metadata, file = project.record.metadata.get(key), project.record.files.get(key)
    if metadata and metadata.seconds is not None:
        return Taken(metadata.seconds, True)
    if file and len(file.stamp) > 1 and 0 <= (seconds := file.stamp[1] // 10**9) < 2**34:
        return Taken(calendar.timegm(time.localtime(seconds)), False)
    return None


def folder_title(project: Project, folder: str) -> str:
    """Return a folder's path from the project's source that holds it, beginning with that source's name."""
    path = Path(member_path(folder))
    roots = [each.path for each in project.record.sources if path.is_relative_to(each.path)]
    return legible(path.relative_to(Path(min(roots, key=len)).parent).as_posix() if roots else str(path))


@dataclass(frozen=True, eq=False)
class Provenance:
    """The folder and the day of every picture. One that nbgui has moved still belongs to the folder it came from."""

    folders: tuple[str, ...]
    """The distinct folders, by `folder_title` and in order. The pictures of an array are in the folder ""."""
    folder_numbers: Rows
    days: NDArray[np.datetime64]
    """NaT for a picture that has no time."""

    @classmethod
    def of(cls, project: Project, progress: Progress = SILENT) -> Self:
        files, origins = project.record.files, Journal.read(project.file).origins()
        title: Callable[[str], str] = cache(lambda folder: folder and folder_title(project, folder))
        titles, days = [], np.full(len(project.labels), np.datetime64("NaT", "D"))
        for row, key in enumerate(project.originals.pictures.ids):
            progress.check()
            path = origins.get(key) or (file.path if (file := files.get(key)) else "")
            titles.append(title(path.rpartition(os.sep)[0]))
            if taken := time_of(project, row):
                days[row] = int(taken.seconds // _DAY)
        numbers = {each: number for number, each in enumerate(sorted(set(titles)))}
        return cls(tuple(numbers), np.array([numbers[each] for each in titles], np.intp), days)

    @property
    def span(self) -> tuple[date, date] | None:
        """The first and the last day, or None if no picture has one."""
        known = self.days[~np.isnat(self.days)]
        return (known.min().item(), known.max().item()) if len(known) else None

    def tree(self) -> list[str]:
        """Return the folders with those above them, down from where they part. It is empty if they are all one."""
        parts = [each.split("/") for each in self.folders if each]
        every = {"/".join(each[:depth]) for each in parts for depth in range(1, len(each) + 1)}
        return sorted((each for each in every if each and not self._holds_all(each)), key=lambda each: each.split("/"))

    def within(self, folder: str) -> NDArray[np.bool_]:
        """Return a mask of the pictures in that folder or below it."""
        return np.array([_is_within(each, folder) for each in self.folders], bool)[self.folder_numbers]

    def _holds_all(self, folder: str) -> bool:
        return all(_is_within(each, folder) for each in self.folders)


def _is_within(folder: str, top: str) -> bool:
    return f"{folder}/".startswith(f"{top}/")
