"""Writing and unpacking packs. A pack is one zip of a project and its pictures."""

import hashlib
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from nbgui.core.base import limits
from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.wording import legible
from nbgui.core.io.archives import unpack
from nbgui.core.io.loading import SAMPLES, data_files
from nbgui.core.project.catalogue import stamp_of, with_digests
from nbgui.core.project.journal import Journal
from nbgui.core.project.labels import REMOVED
from nbgui.core.project.persistent_map import PersistentMap
from nbgui.core.project.picture_files import check_files
from nbgui.core.project.project import Project
from nbgui.core.project.record import DataSource, PictureFile, Record
from nbgui.core.project.runs import RUN_BLOB
from nbgui.core.project.store import PROJECT_SUFFIX, ProjectFile

_PICTURES, _DATA = "pictures", "data"
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|(?<=^con|^prn|^aux|^nul)(?=\.|$)|(?<=^com\d|^lpt\d)(?=\.|$)', re.I
)


def write_pack(project: Project, path: Path, progress: Progress = SILENT) -> None:
    """Write a pack of the project and its saved model. Removed pictures and the window's state are left out."""
    check_files(project, progress)
    root = Path(Path.cwd().anchor, "pack")  # Any folder will do, for only paths from it are stored.
    record, members = _packed(project, root, progress)
    if len(members) >= limits.ARCHIVE_MEMBERS or _size(members) > limits.ARCHIVE_BYTES:
        text = tr(
            "A pack can hold {files:,} files and {size:g} GiB at most.",
            files=limits.ARCHIVE_MEMBERS,
            size=limits.ARCHIVE_BYTES / 2**30,
        )
        raise NbguiError(text)
    file = ProjectFile(root / f"{_safe_name(project.name) or 'project'}{PROJECT_SUFFIX}")
    run = project.file.read_blob(RUN_BLOB) if project.file and project.file.path.is_file() else None
    with atomic_write(path) as output, zipfile.ZipFile(output, "w", strict_timestamps=False) as archive:
        archive.writestr(file.path.name, file.content(record, {RUN_BLOB: run} if run else {}))
        for number, (target, source) in enumerate(members.items()):
            progress.step(tr("Packing"), number, len(members))
            archive.write(source, target.relative_to(root).as_posix())


def is_pack(path: Path) -> bool:
    return _project_member(path) is not None


def unpacked(path: Path, progress: Progress = SILENT) -> Path:
    """Return a pack's project file. The pack is unpacked into the user's folder once, and work on it is kept there."""
    home = unpacking_folder(path)
    # A folder whose project was deleted may still hold pictures of the user's, so the next name is taken.
    folders = (home.with_name(home.name + f"-{number}" * (number > 1)) for number in count(1))
    folder = next(each for each in folders if not each.exists() or _project_in(each))
    try:
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent, prefix=".") as draft:
                unpack(path, inner := Path(draft, "pack"), progress)
                _check_confined(path, inner)
                inner.rename(folder)
    except OSError as error:
        if not _project_in(folder):  # Otherwise another program was quicker.
            raise NbguiError(tr("Could not unpack {name}: {reason}.", name=path.name, reason=error.strerror)) from error
    return _project_in(folder)[0]


def unpacking_folder(path: Path) -> Path:
    """Return the folder for a pack's files. It is named after the zip's listing, so a moved pack keeps its work."""
    with zipfile.ZipFile(path) as archive:
        listing = [(each.filename, each.CRC, each.file_size) for each in archive.infolist()]
    return user_folder().resolve() / "packs" / hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]


def _project_member(path: Path) -> str | None:
    """Return the name of the project file in a zip, if any. In a pack that was zipped again, it is one folder down."""
    try:
        if path.suffix.lower() != ".zip" or not path.is_file():
            return None
        with zipfile.ZipFile(path) as archive:
            names = [PurePosixPath(name) for name in archive.namelist() if name.endswith(PROJECT_SUFFIX)]
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return None  # Reading it as a data set says what is wrong.
    return next((str(name) for name in names if len(name.parts) <= 2 and name.name[0] != "."), None)


