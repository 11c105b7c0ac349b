"""Carrying out a sort's steps under the project's journal, and undoing the last sort."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from nbgui.core.base.atomic import remove_abandoned_drafts
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.locations import cache_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import joined, legible, nearby
from nbgui.core.data.dataset import Skipped
from nbgui.core.export.sorting import steps as file_steps
from nbgui.core.export.sorting.names import tail_of
from nbgui.core.export.sorting.photos import companions_by_file
from nbgui.core.project.api import Name, load_project
from nbgui.core.project.catalogue import refuse_overwritten, with_digests
from nbgui.core.project.journal import Journal, Sort, Step, following
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes, Record
from nbgui.core.project.store import ProjectFile, file_stem_for

ACTION_TITLES = {
    "copy": translatable("copy"),
    "link": translatable("link"),
    "move": translatable("move"),
    "write": translatable("write"),
    "remove": translatable("remove"),
    "keep": translatable("keep"),
    "leave": translatable("leave"),
}


class FileChange(NamedTuple):
    """What happens to one file, as the user is told it."""

    input: str
    to: str
    action: str

    def record(self) -> dict[str, str]:
        return {"input": legible(nearby(self.input)), "to": legible(nearby(self.to)), "action": self.action}


@dataclass(frozen=True)
class UndoneSort:
    """What `undo_sort` did."""

    changes: tuple[FileChange, ...]
    left: tuple[Skipped, ...]
    """The files that could not be put back as they were, each with its reason."""

    def records(self) -> Iterator[dict[str, str]]:
        """Yield each changed file's `input`, `to` and `action`."""
        return (change.record() for change in self.changes)


def tally(changes: Iterable[FileChange]) -> str:
    """Return a sentence that counts the files by what happens to them."""
    counts = Counter(change.action for change in changes)
    parts = [f"{tr(title)} {counts[action]:,}" for action, title in ACTION_TITLES.items() if counts[action]]
    return tr("Files: {counts}.", counts=joined(parts)) if parts else tr("No file is concerned.")


def run_steps(
    steps: Sort,
    contents: Mapping[Step, Callable[[], bytes]],
    planned_on: Journal,
    project: Project | None,
    progress: Progress,
) -> tuple[str, ...]:
    """Take the steps, after storing them in the project's journal, and return any notes.

    An interrupted sort becomes part of this one. Without a journal, files may only be added.
    """
    if project is None or project.file is None:
        _take_all(steps, contents, progress)
        return ()
    file = project.file
    with _only_sort_of(file):
        if Journal.read(file) != planned_on:
            raise NbguiError(tr("The files have been sorted again since this plan was made."))
        journal = Journal(planned_on.finished, planned_on.settled().pending + steps)
        if not steps and not planned_on.pending:
            return ()
        try:
            record = _with_digests(project, file, steps, progress)
            journal.write(file)
        except NbguiError as error:
            if any(step.action in ("move", "remove", "write") or step.before or step.existed for step in steps):
                raise
            _take_all(steps, contents, progress)
            return (tr("This sort cannot be undone or brought up to date. {reason}", reason=error),)
        try:
            _tidy(planned_on.pending)
            _take_all(steps, contents, progress)
        finally:
            _follow(file, record, journal.pending)
        roots = {step.root for step in journal.pending}
        _remove_empty(step for step in journal.steps if step.root in roots)
        Journal(tuple(filter(None, (*journal.finished, journal.pending)))).write(file)
    return ()


def undo_sort(project: Project | Name, progress: Progress = SILENT) -> UndoneSort:
    """Take back the last sort into folders or writing of keywords, even one that was interrupted.

    Calling it again takes back the one before. A copy or a sidecar that has been changed since is left as it is.

    Parameters
    ----------
    project : Project or path
        An open project, a project file or a pack.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    UndoneSort
        Its `records()` are the `files` of `nbgui sort --undo --json`, and `left` lists what could not be put back.
    """
    project = load_project(project, progress)
    if (file := project.file) is None:
        raise NbguiError(tr("There is no sort to undo."))
    with _only_sort_of(file):
        journal = Journal.read(file)
        if not (sorts := tuple(filter(None, (*journal.finished, journal.pending)))):
            raise NbguiError(tr("There is no sort to undo."))
        steps = sorts[-1] if journal.pending else _with_later_companions(_after_renames(sorts[-1], project.record))
        for step in steps:
            if step.action == "move" and not any(Path(each).exists() for each in (step.root, step.source, step.target)):
                raise NbguiError(tr("{folder} is not there: connect its drive, and undo again.", folder=step.root))
        record = _with_digests(project, file, steps, progress)
        Journal(sorts[:-1], steps).write(file)
        _tidy(steps)
        try:
            undone = _undo_all(steps, progress)
        finally:
            _follow(file, record, steps)
        _remove_empty(steps)
        Journal(sorts[:-1]).write(file)
    return undone


