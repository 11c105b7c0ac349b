"""`SortPlan`: all that a sort will do to files, worked out without changing any."""

import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, get_args

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import check_word
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.dataset import Skipped
from nbgui.core.data.pictures import Pictures
from nbgui.core.export.sorting.destination import Destination, How, Placement
from nbgui.core.export.sorting.names import UNSURE, folder_names
from nbgui.core.export.sorting.photos import Photo, gather
from nbgui.core.export.sorting.running import FileChange, run_steps
from nbgui.core.export.sorting.sidecars import plan_sidecars
from nbgui.core.io.companions import Photos
from nbgui.core.io.folders import library_of, walk_files
from nbgui.core.io.xmp import ClassKeyword
from nbgui.core.models.final_labels import FinalLabels
from nbgui.core.project.journal import Journal, Step
from nbgui.core.project.project import Project


class SortOptions(NamedTuple):
    """What a sort is to do. `Answers.plan` describes the fields."""

    folder: Path | None
    how: How = "copy"
    keep_folders: bool = False
    unsure: float = 0.0
    xmp: bool = False


@dataclass(frozen=True, eq=False)
class SortPlan:
    """What sorting would do to the files. Nothing changes until `carry_out`.

    Attributes
    ----------
    counts : Counter of str
        The number of pictures that each class's folder will hold. Identical ones of one name count once.
    left : tuple of Skipped
        The files that stay as they are although they do not fit the labels, each with its reason.
    notes : tuple of str
        Sentences on those files, and on whatever else is not done as it was asked for.
    """

    changes: tuple[FileChange, ...]
    counts: Counter[str]
    strangers: Counter[str]
    """The number of further pictures in each folder, which are among `left`."""
    left: tuple[Skipped, ...]
    notes: tuple[str, ...]
    sorted_to: tuple[str, ...]
    """Where each picture will be; empty where there is no destination."""
    steps: tuple[Step, ...]
    contents: Mapping[Step, Callable[[], bytes]]
    journal: Journal
    """The journal as it was when the plan was made."""
    project: Project | None

    @property
    def has_work(self) -> bool:
        """Whether there is a file to change, or an interrupted sort to close."""
        return bool(self.steps or self.journal.pending)

    def listing(self) -> list[FileChange]:
        """List the files for the user to look through.

        Returns
        -------
        list of FileChange
            The removals, the files that are left, the other changes, and last the files that are in place already.
        """
        order = {"remove": 0, "leave": 1, "keep": 3}
        left = (FileChange(each.input, each.input, "leave") for each in self.left)
        return sorted([*left, *self.changes], key=lambda change: order.get(change.action, 2))

    def records(self) -> Iterator[dict[str, str]]:
        """Yield what happens to each file.

        Yields
        ------
        dict
            The file as `input`, its place as `to`, and the `action`, as in `files` of `nbgui sort --json`.
        """
        return (change.record() for change in self.changes)

    def carry_out(self, progress: Progress = SILENT) -> "SortPlan":
        """Change the files. If that is interrupted, a new plan completes it, and `undo_sort` takes it back.

        Parameters
        ----------
        progress : Progress, optional
            Receives reports, and can cancel.

        Returns
        -------
        SortPlan
            The plan, with any further notes.
        """
        notes = run_steps(self.steps, self.contents, self.journal, self.project, progress)
        return replace(self, notes=self.notes + notes)


