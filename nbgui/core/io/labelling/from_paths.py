"""Labels and splits from the names of pictures' folders and files."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from nbgui.core.base.wording import legible
from nbgui.core.data.cells import category_key
from nbgui.core.io.naming import Name, Split
from nbgui.core.io.picture_types import PICTURE_SUFFIXES, UNSUPPORTED_SUFFIXES

Folders = tuple[str, ...]
"""The names of the folders between the data set's own and a picture."""

_CONTAINER = re.compile(
    r"(.*[ _-])?((jpe?g|png|tiff?|all|raw)?(image|img|picture|pic|photo|file|mask)s?|jpe?g|png|tiff?|data(set)?|dcim"
    r"|unknown|part|batch|fold)[ _-]?\d*",
    re.IGNORECASE,
)
_UNLABELLED = re.compile(r"unlabell?ed|unsorted", re.IGNORECASE)
_HELD_AMONG_CLASSES = re.compile(r"(test|testing|val|validation)([ _-]?(set|data|images))?", re.IGNORECASE)
_FROM_A_CAMERA = re.compile(r"[1-9]\d\d(?!\d{5})[A-Z_\d]{5}|(19|20)\d\d([-_.]?)[01]\d\2[0-3]\d")
_TEACHABLE_MACHINE = re.compile(r"(.+)-!-\d+")
_PATTERNS = (
    re.compile(r"(.*?[^\s._(-])[\s._(-]+\d+\)?"),  # cat.12, great_dane_3, 7_012, Cat (2)
    re.compile(r"(\D*[^\W\d_])\d+"),  # cloudy12
    re.compile(r"\d+[\s._-]+(\D+)"),  # 0012_cat
    re.compile(r"([^.]+)\.\D+"),  # person01.happy
)
_NO_CLASS = re.compile(
    r"(img|image|im|pic|pict|picture|photo|foto|bild|scan|frame|file|untitled|unnamed|download|copy|pasted|capture"
    r"|screen ?shot|snapshot|signal|whatsapp|camera|mvimg|pano|burst|vid|pxl|dji|gopr|imgp|cimg|imag|sam|mg|win|wp"
    r"|dsc[a-z]?)s?([^a-z].*)?|.*\d{4}.*",
    re.IGNORECASE,
)
"""Names that are no class: what cameras and programs call their files, and any with a date or a long number."""
_MOST = 0.9
_SUFFIXES = PICTURE_SUFFIXES | UNSUPPORTED_SUFFIXES


class Assignment(NamedTuple):
    """The split and the class that a picture is assigned to.

    `folder` is the split's folder, if there is one. The split "other" marks a spare labelled folder, which is not used.
    """

    split: Split | Literal["other"] | None = None
    label: str | None = None
    folder: str = ""


def assign_folders(folders: Collection[Folders], *, force: bool = False) -> dict[Folders, Assignment]:
    """Return the split and class that each folder path implies. `force` accepts any folder's name as a class."""
    depth = _wrappers(folders, 0)
    under: dict[str, list[Folders]] = {}
    for each in folders:
        under.setdefault(each[depth] if len(each) > depth else "", []).append(each)
    found = dict.fromkeys(under.pop("", ()), Assignment())
    nested = {top for top, inner in under.items() if any(len(each) > depth + 1 for each in inner)}
    splits = _split_folders(list(under), nested, force)
    if "train" not in splits.values():
        in_classes = [each for top in under if top not in splits for each in under[top]]
        found |= {each: Assignment(None, label) for each, label in _classes(in_classes, depth, (), force).items()}
    known, taken = {category_key(assignment.label) for assignment in found.values() if assignment.label}, set()
    for top in sorted(under, key=lambda top: (splits.get(top) != "train", len(top))):
        if under[top][0] in found:
            continue
        split = splits.get(top)
        labels = _classes(under[top], _wrappers(under[top], depth + 1, known), known, force)
        spare = any(labels.values()) and (split is None or split in taken)
        found |= {each: Assignment("other" if spare else split, label, top) for each, label in labels.items()}
        taken |= {split} if any(labels.values()) else set()
        known = known or {category_key(label) for label in labels.values() if label}
    return found


