"""Describing a project's classes in words, which then guide its guesses. This is what `nbgui name` does."""

from collections.abc import Iterable, Mapping

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.cells import tidy
from nbgui.core.export.loading import load_pile
from nbgui.core.features.weights import download_missing, missing_weights
from nbgui.core.pile.words import with_words
from nbgui.core.project.api import Name
from nbgui.core.project.edits import EditChanges, Edits
from nbgui.core.project.label_files import with_classes
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.project import Project


def name_classes(
    project: Project | Name,
    names: str | Iterable[str] | Mapping[str, str | None],
    *,
    weights: str | None = None,
    progress: Progress = SILENT,
) -> Project:
    """Add classes or describe existing ones, so that their words guide the guesses, and save the project.

    This downloads the network that knows words, 1.5 GB, and makes it the project's features. No picture gets a label.

    Parameters
    ----------
    project : Project or path
        An open project, a project file or a pack.
    names : iterable of str, or mapping of str to str
        The names of the classes, or each name → a description. Without a description, the name serves.
    weights : str, optional
        A folder that holds pretrained weights, in place of their download.
    progress : Progress, optional
        Receives reports, and can cancel.

    Returns
    -------
    Project
        The project with those classes.
    """
    described = names if isinstance(names, Mapping) else dict.fromkeys([names] if isinstance(names, str) else names)
    if not described:
        raise NbguiError(tr("A class needs a name."))
    project, settings = load_pile(project, weights, progress, measures=False)
    edits = describing(project, described)
    return project.edited(edits).with_settings(ready_for_words(settings, progress)).save()


def ready_for_words(settings: Settings, progress: Progress = SILENT) -> Settings:
    """Return the settings with features that know words, after downloading whatever those lack."""
    settings = with_words(settings)
    download_missing(missing_weights(settings, for_words=True), settings.weights, progress)
    return settings


def describing(project: Project, descriptions: Mapping[str, str | None], *, only: bool = False) -> Edits:
    """Return the edits that give those classes their words. With `only`, every other class loses its own."""
    edits, keys = with_classes(project, descriptions)
    label_of, present = project.samples.edited.label_of, written_words(project)
    new = {keys[name]: tidy(text or "") for name, text in descriptions.items()}
    labels = {label_of[key]: text for key, text in new.items() if key in label_of}
    # A merged class keeps the words of all its parts until the user changes them.
    same = {label for label, text in labels.items() if present.get(project.classes[label]) == text}
    old = (key for key in edits.described if label_of.get(key) not in same and (only or label_of.get(key) in labels))
    changes = dict.fromkeys(old, ABSENT) | {key: text for key, text in new.items() if label_of.get(key) not in same}
    return edits.changed(EditChanges(described=changes))


def written_words(project: Project) -> dict[str, str]:
    """Return the name of each class that has words → its description, which is empty where the name serves."""
    texts: dict[str, list[str]] = {}
    for label, text in project.samples.descriptions:
        texts.setdefault(project.classes[label], []).append(text)
    return {name: "" if each == [name] else "; ".join(each) for name, each in texts.items()}


def parse_names(lines: Iterable[str], classes: Iterable[str] = ()) -> dict[str, str]:
    """Read texts of the form NAME or NAME=DESCRIPTION. The name of one of `classes` may have its own equals sign."""
    described, whole = {}, sorted((name for name in classes if "=" in name or "＝" in name), key=len, reverse=True)
    for line in filter(None, map(tidy, lines)):
        known = next((name for name in whole if line.startswith(name)), "")
        name, _, text = line.removeprefix(known).replace("＝", "=", 1).partition("=")
        described[tidy(known + name)] = tidy(text)
    return described
