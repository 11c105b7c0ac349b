"""The peak memory of training on 10,000 photos with a pretrained network. Fails at 1 GiB beyond the features.

The photos are the rubbish ones, as they are and turned over in three ways. It needs Linux or macOS.
"""

import argparse
import resource
import shutil
import sys
import tempfile
from itertools import islice, product
from pathlib import Path

from PIL import Image

from benchmarks.common import reference
from nbgui.core import Settings, load_dataset, train
from nbgui.core.features.networks import NETWORKS

LIMIT = 1024  # MiB.
TURNS = (None, Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM, Image.Transpose.ROTATE_180)


def write_photos(folder: Path, count: int) -> None:
    originals = sorted(reference("rubbish").rglob("*.jpg"))
    for number, (turn, path) in enumerate(islice(product(TURNS, originals), count)):
        target = folder / path.parent.name / f"{number}.jpg"
        target.parent.mkdir(exist_ok=True)
        if turn is None:
            shutil.copy(path, target)
        else:
            with Image.open(path) as image:
                image.transpose(turn).save(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS, nargs="?", default="small")
    parser.add_argument("--photos", type=int, default=10_000)
    parser.add_argument("--size", type=int, help="a small working size is quicker, and gives as many features")
    arguments = parser.parse_args()
    settings, photos = Settings(network=arguments.network, size=arguments.size), arguments.photos
    with tempfile.TemporaryDirectory() as folder:
        write_photos(Path(folder), photos)
        run = train(load_dataset(folder), settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    features = photos * run.model.features.width * 4 / 2**20
    print(
        f"{photos:,} photos, {settings.network}: the process peaks at {peak:.0f} MiB; the features are {features:.0f}."
    )
    if peak - features >= LIMIT:
        raise SystemExit(f"Missed: under {LIMIT} MiB beyond the features")


if __name__ == "__main__":
    main()