def make_plan(
    pictures: Pictures,
    final: FinalLabels,
    names: Sequence[str],
    options: SortOptions,
    project: Project | None,
    progress: Progress,
) -> SortPlan:
    """Plan the sort of pictures that go by those names. `project` is the one that they are from, if any."""
    check_word("how", options.how, get_args(How))
    if (options.how == "move" or options.xmp) and (project is None or project.file is None):
        raise NbguiError(tr("Only a project’s own pictures can be moved or given keywords, for it keeps the journal."))
    journal = Journal.read(project.file if project else None)
    try:
        planner = _Planner(gather(pictures, project, journal, progress), names, final, options, progress)
        if options.xmp:
            planner.add_keywords()
        if options.folder is not None:
            planner.add_folders(Path(os.path.realpath(options.folder.expanduser())), journal, project)
    except OSError as error:
        raise NbguiError(tr("Could not read {path}: {reason}.", path=error.filename, reason=error.strerror)) from error
    return SortPlan(
        tuple(planner.changes),
        planner.counts,
        planner.strangers,
        tuple(planner.left),
        (*planner.notes, *left_notes(planner.left)),
        tuple(planner.sorted_to),
        tuple(planner.steps),
        planner.contents,
        journal,
        project,
    )


def left_notes(left: Iterable[Skipped]) -> list[str]:
    """Return a sentence for each reason why files are left as they are."""
    return _grouped(
        left,
        lambda count, **fields: tr_count(
            "{count:,} file is left as it is ({reason}): {names}.",
            "{count:,} files are left as they are (for each, {reason}): {names}.",
            count,
            **fields,
        ),
    )


def _grouped(files: Iterable[Skipped], sentence: Callable[..., str]) -> list[str]:
    names = defaultdict(list)
    for each in files:
        names[each.reason].append(legible(Path(each.input).name))
    return [sentence(len(each), reason=reason, names=listed(each, 3)) for reason, each in names.items()]


@dataclass(eq=False)
class _Planner:
    photos: list[Photo]
    names: Sequence[str]
    final: FinalLabels
    options: SortOptions
    progress: Progress
    steps: list[Step] = field(default_factory=list)
    contents: dict[Step, Callable[[], bytes]] = field(default_factory=dict)
    changes: list[FileChange] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    strangers: Counter[str] = field(default_factory=Counter)
    left: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sorted_to: list[str] = field(default_factory=list)

    def add_keywords(self) -> None:
        final, unsure, refused = self.final, self.final.unsure(self.options.unsure), []
        for row, photo in enumerate(self.photos):
            self.progress.step(tr("Reading keywords"), row, len(self.photos))
            has_class = final.labels[row] >= 0 and not unsure[row]
            keyword = ClassKeyword(final.classes[final.labels[row]], not final.from_user[row]) if has_class else None
            try:
                for sidecar, step in plan_sidecars(photo, keyword):
                    self._add(photo.picture.path, Placement(sidecar, sidecar.path, step))
            except NbguiError as error:
                refused.append(Skipped(self.names[row], str(error)))
        self.notes += _grouped(
            refused,
            lambda count, **fields: tr_count(
                "{count:,} picture gets no keyword ({reason}): {names}.",
                "{count:,} pictures get no keyword (for each, {reason}): {names}.",
                count,
                **fields,
            ),
        )

    def add_folders(self, root: Path, journal: Journal, project: Project | None) -> None:
        options, unsure, names = self.options, self.final.unsure(self.options.unsure), folder_names(self.final.classes)
        tops = [
            UNSURE if is_unsure else names[label] for label, is_unsure in zip(self.final.labels, unsure, strict=True)
        ]
        folders = [
            root.joinpath(top, *each.subfolders * options.keep_folders)
            for top, each in zip(tops, self.photos, strict=True)
        ]
        class_folders = {root / name for name in (*names, UNSURE)}
        for folder in {*class_folders, *folders}:
            check_folder(folder, project)
        destination, first, copied = Destination(str(root), journal, self.photos), len(self.steps), []
        for row, (photo, folder) in enumerate(zip(self.photos, folders, strict=True)):
            self.progress.step(tr("Making a plan"), row, len(self.photos))
            how = "copy" if photo.why_fixed else options.how
            copied += [Skipped(self.names[row], photo.why_fixed)] * (how != options.how)
            path = Path(photo.picture.path)
            is_here = destination.was_moved_here(photo) or not class_folders.isdisjoint(path.parents)
            if how != "move" and is_here and path.parent != folder:
                placements = destination.leave(photo)
                self.left.append(Skipped(photo.picture.path, tr("it was moved here, so only a move can sort it again")))
            else:
                placements = destination.place(photo, folder, how)
            for placement in placements:
                self._add(placement.member.path or self.names[row], placement)
            self.sorted_to.append(placements[-1].target)
        self.steps[first:first] = _new_folders(self.steps[first:], root)
        _check_drive(self.steps[first:], root)
        self.counts.update(Path(path).relative_to(root).parts[0] for path in set(self.sorted_to))
        self.notes += _grouped(
            copied,
            lambda count, **fields: tr_count(
                "{count:,} picture is copied instead ({reason}): {names}.",
                "{count:,} pictures are copied instead (for each, {reason}): {names}.",
                count,
                **fields,
            ),
        )
        self.left += destination.conflicts
        self._add_removals(root, destination, {*names, UNSURE})

    def _add_removals(self, root: Path, destination: Destination, tops: set[str]) -> None:
        """Plan the removal of outdated copies, and list whatever else the classes' folders will hold."""
        staying = []
        for removal in destination.removals():
            self.progress.check()
            if isinstance(removal, Skipped):
                staying.append(removal)
            else:
                self.steps.append(removal)
                self.changes.append(FileChange(removal.source or removal.key, removal.target, "remove"))
        known = {*destination.claimed, *(each.input for each in staying)}
        known |= {path for step in self.steps for path in (step.source, step.target)}
        folders = [root / top for top in sorted(tops) if (root / top).is_dir()]
        others = (
            path for folder in folders for path in map(str, walk_files(folder, self.progress)) if path not in known
        )
        staying += [Skipped(path, tr("it is not from this sort")) for path in others]
        self.left += staying
        pictures = Photos.among([Path(each.input) for each in staying]).pictures
        self.strangers.update(path.relative_to(root).parts[0] for path in pictures)

    def _add(self, name: str, placement: Placement) -> None:
        member, target, step = placement
        self.changes.append(FileChange(name, target, step.action if step else "keep"))
        if step:
            self.steps.append(step)
            if member.content and (step.action == "write" or not step.source):
                self.contents[step] = member.content


