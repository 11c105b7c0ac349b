"""Made-up photos as cameras write them, and a view of a folder to compare."""

import io
from datetime import datetime, timedelta

import numpy as np
import tifffile
from PIL import Image

from nbgui.core import Settings, label_pictures, new_project
from tests.pictures import COLOURS, colour_of, picture

PIXELS = Settings(features="pixels", size=8)
SIDECAR = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<!-- a remark --><rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
 xmp:Label="a&#10;b" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:digiKam="http://www.digikam.org/ns/1.0/">{}</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>"""


def sidecar(plain=(), nested=(), digikam=()):
    lists = {"dc:subject": plain, "lr:hierarchicalSubject": nested, "digiKam:TagsList": digikam}
    bags = {name: "".join(f"<rdf:li>{each}</rdf:li>" for each in items) for name, items in lists.items() if items}
    return SIDECAR.format("".join(f"<{name}><rdf:Bag>{bag}</rdf:Bag></{name}>" for name, bag in bags.items())).encode()


def write_jpeg(path, colour, seed=0, second=None, camera="Trap", shape=(16, 16), **options):
    exif = Image.Exif()
    if second is not None:
        exif[271] = camera
        exif.get_ifd(34665)[36867] = f"{datetime(2024, 5, 3) + timedelta(seconds=second):%Y:%m:%d %H:%M:%S}"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture(colour, seed, shape)).save(path, "JPEG", **{"exif": exif, **options})
    return path


def write_dng(path, shape=(64, 96), preview=None, orientation=1):
    """A raw file whose left half is red and right half blue, with a green JPEG preview of that shape if asked."""
    mosaic = np.full(shape, 200, np.uint16)
    mosaic[::2, : shape[1] // 2 : 2] = mosaic[1::2, shape[1] // 2 + 1 :: 2] = 3000
    tags = [(50706, 1, 4, (1, 4, 0, 0)), (50708, 2, 0, "Made-up"), (274, 3, 1, orientation)]
    tags += [(271, 2, 0, "Maker"), (306, 2, 0, "2024:05:03 00:00:07")]
    sensor = [(33421, 3, 2, (2, 2)), (33422, 1, 4, (0, 1, 1, 2)), (50717, 4, 1, 4095)]
    with tifffile.TiffWriter(path) as file:
        if preview:
            Image.new("RGB", preview[::-1], COLOURS["green"]).save(jpeg := io.BytesIO(), "JPEG")
            pixels = np.frombuffer(jpeg.getvalue().ljust(preview[0] * preview[1] * 3), np.uint8).reshape(*preview, 3)
            file.write(pixels, subfiletype=1, extratags=tags, software=False, rowsperstrip=preview[0])
        file.write(mosaic, photometric=32803, extratags=sensor + tags * (not preview), software=False)
    if preview:  # tifffile needs a further package to write JPEG, so the strip is relabelled as that.
        with tifffile.TiffFile(path, mode="r+b") as file:
            file.pages[0].tags["Compression"].overwrite(7)
    return path


def write_collection(folder, count=3, first=0, colours=("red", "green")):
    """JPEGs in two subfolders. Every other one has a raw file, two sidecars and a film."""
    for colour in colours:
        for seed in range(first, first + count):
            stem = folder / ("north", "south")[seed % 2] / f"{list(COLOURS).index(colour)}{seed:03}"
            write_jpeg(stem.with_suffix(".JPG"), colour, seed)
            if seed % 2 == 0:
                for tail in (".NEF", ".MOV", ".AAE"):
                    stem.with_suffix(tail).write_bytes(f"{stem.name}{tail}".encode() * 50)
                stem.with_suffix(".NEF.xmp").write_bytes(sidecar([f"mine {stem.name}"]))
    return folder


def labelled_project(tmp_path, **options):
    """A project of `write_collection` in which every picture has its label."""
    folder = write_collection(tmp_path / "pile", **options)
    new_project(path := tmp_path / "p.nbproject", folder, unlabelled=True, settings=PIXELS)
    label_pictures(path, {each: colour_of(each) for each in sorted(folder.rglob("*.JPG"))})
    return path


def tree(folder):
    """Path → content for every file under the folder, hidden ones too."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