def is_container(name: str) -> bool:
    """Return whether a folder's name, such as images or part_2, only says that it holds files."""
    return bool(_CONTAINER.fullmatch(name))


def could_be_class_folder(name: str) -> bool:
    """Return whether a folder's name may be a class: it is no container, split or date, and no camera made it."""
    return not (
        is_container(name) or _FROM_A_CAMERA.fullmatch(name) or (Name.of(name).split and not Name.of(name).subject)
    )


def means_unlabelled(name: str) -> bool:
    return bool(_UNLABELLED.fullmatch(name))


def _wrappers(folders: Collection[Folders], depth: int, known: Collection[str] = ()) -> int:
    """Return the depth below the folders that only wrap others. A `known` class is no wrapper."""
    while True:
        inside = [each[depth:] for each in folders if len(each) > depth]
        tops, inner = {each[0] for each in inside}, {each[1:2] for each in inside}
        if len(tops) != 1 or category_key(tops.pop()) in known or (() in inner and len(inner) < 3):
            return depth
        depth += 1


def _split_folders(tops: list[str], nested: set[str], force: bool) -> dict[str, Split]:
    """Return the top folders that are splits, with their splits. A class may be called train, or one of two test."""
    names = {top: Name.of(top) for top in tops}
    splits = {top: name.split for top, name in names.items() if name.split}
    others = [top for top in tops if top not in splits and not means_unlabelled(top)]
    if any(splits.get(top) == "train" for top in nested) and (len(others) < 2 or len(splits) > 1):
        return splits
    if force:
        return {}
    subjects = {tuple(word for word in names[top].subject if word.isalpha() and word != "set") for top in splits}
    several = len(set(splits.values())) > 1 and len(splits) >= len(others)
    if (several and len(subjects) == 1) or (len(subjects) == 1 and all(map(is_container, others)) and subjects == {()}):
        return splits
    held = {top: split for top, split in splits.items() if _HELD_AMONG_CLASSES.fullmatch(top)}
    return held if len(tops) - len(held) > 1 or not others else {}


def _classes(folders: list[Folders], depth: int, known: Collection[str], force: bool) -> dict[Folders, str | None]:
    """Return each path's folder at `depth` as its class; None for a lone container, or a folder that a camera made."""
    names = {each[depth] for each in folders if len(each) > depth}
    if not force:
        names = {name for name in names if not means_unlabelled(name)}
        lone = len(names) == 1 and all(is_container(name) or Name.of(name).split for name in names)
        if (lone or all(map(_FROM_A_CAMERA.fullmatch, names))) and not any(category_key(n) in known for n in names):
            names = set()
    return {each: legible(each[depth]) if len(each) > depth and each[depth] in names else None for each in folders}


def labels_from_names(paths: Sequence[Path], *, force: bool = False) -> list[str | None]:
    """Return the class in each file's name, or None.

    Unless `force`, classes are returned only if nearly all the files have one that they share with others.
    """
    stems = [legible(path.stem if path.suffix.lower() in _SUFFIXES else path.name) for path in paths]
    marked = [found[1] if (found := _TEACHABLE_MACHINE.fullmatch(stem)) else None for stem in stems]
    if any(marked):
        return marked
    readings = ([_label(pattern, stem, force) for stem in stems] for pattern in _PATTERNS)
    labels = max(readings, key=_shared)
    counts = Counter(filter(None, labels))
    convincing = len(counts) > 1 and _shared(labels) >= _MOST * len(labels) and len(labels) >= 3 * len(counts)
    return labels if force or convincing else [None] * len(paths)


def _label(pattern: re.Pattern[str], stem: str, force: bool) -> str | None:
    found = pattern.fullmatch(stem)
    if not found or force:
        return found[1] if found else None
    label = found[1].strip("_ ")
    return None if _NO_CLASS.fullmatch(label) or (Name.of(label).split and not Name.of(label).subject) else label


def _shared(labels: list[str | None]) -> int:
    """Return how many files have a class that another has too."""
    return sum(count for count in Counter(filter(None, labels)).values() if count > 1)