def _take_all(steps: Sort, contents: Mapping[Step, Callable[[], bytes]], progress: Progress) -> None:
    _tidy(steps)
    for number, step in enumerate(steps):
        progress.step(tr("Sorting the files"), number, len(steps))
        try:
            file_steps.take(step, contents[step]() if step in contents else None)
        except (OSError, NbguiError) as error:
            raise _stopped(step, error) from error


def _undo_all(steps: Sort, progress: Progress) -> UndoneSort:
    changes, left, count = [], dict[str, Skipped](), 0
    for _, group in groupby(reversed(steps), lambda step: (step.key, step.action == "move")):
        photo = list(group)
        if any(map(file_steps.is_blocked, photo)):  # Its other files would join the photo that has taken the place.
            left |= {step.target: Skipped(step.target, tr("another file has taken its old place")) for step in photo}
            continue
        for step in photo:
            progress.step(tr("Undoing the sort"), count := count + 1, len(steps))
            try:
                if done := file_steps.undo(step):
                    changes.append(FileChange(done.source or done.key, done.target, done.action))
            except NbguiError as error:
                left[step.target] = Skipped(step.target, str(error))
            except FileNotFoundError:
                left[step.target] = Skipped(step.target, tr("its original is gone"))
            except OSError as error:
                raise _stopped(step, error) from error
    return UndoneSort(tuple(changes), tuple(left.values()))


def _stopped(step: Step, error: Exception) -> NbguiError:
    reason = str(getattr(error, "strerror", None) or error).rstrip(".")
    return NbguiError(tr("Stopped at {name}: {reason}. Nothing is lost.", name=legible(step.target), reason=reason))


@contextmanager
def _only_sort_of(file: ProjectFile) -> Iterator[None]:
    """Keep this computer's other windows and commands from sorting the same project meanwhile."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(cache_folder() / "locks" / file_stem_for(str(file.path)), timeout=0):
            yield
    except Timeout as error:
        raise NbguiError(tr("Another window or command is sorting this project.")) from error


def _with_digests(project: Project, file: ProjectFile, steps: Sort, progress: Progress) -> Record:
    """Check and hash the pictures that will move, by which they are recognised afterwards, and return the record."""
    if not file.path.exists():
        project = project.save()
    keys = (step.key for step in steps if step.is_picture and step.action in ("move", "link"))
    entries = project.originals.entries(project.record, keys)
    refuse_overwritten(entries.values(), progress)
    hashed = Changes(files=with_digests({key: each for key, each in entries.items() if not each.digest}, progress))
    if hashed:
        file.write(hashed)
    return project.record.changed(hashed)


def _follow(file: ProjectFile, record: Record, steps: Sort) -> None:
    if changes := following(record, steps, restamp=True):
        file.write(changes)


def _after_renames(steps: Sort, record: Record) -> Sort:
    """Return the steps with the present paths of the photos that the user has renamed or moved since."""
    then = {step.key: step.target if step.action == "move" else step.source for step in steps if _names_picture(step)}
    moved = {step.key for step in steps if step.action == "move"}

    def present(path: str, key: str) -> str:
        if key not in record.files or not then.get(key) or os.path.lexists(path) or os.path.lexists(then[key]):
            return path
        old, new = Path(then[key]), Path(record.files[key].path)
        sibling = new.with_name(new.stem + tail_of(Path(path).name, old.stem))
        return str(sibling) if Path(path).parent == old.parent and sibling.exists() else path

    def updated(step: Step) -> Step:
        if step.action == "move" or (step.action == "write" and step.key not in moved):
            target = present(step.target, step.key)
            return step if target == step.source else step._replace(target=target)
        return step if step.action == "write" else step._replace(source=step.source and present(step.source, step.key))

    return tuple(map(updated, steps))


def _names_picture(step: Step) -> bool:
    return step.action == "write" or (step.is_picture and step.action != "remove")


def _with_later_companions(steps: Sort) -> Sort:
    """Return the steps as if they had also moved the sidecars that the moved pictures have gained since."""
    companions_in = cache(companions_by_file)
    known, all_steps = {step.target for step in steps}, list[Step]()
    for step in steps:
        if step.action == "move" and step.is_picture:
            source, target = Path(step.source), Path(step.target)
            for path in companions_in(target.parent).get(target, ()):
                old = source.with_name(source.stem + tail_of(path.name, target.stem))
                all_steps += [Step("move", str(old), str(path), step.root, step.key)] * (str(path) not in known)
        all_steps.append(step)
    return tuple(all_steps)


def _tidy(steps: Sort) -> None:
    """Delete the hidden drafts that a killed sort may have left."""
    for folder in {os.path.dirname(path) for step in steps for path in (step.source, step.target) if path}:  # noqa: PTH120
        remove_abandoned_drafts(Path(folder))


def _remove_empty(steps: Iterable[Step]) -> None:
    """Remove the folders that those steps made, where they are empty."""
    for folder in sorted({step.target for step in steps if step.action == "folder"}, reverse=True):
        with suppress(OSError):
            Path(folder).rmdir()
