"""The file that remembers a data set's edits, reading options and runs. `docs/stored-files.md` describes it."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from nbgui.core.base.atomic import replacing
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.locations import user_folder
from nbgui.core.base.settings import Settings
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Run
from nbgui.core.project.edits import Edits

FORMAT_VERSION = 1


@dataclass(frozen=True)
class RunSummary:
    """One line of a data set's history. Training again with `settings` brings the run back."""

    settings: Settings
    train_count: int
    accuracy: float
    interval: tuple[float, float]
    calibration_error: float
    seconds: float = field(compare=False)

    @classmethod
    def of(cls, run: Run) -> "RunSummary | None":
        if (metrics := run.metrics) is None:
            return None
        count = len(run.dataset.train)
        return cls(
            run.model.settings, count, metrics.accuracy, metrics.interval, metrics.calibration_error, run.seconds
        )


@dataclass(frozen=True)
class Record:
    key: str
    options: ReadOptions = field(default_factory=ReadOptions)
    edits: Edits = field(default_factory=Edits)
    held_out: tuple[str, ...] = ()
    """The ids of the files that were set aside for testing when the folder was first opened."""
    runs: tuple[RunSummary, ...] = ()


class DamagedRecord(NbguiError):
    """The file could not be understood, and has been set aside."""


def record_path(key: str) -> Path:
    return user_folder() / "edits" / f"{hashlib.sha256(key.encode(errors='surrogatepass')).hexdigest()[:24]}.json"


def write_record(record: Record) -> None:
    fields = {**vars(record), "edits": vars(record.edits)}
    with replacing(record_path(record.key)) as file:
        file.write(json.dumps({"format_version": FORMAT_VERSION, **fields}, default=asdict).encode())


def read_record(key: str) -> Record:
    """What is remembered under that key; a blank record where nothing is."""
    path = record_path(key)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise NbguiError("Your edits to this data set were saved by a newer nbgui: upgrade to open it.")
        return _parse(key, stored)
    except (FileNotFoundError, NotADirectoryError):
        return Record(key)
    except OSError as error:
        raise NbguiError(f"Could not read your edits in {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        aside = path.rename(path.with_suffix(f".damaged-{time.time_ns()}"))
        raise DamagedRecord(f"Your earlier edits could not be read. Their file is kept as {aside}.") from error


def _parse(key: str, stored: dict[str, Any]) -> Record:
    edits = Edits(**_tupled(stored["edits"]))
    texts = [*edits.names.values(), *edits.added, *edits.kept, *stored["held_out"]]
    texts += [target for target in (*edits.merged.values(), *edits.placed.values()) if target is not None]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("edits")
    runs = (RunSummary(Settings(**run.pop("settings")), **_tupled(run)) for run in stored["runs"])
    return Record(key, ReadOptions(**_tupled(stored["options"])), edits, tuple(stored["held_out"]), tuple(runs))


def _tupled(fields: dict[str, Any]) -> dict[str, Any]:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {name: frozen(value) for name, value in fields.items()}
