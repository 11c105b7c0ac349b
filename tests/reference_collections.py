"""The small collections among the reference inputs, each with its right result."""

import json
import shutil

CASES = """a-table-for-each-folder album-copies apple-photos-library arff-class-called-na bursts-across-the-split
camtrap-dp channels-as-tiff-pages class-column-unannounced class-then-a-word-in-the-name
companions-of-a-photo compressed-scientific-tiffs cvat-tags jpegs-cut-near-the-end keywords-in-xmp
label-studio-csv lightroom-previews masks-beside-the-pictures nas-recycle-bins parquet-with-nanoseconds
parquet-with-picture-bytes raw-files-alone same-names-from-many-cameras samples-in-columns-for-each-class
species-under-stations thumbnail-as-first-tiff-page timelapse-csv videos-in-the-pile voc-xml yolo-text
zip-from-chinese-windows zip-with-unicode-path-field coco-json""".split()  # noqa: SIM905


def copy_case(shared, name, folder):
    """Copy a collection into a folder that can be written to, and return what is expected of it."""
    shutil.copytree(shared / "inputs/collections" / name, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    return json.loads((shared / "inputs/collections/expected.json").read_text("utf-8"))[name]
