"""Small picture data sets that a test can tell apart by colour."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat

COLOURS = {"red": (200, 50, 50), "green": (50, 200, 50), "blue": (50, 50, 200)}


def picture(colour, seed=0, shape=(16, 16)):
    noise = np.random.default_rng([seed, *COLOURS[colour]]).normal(0, 18, (*shape, 3))
    return (COLOURS[colour] + noise).clip(0, 255).astype(np.uint8)


def write_picture(path, colour, seed=0, shape=(16, 16)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture(colour, seed, shape)).save(path)
    return path


def write_pictures(folder, colour, count, first=0):
    return [write_picture(folder / f"{colour}{seed}.png", colour, seed) for seed in range(first, first + count)]


def write_folders(root, count, colours=COLOURS):
    for colour in colours:
        write_pictures(root / colour, colour, count)
    return root


def write_pile(folder, count, colours=COLOURS, first=0):
    """Pictures whose names are numbers, which `colour_of` turns back into their classes."""
    for colour in colours:
        for seed in range(first, first + count):
            write_picture(folder / f"{list(COLOURS).index(colour)}{seed:03}.png", colour, seed)
    return folder


def colour_of(name):
    return list(COLOURS)[int(Path(name).name[0])]


def write_mats(folder, train=20, test=5, names=tuple(COLOURS)):
    """The three-file layout. Test picture 1 is green but labelled red, so there is always one mistake."""
    folder.mkdir(parents=True, exist_ok=True)
    for file, count, first in (("train_data.mat", train, 0), ("test_data.mat", test, 1000)):
        pictures = np.array([picture(colour, first + seed) for colour in COLOURS for seed in range(count)])
        if first:
            pictures[1] = picture("green", 999)
        labels = np.repeat([1, 2, 3], count).astype(np.uint8)[:, None]
        savemat(folder / file, {"Data": pictures.transpose(0, 3, 1, 2).reshape(len(labels), -1), "Label": labels})
    savemat(folder / "labels_name.mat", {"label_names": np.array(names, object)[:, None]})
    return folder
