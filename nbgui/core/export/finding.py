"""Looking for pictures and for slips among the labels. This is what `nbgui find` and `nbgui doubts` do."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Rows
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.cells import fold, tidy
from nbgui.core.export.loading import load_pile
from nbgui.core.export.naming import ready_for_words
from nbgui.core.export.project_results import check_count
from nbgui.core.io.file_pictures import FilePictures, Known, open_pictures
from nbgui.core.io.folders import find_pictures
from nbgui.core.pile.doubts import LabelDoubt, doubtful_labels
from nbgui.core.pile.search import Search, candidates, offering
from nbgui.core.pile.words import knows_words, words_for
from nbgui.core.project.api import Name
from nbgui.core.project.label_files import with_classes
from nbgui.core.project.project import Project
from nbgui.core.strategies import SemiSupervised


@dataclass(frozen=True, eq=False)
class Candidates:
    """The pictures likeliest to be wanted, best first."""

    project: Project
    rows: Rows
    scores: Floats
    search: Search | None
    """The state of the search for a class; None for a search without one."""
    features: str
    """The kind of features that was used."""

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield each candidate's `input` and `score`."""
        for row, score in zip(self.rows.tolist(), self.scores.tolist(), strict=True):
            yield {"input": legible(self.project.input(row)), "score": score}

    @property
    def found(self) -> int | None:
        return self.search.found if self.search else None

    @property
    def looked_at(self) -> int | None:
        return self.search.looked_at if self.search else None

    @property
    def at_most_left(self) -> int | None:
        return self.search.at_most_left() if self.search else None


@dataclass(frozen=True, eq=False)
class Doubts:
    """The user's labels that are likeliest to be wrong, worst first."""

    project: Project
    doubts: tuple[LabelDoubt, ...]

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield each one's `input`, `label` and `suggestion`. "None of these" is None."""
        project, names = self.project, dict(enumerate(self.project.classes))
        for row, suggestion, _ in self.doubts:
            label = names.get(int(project.labels[row]))
            yield {"input": legible(project.input(row)), "label": label, "suggestion": names.get(suggestion)}


def find(
    project: Project | Name,
    class_name: str | None = None,
    *,
    like: Name | Iterable[Name] = (),
    words: str = "",
    count: int = 10,
    weights: str | None = None,
    progress: Progress = SILENT,
) -> Candidates:
    """List the pictures that are likeliest to be of a class, like some examples, or as some words describe.

    Answer with `label_pictures`, and call this again. The project notes which pictures were offered for a class, for
    only the answers to those can bound how many are left.

    Parameters
    ----------
    project : Project or path
        An open project, a project file or a pack.
    class_name : str, optional
        The class that is wanted. Pictures that have a label, or were rejected for this class, are left out.
    like : path or iterable of paths, optional
        Pictures or folders of examples, which need not be in the project. They are left out too.
    words : str, optional
        A description of what is wanted. It downloads the network that knows words, 1.5 GB, and measures the pile
        with it. The project's settings stay as they are.
    count : int, default 10
        How many to list, at most.
    weights : str, optional
        A folder that holds the pretrained weights.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Candidates
        It has `records()`, and for a class `found`, `looked_at` and `at_most_left`, a 95% bound.
    """
    check_count(count)
    paths = [Path(each) for each in ([like] if isinstance(like, str | PathLike) else like)]
    words = tidy(words or "")
    if class_name is None and not paths and not words:
        raise NbguiError(tr("Say what to find: a class, pictures that are like it, or words."))
    project, settings = load_pile(project, weights, progress, measures=not words)
    examples = example_pictures(project, paths, progress)
    settings = ready_for_words(settings, progress) if words else settings
    if class_name is not None and (paths or words) and fold(class_name) not in map(fold, project.classes):
        project = project.edited(with_classes(project, [class_name])[0]).save()
    label = None if class_name is None else _label_of(project, class_name)
    search = Search.of(project, label)
    is_described = knows_words(settings) and label in dict(project.samples.descriptions)
    if not (paths or words or search.found or is_described):
        raise NbguiError(
            tr("No picture of “{name}” is here to start from: label one, or give an example.", name=class_name)
        )
    index, given = (
        SemiSupervised().pile_index(project, settings, progress),
        {str(examples.path(row)) for row in range(len(examples))},
    )
    own = project.originals.located((key, file) for key, file in project.record.files.items() if file.path in given)[0]
    embedded, texts = (
        index.embed(examples, progress) if paths else None,
        [words] if words else words_for(project, label, index),
    )
    rows, scores = candidates(index, search, embedded, count, own, progress, texts)
    if label is not None:
        with suppress(NbguiError):  # A project that cannot be written to can still be searched.
            project = project.changed(offering(project, label, index, rows)).save()
    return Candidates(project, rows, scores, None if label is None else search, index.features.settings.features)


def doubts(
    project: Project | Name, count: int = 10, *, weights: str | None = None, progress: Progress = SILENT
) -> Doubts:
    """List the user's labels that are likeliest to be slips, or to belong to a class that was added later.

    Parameters
    ----------
    project : Project or path
        An open project, a project file or a pack.
    count : int, default 10
        How many to list, at most.
    weights : str, optional
        A folder that holds the pretrained weights.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Doubts
        Its `records()` are what `nbgui doubts --json` prints.
    """
    check_count(count)
    project, settings = load_pile(project, weights, progress)
    predictions = SemiSupervised().pile_predictions(project, settings, progress)
    return Doubts(project, tuple(doubtful_labels(project, predictions, progress)[:count]))


def _label_of(project: Project, name: str) -> int:
    """Return the class of that name or, failing that, of one that differs only in letter case or spaces."""
    if name in project.classes:
        return project.classes.index(name)
    for label, other in enumerate(project.classes):
        if fold(other) == fold(name):
            return label
    text = tr("There is no class called “{name}”. The classes are {names}.", name=name, names=listed(project.classes))
    raise NbguiError(
        text
        if project.classes
        else tr("No picture of “{name}” is here to start from: label one, or give an example.", name=name)
    )


def example_pictures(project: Project, paths: list[Path], progress: Progress) -> FilePictures:
    """Return the example pictures. One that cannot be read is refused, for the search would silently be another."""
    files = [path.parent.resolve() / path.name for path in find_pictures(paths, progress)]
    pictures, skipped = open_pictures(files, progress, known=Known(conventions=project.originals.base.conventions))
    if skipped:
        raise NbguiError(
            tr("Cannot open {name}: {reason}.", name=skipped[0].input, reason=skipped[0].reason.rstrip("."))
        )
    if paths and not len(pictures):
        raise NbguiError(tr("{folder} holds no pictures.", folder=paths[0]))
    return pictures
