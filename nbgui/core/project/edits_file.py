"""Reading the JSON files in which the first release kept a data set's edits. They are never changed."""

import json
import uuid
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder
from nbgui.core.project.edits import NEW_CLASS, EditChanges
from nbgui.core.project.encoding import Encoding, decode_options, decode_run
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes, PictureFile
from nbgui.core.project.store import DamagedProject, file_stem_for


def edits_path(origin: str) -> Path:
    return user_folder() / "edits" / f"{file_stem_for(origin)}.json"


def read_edits(origin: str) -> Changes:
    """Return the contents of a data set's edits file as changes to an empty record; none if there is no file."""
    path = edits_path(origin)
    try:
        return _changes(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return Changes()
    except OSError as error:
        raise NbguiError(tr("Could not open {path}: {reason}.", path=path, reason=error.strerror)) from error
    except (ValueError, LookupError, TypeError, AttributeError, NbguiError) as error:
        message = tr("Your earlier edits could not be read. Their file is kept as {path}.", path=path)
        raise DamagedProject(message) from error


def with_inferred_edits(project: Project) -> Project:
    """Return the project with what an edits file did not record filled in.

    Every correction is taken to have followed the model's advice, and every picture not held out to be trained on.
    """
    originals, set_aside = project.originals, project.samples.split.set_aside
    advised, taken = {}, {}
    for key, into in project.edits.placed.items():
        if (row := originals.row_of(key)) is not None and originals.given[row] >= 0:
            if set_aside[row]:
                taken[key] = True
            elif not (into or "").startswith(NEW_CLASS):
                advised[key] = originals.base.classes[originals.given[row]]
    sides = project.record.held_out
    trained = dict.fromkeys((key for key in project.record.files if key not in sides) if len(sides) else (), False)
    return project.changed(Changes(edits=EditChanges(advised=advised, guessed=taken), held_out=trained))


def _changes(stored: dict[str, Any]) -> Changes:
    edits, decode = stored["edits"], Encoding(None).decode
    names, merged, placed = (
        {key: decode(kind, key, value) for key, value in edits[kind].items()} for kind in ("names", "merged", "placed")
    )
    kept, held_out = (dict.fromkeys(decode("classes", "", keys), True) for keys in (edits["kept"], stored["held_out"]))
    added = [path for path in edits["added"] if PurePosixPath(path).is_absolute() or PureWindowsPath(path).drive]
    return Changes(
        facts={"options": decode_options(stored["options"])},
        edits=EditChanges(names=names, merged=merged, placed=placed, kept=kept),
        held_out=held_out,
        files={path: PictureFile(str(Path(path)), role="added") for path in added},
        runs={uuid.uuid4().hex: decode_run(run) for run in stored["runs"]},
    )