def check_folder(folder: Path, project: Project | None) -> None:
    """Refuse to sort into a library, or into a folder that the project reads."""
    if library := library_of(folder):
        raise NbguiError(tr("Nothing may be written inside the library {name}: choose another folder.", name=library))
    for source in project.record.sources if project else ():
        if source.holds_files and Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(source.path)):
            raise NbguiError(
                tr(
                    "Files in {target} would be taken for new pictures in {folder}: choose a folder outside it.",
                    target=folder,
                    folder=source.path,
                )
            )


def _new_folders(steps: Sequence[Step], root: Path) -> list[Step]:
    wanted = {Path(step.target).parent for step in steps}
    missing = {each for folder in wanted for each in (folder, *folder.parents) if not os.path.lexists(each)}
    return [Step("folder", "", str(folder), str(root)) for folder in sorted(missing)]


def _check_drive(steps: Sequence[Step], root: Path) -> None:
    """Refuse hard links to another drive, and more data than the destination's drive has room for."""
    existing = next(each for each in (root, *root.parents) if each.exists())
    drive, needed = existing.stat().st_dev, 0
    for step in steps:
        if step.source and Path(step.source).exists():
            status = Path(step.source).stat()
            if step.action == "link" and status.st_dev != drive:
                text = tr("Hard links cannot lead to another drive: copy the pictures, or choose a folder on theirs.")
                raise NbguiError(text)
            needed += status.st_size * (step.action == "copy" or (status.st_dev != drive and not step.existed))
    if needed > (free := shutil.disk_usage(existing).free):
        text = tr(
            "The sort needs {needed:,} MB, and {folder} has {free:,} MB free.",
            needed=-(-needed // 10**6),
            folder=existing,
            free=free // 10**6,
        )
        raise NbguiError(text)