def _project_in(folder: Path) -> list[Path]:
    found = (each for depth in ("", "*/") for each in sorted(folder.glob(f"{depth}*{PROJECT_SUFFIX}")))
    return [each for each in found if each.name[0] != "." and each.is_file()]


def _check_confined(pack: Path, folder: Path) -> None:
    """Refuse an unpacked pack that holds no project, or whose project refers to files outside its folder."""
    if not (projects := _project_in(folder)):
        raise NbguiError(tr("{name} is damaged, or is not an nbgui project.", name=pack.name))
    record = Record().changed((file := ProjectFile(projects[0])).read()[0])
    if Journal.read(file) != Journal():  # A project that was zipped by hand has one, of files on another computer.
        Journal().write(file)
    for path in record.paths():
        if path not in SAMPLES and (".." in Path(path).parts or not Path(path).is_relative_to(folder)):
            raise NbguiError(tr("{name} is refused, because it refers to files outside itself.", name=pack.name))


def _packed(project: Project, root: Path, progress: Progress) -> tuple[Record, dict[Path, str]]:
    """Return the record as it is in a pack at `root`, and a map from each path in the pack to the file to copy."""
    record, members = project.record, dict[Path, str]()

    def packed_data(path: str, number: int) -> str:
        if path in SAMPLES:
            return path
        if not (files := data_files(path)):
            raise NbguiError(tr("Arrays that are tested on a folder of pictures cannot be packed."))
        members.update({root / _DATA / str(number) / each.name: str(each) for each in files})
        return str(root / _DATA / str(number) / (Path(path).name if Path(path).is_file() else files[0].name))

    data = [each for each in record.sources if not each.holds_files]
    sources = [replace(each, path=packed_data(each.path, number), stamp=()) for number, each in enumerate(data, 1)]
    options = record.options
    if options.test not in (None, "none"):
        options = replace(options, test=None if record.sources[0].holds_files else packed_data(str(options.test), 0))
    files = dict(_wanted_files(project))
    files |= with_digests({key: each for key, each in files.items() if not each.digest}, progress)
    taken: set[str] = set()
    for key, file in sorted(files.items(), key=lambda entry: entry[0] not in project.originals.rows_by_id):
        target = _unused_path(root / _PICTURES / _path_in_pack(file, record), taken)
        if key in project.originals.rows_by_id:
            members[target] = file.path
        files[key] = file._replace(
            path=str(target), stamp=file.stamp[:1], successor=project.samples.absences.withheld.get(key, "")
        )
    if len(data) < len(record.sources):
        sources.append(DataSource(str(root / _PICTURES), unlabelled=True, holds_files=True))
    return replace(
        record,
        sources=tuple(sources),
        options=options,
        files=PersistentMap(files),
        metadata=PersistentMap({key: each for key, each in record.metadata.items() if key in files}),
        view=PersistentMap(),
    ), members


def _wanted_files(project: Project) -> Iterator[tuple[str, PictureFile]]:
    """Yield the catalogue's entries that belong in a pack.

    A picture that was removed on the model's advice still counts in the accuracy, so it is among them.
    """
    awaited = {
        *project.samples.absences.missing,
        *project.samples.absences.withheld,
        *project.samples.absences.withheld.values(),
    }
    for key, file in project.record.files.items():
        row = project.originals.rows_by_id.get(key)
        if key in awaited or (row is not None and (project.labels[row] != REMOVED or key in project.edits.advised)):
            yield key, file


def _path_in_pack(file: PictureFile, record: Record) -> Path:
    path = Path(file.path)
    source = next((each.path for each in record.sources if path.is_relative_to(each.path)), None)
    return Path(*map(_safe_name, path.relative_to(source).parts if source else path.parts[1:][-2:]))


def _safe_name(name: str) -> str:
    """Return the file name with `_` in place of whatever some system forbids."""
    return _UNSAFE.sub("_", legible(name))


def _unused_path(preferred: Path, taken: set[str]) -> Path:
    path, number = preferred, 1
    while str(path).casefold() in taken:
        number += 1
        path = preferred.with_stem(f"{preferred.stem} ({number})")
    taken.add(str(path).casefold())
    return path


def _size(members: dict[Path, str]) -> int:
    return sum(sum(stamp_of(source)[:1]) for source in members.values())
