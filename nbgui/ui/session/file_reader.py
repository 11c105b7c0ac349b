"""Reading the metadata and the digests that the open project's picture files still lack, in the background."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from nbgui.core.base.progress import Progress
from nbgui.core.io.metadata import read_all_metadata
from nbgui.core.project.catalogue import with_digests
from nbgui.core.project.originals import Originals
from nbgui.core.project.picture_files import unhashed, with_hashed
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes
from nbgui.core.project.samples import ProjectSamples
from nbgui.ui.jobs import let_window_draw
from nbgui.ui.session.saver import Saver
from nbgui.ui.session.workspace import Workspace

_CHANNEL = "digests"
_BATCH_SIZE = 250

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class FileReader:
    """The part of the session that completes the catalogue, in batches that are small enough to save at once."""

    def __init__(self, workspace: Workspace, saver: Saver) -> None:
        self._workspace, self._saver = workspace, saver

    def start(self, is_measured: bool = False) -> None:
        """Read what is lacking, and then find the events.

        Measuring a pile reads every file, so until it `is_measured` only its labelled files are hashed here.
        """
        workspace, project = self._workspace, self._workspace.project
        if project is None or not project.record.files:
            return
        everything = is_measured or not project.is_pile

        def survey(_: Progress) -> tuple[dict, dict]:
            let_window_draw()
            without_metadata = project.originals.lacking_metadata(project.record) if everything else {}
            return without_metadata, unhashed(project, everything)

        def read(lacking: tuple[dict, dict]) -> None:
            hash_files = partial(self._in_batches, iter(lacking[1].items()), with_digests, with_hashed, lambda: None)
            self._in_batches(
                iter(lacking[0].items()),
                read_all_metadata,
                lambda project, read: project.changed(Changes(metadata=read)),
                partial(self._find_events, hash_files),
            )

        workspace.jobs.start(_CHANNEL, survey, read)

    def _in_batches(
        self,
        waiting: Iterator[tuple[str, _Item]],
        work: Callable[[dict[str, _Item], Progress], _Result],
        apply: Callable[[Project, _Result], Project],
        then: Callable[[], object],
    ) -> None:
        def store(result: _Result) -> None:
            if project := self._workspace.project:
                self._workspace.revise_quietly(apply(project, result))
                self._saver.save()  # A second's worth at once would stall the window.
                self._in_batches(waiting, work, apply, then)

        if batch := dict(islice(waiting, _BATCH_SIZE)):
            self._workspace.jobs.start(_CHANNEL, partial(work, batch), store)
        else:
            then()

    def _find_events(self, then: Callable[[], object]) -> None:
        workspace = self._workspace

        def take(originals: Originals) -> None:
            project = workspace.project
            if (
                project
                and project.pictures is originals.pictures
                and originals.file_notes != project.originals.file_notes
            ):
                workspace.revise(replace(project, samples=ProjectSamples.of(originals, project.record)))
            then()

        if before := workspace.project:
            workspace.jobs.start(_CHANNEL, lambda _: before.originals.with_events(before.record), take)
