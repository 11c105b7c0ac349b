"""Pictures and data sets that the tests make for themselves."""

from pathlib import Path

import numpy as np

from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.io.images import encode_png


def drawing(height, width):
    """Return a colour picture that is the same on every machine."""
    y, x = np.mgrid[:height, :width]
    disc = (x - width // 2) ** 2 + (y - height // 3) ** 2 < 400
    return np.stack([(x * 5 + y * 3) % 256, (x * y) // 40 % 256, np.where(disc, 240, y)], axis=-1).astype(np.uint8)


def stripes(counts, shape=(16, 16, 3), seed=0, noise=25):
    """Return pictures of noisy waves whose direction depends on the class, and their labels."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(counts)), counts)
    y, x, _ = np.indices(shape)
    angles = (labels * np.pi / len(counts)).reshape(-1, 1, 1, 1)
    waves = 128 + 60 * np.sin(x * np.cos(angles) + y * np.sin(angles) + 1)
    return (waves + random.normal(0, noise, waves.shape)).clip(0, 255).astype(np.uint8), labels


def samples(pixels, labels, prefix="train"):
    return Samples(ArrayPictures(pixels, prefix), labels)


def files(folder: Path, pixels):
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{row}.png" for row in range(len(pixels))]
    for path, picture in zip(paths, pixels, strict=True):
        path.write_bytes(encode_png(picture))
    return FilePictures(paths)


def dataset(train, test=None, evaluation=None):
    classes = tuple(f"class {label}" for label in range(train.labels.max() + 1))
    return Dataset("made", classes, train, test, evaluation or ("test" if test else "none"))


def striped(counts=(8, 8, 8), shape=(16, 16, 3), **options):
    """Return a data set of `stripes`, with four test pictures a class."""
    test = samples(*stripes([4] * len(counts), shape, seed=1, **options), "test")
    return dataset(samples(*stripes(counts, shape, **options)), test)


def scenes(count, classes=2, signal=0, seed=0):
    """Return speckled pictures that are all unlike each other, and labels that `signal` makes learnable."""
    labels = np.arange(count) % classes
    patterns = np.random.default_rng(99).normal(0, signal, (classes, 16, 16, 1))
    specks = np.random.default_rng(seed).normal(128, 40, (count, 16, 16, 1)) + patterns[labels]
    return specks.clip(0, 255).astype(np.uint8), labels


def with_copies(pixels, labels, times):
    """Repeat the pictures and their labels `times` times, with the slight differences of recompression."""
    copies = np.tile(pixels, (times, 1, 1, 1))
    noise = np.random.default_rng(0).integers(-2, 3, copies.shape)
    return (copies + noise).clip(0, 255).astype(np.uint8), np.tile(labels, times)
