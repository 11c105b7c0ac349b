"""Readers of annotation formats: COCO, CVAT, Label Studio's JSON, Labelme, Pascal VOC and YOLO.

Each gives a table of `file` and `label`. A picture has a row for each category that it is annotated with, and one with
an empty label if it has none.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from os.path import commonpath
from pathlib import Path
from typing import Any

from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.io.arrays.variables import damaged_error, guarded_reader
from nbgui.core.io.folders import contents, walk_files
from nbgui.core.io.formats import read_table_bytes
from nbgui.core.io.options import ReadOptions
from nbgui.core.io.picture_types import PICTURE_SUFFIXES, suffix_of
from nbgui.core.io.tables.grid import Grid, TableFile, cell_text
from nbgui.core.io.tool_tables import address_path, result_labels

Annotated = Iterable[tuple[str, Sequence[str]]]
"""Each picture's name, with its categories."""

ANNOTATION_SUFFIXES = (".json", ".xml")
_PER_PICTURE_SUFFIXES = (*ANNOTATION_SUFFIXES, ".txt")
_MOST_WHOLE_FILES = 12
"""A folder with more JSON or XML files than this has one for each picture, and none for a whole data set."""
_NAMED_AS_ANNOTATIONS = re.compile(r"coco|annot|instances", re.IGNORECASE)
_YOLO_LINE = re.compile(r"\s*(\d+)(?:\.0+)?(?:\s+[-+.\deE]+){4,}\s*")
_YOLO_NAMES = re.compile(r".*\.(ya?ml|names|labels)|classes\.txt", re.IGNORECASE)
_LEVELS_SEARCHED = 4
_LABELME = b'"imagePath"'
_FILES_PROBED, _BYTES_PROBED = 8, 2**20


def possible_annotations(files: Sequence[Path], is_picture_name: Callable[[str], bool]) -> list[Path]:
    """Return the files that may annotate many pictures, and the folder of any that annotate one picture each."""
    marked = [file for file in files if file.suffix.lower() in _PER_PICTURE_SUFFIXES]
    own = {file for file in marked if is_picture_name(file.stem)}
    whole = [file for file in marked if file.suffix.lower() in ANNOTATION_SUFFIXES and file not in own]
    crowds = Counter((file.parent, file.suffix) for file in whole)
    found = [
        file
        for file in whole
        if crowds[file.parent, file.suffix] <= _MOST_WHOLE_FILES or _NAMED_AS_ANNOTATIONS.search(file.name)
    ]
    folders = {file.parent for file in own}
    return found + ([Path(commonpath(folders))] if folders else [])


