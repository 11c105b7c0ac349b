"""A project's runs: their history, and the current one, which is saved so that opening needs no training."""

import hashlib
import io
import json
import uuid
import zipfile
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import from_stored, to_stored, tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.io.model_file import load_model, save_model
from nbgui.core.io.options import ReadOptions
from nbgui.core.models.model import Model, Run
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.picture.training import training_values
from nbgui.core.models.predictions import Predictions
from nbgui.core.project.encoding import Encoding
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes, RunSummary

RUN_BLOB = "run"

_RUNS_KEPT = 50
_PARTS = ("train", "test", "scored")
_LARGEST_VALUES = 16 * 2**20
_LARGEST_RUN = 256 * 2**20
_UNUSABLE = (NbguiError, zipfile.BadZipFile, OSError, EOFError, LookupError, TypeError, ValueError, AttributeError)


@dataclass(frozen=True, eq=False)
class Trained:
    """A run, the state of the project that it was trained on, and the settings as they were asked for."""

    run: Run
    project: Project
    settings: Settings


def with_run(project: Project, run: Run) -> Project:
    """Return the project with the run in its history, in place of one with the same settings and number of samples."""
    if (summary := RunSummary.of(run)) is None:
        return project
    runs, mark = project.record.runs, (summary.settings, summary.train_count)
    key = next((key for key, each in runs.items() if (each.settings, each.train_count) == mark), uuid.uuid4().hex)
    oldest = list({**runs, key: summary})[:-_RUNS_KEPT]
    return project.changed(Changes(runs={key: summary, **dict.fromkeys(oldest, ABSENT)}))


def train_alike(one: Project, other: Project) -> bool:
    """Return whether models trained on two states of a project would differ in nothing but their classes' names."""
    if one.originals.base is not other.originals.base:
        return False
    edits = one.edits.changes_since(other.edits)
    return not (edits.merged or edits.placed or edits.advised or edits.guessed or edits.groups)


def renamed(trained: Trained, project: Project) -> Run:
    """Return the run of an earlier state of the project, under the names that its classes have now."""
    run, before, now = trained.run, trained.project.samples.edited, project.samples.edited
    keys, names = dict(zip(before.classes, before.keys, strict=True)), dict(zip(now.keys, now.classes, strict=True))
    gone = {name: tr("{name} (before)", name=name) if name in now.classes else name for name in run.model.classes}
    classes = tuple(names.get(keys.get(name, ""), gone[name]) for name in run.model.classes)
    if classes == run.model.classes:
        return run
    return replace(run, dataset=replace(run.dataset, classes=classes), model=replace(run.model, classes=classes))


def labelled_dataset(project: Project, classes: tuple[str, ...]) -> Dataset:
    """Return the pictures that the user has put in those classes, as the data set of a semi-supervised run."""
    numbers = np.array([classes.index(name) if name in classes else -1 for name in project.classes], np.intp)
    rows = np.flatnonzero(np.isin(project.labels, np.flatnonzero(numbers >= 0)))
    samples = Samples(project.pictures.take(rows), numbers[project.labels[rows]])
    return Dataset(project.name, classes, samples, None, "none")


def save_run(trained: Trained) -> None:
    """Store the run as the project's saved model. One too large to keep is trained again when it is next needed."""
    if (file := trained.project.file) is not None:
        content = _serialise(trained)
        file.write_blobs({RUN_BLOB: content if len(content) <= _LARGEST_RUN else None})


def load_run(project: Project, weights: str | None = None) -> Trained | None:
    """Return the saved run, or None if it is missing, damaged or of other samples. A pile's may be of older labels."""
    try:
        if project.file is None or not (content := project.file.read_blob(RUN_BLOB)):
            return None
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            if sum(member.file_size for member in stored.zip.infolist()) > limits.MODEL_BYTES:
                return None
            facts = json.loads(stored["facts"].tobytes())
            if facts["samples"] != _fingerprint(project):
                return None
            return _deserialise(project, facts, dict(stored), weights)
    except _UNUSABLE:
        return None


def lacks_train_values(run: Run) -> bool:
    """Return whether a loaded run lacks its training pictures' features, which were too many to be saved."""
    model = run.model
    if not isinstance(model, PictureModel) or run.pseudo_labelled:
        return False
    return model.features.name not in (*run.train_values, model.spaces[0].name)


def with_train_values(run: Run, progress: Progress = SILENT) -> Run:
    """Return a run that `lacks_train_values`, with its training pictures' features computed again."""
    model = run.model
    assert isinstance(model, PictureModel)
    values = training_values(model.features, model.preprocessor, run.dataset.pictures, model.settings, progress)
    return (
        replace(run, train_values={**run.train_values, model.features.name: values})
        if isinstance(values, np.ndarray)
        else run
    )


