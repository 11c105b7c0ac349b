"""What has become of the labels of pictures whose content is not among the project's files."""

from typing import NamedTuple

from nbgui.core.project.catalogue import successors
from nbgui.core.project.edits import UNLABELLED_PLACE
from nbgui.core.project.labels import REMOVED
from nbgui.core.project.overlay import EditedLabels, Overlay
from nbgui.core.project.record import ADDED, Record


class Absences(NamedTuple):
    """The absent entries of the catalogue that the user must be told of."""

    missing: dict[str, int]
    """Sample key → label, for the pictures that have gone. An unreadable file counts only if it has a class."""
    withheld: dict[str, str]
    """The key of each labelled picture that was overwritten → the key of what its file holds now.

    The label stays with the old content until the user keeps it for the new one, or decides otherwise about that.
    """

    @classmethod
    def of(cls, overlay: Overlay, record: Record, labelling: EditedLabels) -> "Absences":
        files, edits, found = record.files, record.edits, cls({}, {})
        for key in overlay.absent:
            if (file := files.get(key)) is None:
                continue
            given = None if file.role in ADDED else UNLABELLED_PLACE if file.label is None else file.label
            label = labelling.label_of.get(edits.placed.get(key, given), REMOVED)
            if label == REMOVED or file.successor == key or (label < 0 and file.broken):
                continue
            later = successors(files, key) if file.successor else []
            if not later:
                found.missing[key] = label
            elif any(edits.placed.get(each, UNLABELLED_PLACE) != UNLABELLED_PLACE for each in later):
                continue
            elif edits.has_label(key) and later[-1] in overlay.rows_by_id:
                found.withheld[key] = later[-1]
            elif edits.has_label(key) or (label >= 0 and files[later[-1]].broken):
                found.missing[key] = label
        return found
