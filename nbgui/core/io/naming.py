"""What the name of a variable, a file or a folder says about its content."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from nbgui.core.base.wording import legible

Split = Literal["train", "test", "val"]
Content = Literal["data", "labels", "class names", "column names"]

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(["train", "training", "trn", "tr"], "train"),
    **dict.fromkeys(["test", "testing", "tst", "te"], "test"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
}
_DATA = {"data", "x", "images", "image", "imgs", "img", "pixels", "meas", "fea", "features", "inputs", "samples"}
_LABELS = {"labels", "label", "lbl", "y", "targets", "target", "class", "classes", "category", "species", "gnd"}
_NAMES = {"name", "names", "meta"}
_COLUMNS = {"feature", "features", "column", "columns", "col", "var", "variable", "attribute"}
_KNOWN = "|".join(sorted({*_SPLITS, *_DATA, *_LABELS, *_NAMES, *_COLUMNS, "set"}, key=len, reverse=True))

_TITLES = {
    "cifar5": "CIFAR-5",
    "cifar10": "CIFAR-10",
    "mnist": "MNIST",
    "fashionmnist": "Fashion-MNIST",
    "trashnet": "TrashNet",
}


@dataclass(frozen=True)
class Name:
    """The name of a variable, a file or a folder, parsed into the split and the content that it suggests.

    `words` are all its words but those of a split. `subject` are those of them that are not keywords: "pets" in
    pets_train_labels.
    """

    split: Split | None
    content: Content | None
    words: tuple[str, ...]
    subject: tuple[str, ...]

    @classmethod
    @lru_cache(4096)
    def of(cls, text: str) -> "Name":
        words = _words(text)
        split = next((_SPLITS[word] for word in reversed(words) if word in _SPLITS), None)
        words = [word for word in words if word not in _SPLITS]
        subject = tuple(word for word in words if not re.fullmatch(_KNOWN, word))
        return cls(split, _content(words), tuple(words), subject)


def natural_key(text: str) -> tuple[list[str | int], str]:
    """Return a key for natural sorting, which puts "cat 2" before "Cat 10"."""
    pieces = re.split(r"(\d{1,18})", text.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], text


def title(name: str) -> str:
    """Return a file's or a folder's name as a heading."""
    name = legible(name)
    plain = re.sub(r"[\W_]|batches|matlab|binary|mat$|bin$", "", name.lower())
    spaced = " ".join(re.sub(r"_|(?<=[a-z])-(?=[a-z])", " ", name).split()) or name
    return _TITLES.get(plain, spaced[:1].upper() + spaced[1:])


def _words(text: str) -> list[str]:
    """Split a name into lower-case words, alike for x_train, XTrain and xtrain. MNIST's t10k counts as "test"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).lower().replace("t10k", "test")
    words: list[str] = []
    for word in re.findall(r"\d+|[^\W\d_]+", spaced):
        pair = not re.fullmatch(_KNOWN, word) and re.fullmatch(f"({_KNOWN})({_KNOWN})", word)
        words += pair.groups() if pair else [word]
    return words


def _content(words: list[str]) -> Content | None:
    """Return the content that the words suggest. The last keyword decides: data.labels and image_labels are labels."""
    if _NAMES.intersection(words):
        if _COLUMNS.intersection(words):
            return "column names"
        return "class names" if _LABELS.intersection(words) or _NAMES.issuperset(words) or "meta" in words else None
    return next(
        ("data" if word in _DATA else "labels" for word in reversed(words) if word in _DATA or word in _LABELS), None
    )
