"""Taking in what another window, or a command, has saved to a project's file."""

from dataclasses import replace

from nbgui.core.project.edits import Changes
from nbgui.core.project.ledger import ABSENT
from nbgui.core.project.project import Project
from nbgui.core.project.record import FACTS
from nbgui.core.project.store import PATIENCE


def refreshed(project: Project, patience: float = PATIENCE) -> tuple[Project, bool]:
    """The project with the others' changes, and whether it must be opened again to show them all.

    A change of its own that is not saved yet stays.
    """
    if project.file is None or not project.file.path.exists():
        return project, False
    changes, revision = project.file.read(project.revision, patience)
    if revision <= project.revision:
        return project, revision < project.revision  # Lower, where another file has taken its place.
    saved, ours = project.saved.changed(changes), project.unsaved
    theirs = saved.changes_since(project.saved)
    news = {kind: {key: each[key] for key in each if key not in ours.get(kind, ())} for kind, each in theirs.items()}
    news = {kind: each for kind, each in news.items() if each}
    return replace(project.changed(news), saved=saved, revision=revision), _alters_samples(project, news)


def _alters_samples(project: Project, changes: Changes) -> bool:
    for key, file in changes.get("files", {}).items():
        known = project.record.files.get(key)
        if file is ABSENT or known is None or (not known.digest and known.stamp != file.stamp):
            return True
        if (known.path, known.label, known.successor) != (file.path, file.label, file.successor):
            return True
    facts, sources = changes.get(FACTS, {}), project.record.sources
    return "options" in facts or [each.path for each in facts.get("sources", sources)] != [
        each.path for each in sources
    ]