def _fingerprint(project: Project) -> str:
    """Return a hash of all that training depends on. A pile has none: its saved run serves until the next is ready."""
    if project.is_pile:
        return ""
    dataset, record, usual = project.dataset, project.record, vars(ReadOptions())
    chosen = {name: each for name, each in vars(record.options).items() if name != "test" and each != usual[name]}
    digest = hashlib.sha256(ascii((project.samples.edited.keys, chosen, dataset.evaluation)).encode())
    digest.update(ascii([each.digest for each in record.sources if each.digest and not each.holds_files]).encode())
    for samples in filter(None, (dataset.train, dataset.test, dataset.advice.before if dataset.advice else None)):
        digest.update(np.asarray([samples.labels, samples.scorable], "<i8").tobytes())
        for key in () if project.is_table else map(samples.pictures.id, range(len(samples))):
            file = record.files.get(key)
            digest.update(ascii((key, file and (file.stamp[:1], 1))).encode())  # The 1 is as older projects hashed it.
    return digest.hexdigest()


def _serialise(trained: Trained) -> bytes:
    """Return the run as the bytes of an `.npz` file."""
    run, project = trained.run, trained.project
    with TemporaryDirectory() as folder:
        save_model(run.model, path := Path(folder, "model"))
        arrays: dict[str, Any] = {"model": np.frombuffer(path.read_bytes(), np.uint8)}
    notes = () if run.pseudo_labelled else run.notes
    keys = dict(zip(project.classes, project.samples.edited.keys, strict=True))
    facts = {
        "samples": _fingerprint(project),
        "settings": Encoding(None).encode("settings", "", replace(trained.settings, weights=None)),
        "classes": [keys.get(name) for name in run.model.classes],
        "notes": [(to_stored(note), [astuple(remedy) for remedy in getattr(note, "remedies", ())]) for note in notes],
        "seconds": run.seconds,
        "missed": run.missed,
        "ids": (ids := {}),
    }
    for name in () if project.is_table else _PARTS:
        if (samples := run.fitted if name == "train" else getattr(run.dataset, name)) is not None:
            ids[name] = [samples.pictures.id(row) for row in range(len(samples))]
            arrays |= {f"{name}/{each}": getattr(samples, each) for each in ("labels", "groups", "guessed")}
    if run.predictions is not None:
        names = ("log_prior", "log_likelihood", "temperature", "novelty")
        arrays |= {f"predictions/{name}": getattr(run.predictions, name) for name in names}
    small = {name: each for name, each in run.train_values.items() if name == "lda" or each.nbytes <= _LARGEST_VALUES}
    arrays |= {f"values/{name}": each for name, each in small.items()}
    arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
    np.savez(file := io.BytesIO(), **{name: each for name, each in arrays.items() if each is not None})
    return file.getvalue()


def _deserialise(project: Project, facts: dict[str, Any], arrays: dict[str, NDArray], weights: str | None) -> Trained:
    """Rebuild a run from the contents of its `.npz` file. One that does not fit the project raises an error."""

    def under(folder: str) -> dict[str, Any]:
        return {name.removeprefix(folder): each for name, each in arrays.items() if name.startswith(folder)}

    with TemporaryDirectory() as folder:
        (path := Path(folder, "model")).write_bytes(arrays["model"].tobytes())
        model = load_model(path, weights)
    names = dict(zip(project.samples.edited.keys, project.classes, strict=True))
    # The other side of a one-class model is no class of the project's, and has no key.
    classes = tuple(
        name if key is None else names[key] for key, name in zip(facts["classes"], model.classes, strict=True)
    )
    if len(classes) != len(model.classes) or isinstance(model, PictureModel) == project.is_table:
        raise ValueError("the model does not fit the project")
    model, parts = replace(model, classes=classes), {}
    for name in facts["ids"].keys() & _PARTS:
        rows = np.array([project.originals.rows_by_id[each] for each in facts["ids"][name]], np.intp)
        parts[name] = _checked(Samples(project.pictures.take(rows), **under(f"{name}/")), model)
    pseudo_labelled = None if facts["samples"] else parts["train"]
    dataset = labelled_dataset(project, classes) if pseudo_labelled else _dataset(project, model, parts)
    stored = under("predictions/")
    predictions = replace(Predictions(**stored), temperature=float(stored["temperature"])) if stored else None
    if predictions and predictions.joint.shape != (len(dataset.evaluated or ()), len(classes)):
        raise ValueError("the predictions do not fit the samples")
    notes = tuple(
        Note(from_stored(text), *(Remedy(option, tuple(values)) for option, values in each))
        for text, each in facts["notes"]
    )
    run = Run(dataset, model, predictions, under("values/"), notes, float(facts["seconds"]), int(facts["missed"]))
    run = replace(run, pseudo_labelled=pseudo_labelled)
    return Trained(run, project, replace(Encoding(None).decode("settings", "", facts["settings"]), weights=weights))


def _checked(samples: Samples, model: Model) -> Samples:
    if len(samples.source) != len(samples) or not np.isin(samples.labels, range(len(model.classes))).all():
        raise ValueError("the labels do not fit the samples")
    return samples


def _dataset(project: Project, model: Model, parts: dict[str, Any]) -> Dataset:
    dataset = project.dataset.trainable()
    if project.is_table and dataset.test is not None and dataset.evaluation == "test":
        parts = {"test": replace(dataset.test, source=model.accept(dataset.test.source)[0])}
    return replace(dataset, **parts)
