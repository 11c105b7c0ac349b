"""Telling segmentation masks from the photos that they belong to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.dataset import Skipped
from nbgui.core.io.companions import LeftOut
from nbgui.core.io.images import PictureError, decode
from nbgui.core.io.picture_types import PICTURE_SUFFIXES, suffix_of

_WORDS = r"masks?|segs?|segmentations?(class|object)?|gt|ground[ _-]?truths?|labels?|annotations?|trimaps?"
_IN_A_NAME = re.compile(rf"[ _.-]({_WORDS})([ _-]?\d{{1,2}})?$|^({_WORDS})[ _.-]", re.IGNORECASE)
_IN_A_FOLDER = re.compile(rf"(^|[ _./\\-])({_WORDS})($|[ _./\\-])", re.IGNORECASE)
_LOSSLESS = (".png", ".gif", ".bmp", ".tif", ".tiff", ".pgm", ".pbm")
_SAMPLED, _SIDE = 8, 256
_FLAT, _FLATTER_BY = 0.85, 0.1
_RINGING = 0.06
"""How far JPEG moves the two values of a mask, as a share of the distance between them."""


class Mask(LeftOut):
    """A picture that marks regions of a photo, and is no sample."""


def find_masks(pictures: Sequence[Path], root: Path, others: Iterable[tuple[Path, Sequence[str]]]) -> list[Mask]:
    """Return those of the pictures that are masks. `others` lists each folder's files, among which their photos are.

    A mask is named as its photo is, and has another suffix, or a word such as "mask" in its name or its folder's.
    A few of each such kind are opened: masks are nearly flat, and their photos are not.
    """
    in_mask_folder = {each: _is_for_masks(each, root) for each in {path.parent for path in pictures}}
    suspects = [
        path
        for path in pictures
        if in_mask_folder[path.parent] or path.suffix.lower() in _LOSSLESS or _IN_A_NAME.search(path.stem)
    ]
    if not suspects:
        return []
    photos = defaultdict[str, list[tuple[Path, str]]](list)
    stems = {_IN_A_NAME.sub("", path.stem) for path in suspects}
    for folder, names in others:
        for name in () if _is_for_masks(folder, root) else names:
            if (stem := name.rpartition(".")[0]) in stems and suffix_of(name) in PICTURE_SUFFIXES:
                photos[stem].append((folder, name))
    kinds = defaultdict[tuple[bool, bool, str], list[tuple[Path, Path]]](list)
    for path in suspects:
        stem, is_apart = _IN_A_NAME.sub("", path.stem), in_mask_folder[path.parent]
        twins = (each for each in photos[stem] if is_apart or (each[0] == path.parent and each[1] != path.name))
        if twin := next(twins, None):
            kinds[is_apart, stem == path.stem, path.suffix.lower()].append((path, twin[0] / twin[1]))
    masks = (path for pairs in kinds.values() if _are_masks(pairs) for path, _ in pairs)
    return [Mask(str(path), tr("it is a mask")) for path in masks]


def mask_notes(skipped: Iterable[Skipped]) -> tuple[str, ...]:
    """Return a note that counts and names the masks among those files, if there are any."""
    names = [legible(Path(each.input).name) for each in skipped if isinstance(each, Mask)]
    text = tr_count(
        "{count:,} picture is a mask of a photo, and is left out: {names}.",
        "{count:,} pictures are masks of the photos, and are left out: {names}.",
        len(names),
        names=listed(names, 3),
    )
    return (text,) if names else ()


def _is_for_masks(folder: Path, root: Path) -> bool:
    return any(map(_IN_A_FOLDER.search, folder.parts[len(root.parts) :]))


def _are_masks(pairs: Sequence[tuple[Path, Path]]) -> bool:
    votes = []
    for mask, photo in pairs[:: -(-len(pairs) // _SAMPLED)]:
        with suppress(PictureError):
            votes.append(_flatness(mask) >= max(_FLAT, _flatness(photo) + _FLATTER_BY))
    return 2 * sum(votes) > len(votes)


def _flatness(path: Path) -> float:
    """Return the share of a picture's pixels that equal their neighbours or, if larger, its darkest or lightest."""
    values = decode(path, _SIDE).mean(axis=2).ravel()
    at_an_end = np.minimum(values - values.min(), values.max() - values) <= _RINGING * np.ptp(values)
    return float(max(np.mean(values[1:] == values[:-1]), at_an_end.mean()))
