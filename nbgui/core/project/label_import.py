"""Reading labels for a project's pictures from a file: nbgui's own table, or another tool's table or annotations."""

from pathlib import Path

from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import listed
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.label_tables import LabelRow, read_label_table
from nbgui.core.io.labelling.from_tables import labels_from_tables
from nbgui.core.io.labelling.picture_index import PictureIndex
from nbgui.core.io.options import AmbiguousError, ReadOptions
from nbgui.core.io.questions import class_reading
from nbgui.core.project.project import Project


def read_labels(
    project: Project, path: Path, progress: Progress, options: ReadOptions = ReadOptions()
) -> tuple[list[LabelRow], tuple[Skipped, ...]]:
    """Return the rows for `find_samples`, and the pictures and cells to which another tool's file gives no label."""
    if not options.class_column and (rows := read_label_table(path, options, progress)) is not None:
        return rows, ()
    path, files = path.resolve(), [Path(each.path) for each in project.originals.entries(project.record).values()]
    found = labels_from_tables([path], path.parent, PictureIndex(files, [None] * len(files)), (), options, progress)
    if found.errors:
        raise found.errors[0]
    if not found.tables:
        raise NbguiError(tr("{name} gives no label to any picture of this project.", name=path.name))
    if found.other_columns and not (options.class_column or found.column_is_named_as_class):
        columns = {str(found.column): sorted({*found.labels.values()}), **found.other_columns}
        raise AmbiguousError(
            tr("In {name}, any of {columns} could be the class.", name=path.name, columns=listed([*columns])),
            tuple(class_reading(name, tuple(classes), options) for name, classes in columns.items()),
            Remedy("class_column", tuple(columns)),
        )
    several = (Skipped(str(files[row]), tr("it is given more than one label")) for row in sorted(found.conflicting))
    unknown = (
        Skipped(cell, tr("it names no picture of the project, or several")) for cell in dict.fromkeys(found.unmatched)
    )
    return [LabelRow(str(files[row]), label) for row, label in found.labels.items()], (*several, *unknown)