def is_annotations(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in ANNOTATION_SUFFIXES


def annotations_around(path: Path) -> Path:
    """Return the folder of a file that annotates only one picture, as VOC's do; for any other file, itself."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(2000).decode("utf-8-sig", "replace")
        if re.search(r'<annotation[\s>]|"shapes"\s*:', start) or (
            path.suffix == ".txt" and _YOLO_LINE.match(start.partition("\n")[0])
        ):
            return path.parent
    return path


def names_pictures(path: Path, is_picture_name: Callable[[str], bool]) -> bool:
    """Return whether any text near the start of a JSON or XML file is the name of one of the pictures."""
    with suppress(OSError), path.open("rb") as file:
        texts = re.split(r'["<>]', file.read(_BYTES_PROBED).decode("utf-8-sig", "replace"))
        return any(suffix_of(text) in PICTURE_SUFFIXES and is_picture_name(text) for text in texts)
    return False


def read_annotations(path: Path, options: ReadOptions, progress: Progress) -> Grid | None:
    """Return the annotations in a file, or in a folder with a file for each picture; None if it holds none."""
    with guarded_reader(path.name, progress):
        annotated = _folder(path, progress) if path.is_dir() else _file(path)
        rows = ((name, label) for name, labels in annotated for label in dict.fromkeys(labels or [""]))
        grid = TableFile(path.name, b"", options, progress, verbatim=True).collect(enumerate(rows, 1))
    return (
        replace(grid, header=("file", "label"), missing=frozenset({""})) if any(row[1] for row in grid.rows) else None
    )


def _file(path: Path) -> Annotated:
    content = read_table_bytes(path)
    if path.suffix.lower() == ".json":
        if re.match(rb"[^{]*\[", content) and b'"annotations"' in content and b'"data"' in content:
            return _label_studio(json.loads(content))
        return _coco(json.loads(content)) if re.search(rb'"(file_name|categories)"', content) else ()
    if b"<annotation" not in content:
        return ()
    root = _xml(content)
    return _cvat(root) if root.tag == "annotations" else [(root.findtext("filename") or path.stem, _voc(root))]


def _coco(document: Any) -> Annotated:
    if not isinstance(document, dict) or not {"images", "annotations", "categories"} <= document.keys():
        return ()
    names, labels = {str(each["id"]): cell_text(each["name"]) for each in document["categories"]}, defaultdict(list)
    for each in document["annotations"]:
        for part in each.get("segments_info", [each]):  # Panoptic annotations have a category for each segment.
            labels[str(each["image_id"])].append(names[str(part["category_id"])])
    return [(cell_text(image["file_name"]), labels[str(image["id"])]) for image in document["images"]]


def _label_studio(tasks: list[Any]) -> Annotated:
    """Yield what people annotated each task's picture with. Skipped annotations and predictions are left out."""
    for task in tasks:
        if isinstance(task, dict) and isinstance(data := task.get("data"), dict):
            paths = (address_path(each) for each in data.values() if isinstance(each, str))
            if path := next((each for each in paths if suffix_of(each) in PICTURE_SUFFIXES), None):
                made = (each for each in task.get("annotations", ()) if not each.get("was_cancelled"))
                yield path, result_labels(result.get("value", {}) for each in made for result in each["result"])


def _labelme(document: Any) -> list[str]:
    """Return the flags that are set or, where none is, the labels of the shapes."""
    flags = [name for name, is_set in (document.get("flags") or {}).items() if is_set]
    labels = flags or [cell_text(shape["label"]) for shape in document.get("shapes", ())]
    return [label for label in labels if label not in ("__ignore__", "_background_")]


def _cvat(root: Any) -> Annotated:
    """Yield each picture's tags or, where it has none, the labels of its shapes."""
    for image in root.iterfind("image"):
        yield image.attrib["name"], image.xpath("tag/@label") or image.xpath("*/@label")


def _voc(root: Any) -> list[str]:
    return root.xpath("object/name/text()")


def _xml(content: bytes) -> Any:
    from lxml import etree

    return etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))


def _folder(folder: Path, progress: Progress) -> Iterator[tuple[str, Sequence[str]]]:
    """Yield what the VOC, YOLO and Labelme files under a folder say. Each is named as its picture is."""
    files = [file for file in walk_files(folder, progress) if file.suffix.lower() in _PER_PICTURE_SUFFIXES]
    documents = [file for file in files if file.suffix.lower() == ".json"]
    # Google Takeout puts a JSON file beside every photo too, so only a few are read to see whether they are Labelme's.
    if not any(_LABELME in read_table_bytes(file) for file in documents[:: 1 + len(documents) // _FILES_PROBED]):
        files = [file for file in files if file.suffix.lower() != ".json"]
    names_in = cache(_yolo_names)
    for number, file in enumerate(files):
        progress.step(tr("Reading {name}", name=folder.name), number, len(files))
        name, content = file.relative_to(folder.parent).with_suffix("").as_posix(), read_table_bytes(file)
        if file.suffix.lower() == ".txt":
            boxes = [_YOLO_LINE.fullmatch(line) for line in content.decode("utf-8-sig", "replace").splitlines()]
            if numbers := [str(int(box[1])) for box in boxes if box]:
                yield name, [names_in(file.parent).get(each, each) for each in numbers]
        elif (_LABELME if (is_json := file.suffix.lower() == ".json") else b"<annotation") in content:
            try:
                yield name, _labelme(json.loads(content)) if is_json else _voc(_xml(content))
            except (SyntaxError, ValueError) as error:
                raise damaged_error(file.name) from error


def _yolo_names(folder: Path) -> dict[str, str]:
    """Return class number → name, from the nearest `data.yaml`, `classes.txt` or the like in or above a folder."""
    import yaml

    for above in (folder, *folder.parents)[:_LEVELS_SEARCHED]:
        files = [file for file in contents(above)[0] if _YOLO_NAMES.fullmatch(file.name)]
        for file in sorted(files, key=lambda file: not file.name.startswith("data")):
            with guarded_reader(file.name, SILENT):
                text = read_table_bytes(file).decode("utf-8-sig")
                is_yaml = file.suffix.lower() in (".yaml", ".yml")
                # The base loader makes nothing but text, lists and mappings, so a class may be called "no".
                document = yaml.load(text, yaml.BaseLoader) if is_yaml else {"names": text.strip().splitlines()}
            if isinstance(document, dict) and isinstance(names := document.get("names"), list | dict):
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {str(number): name for number, name in pairs if isinstance(name, str)}
    return {}
