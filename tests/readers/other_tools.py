"""Eight pictures, labelled as other tools save them. The seventh has two classes, and the eighth none."""

import io
import json

import pyarrow
import pyarrow.parquet

from tests.readers.making import photos, picture_bytes

CLASSES = ["fox", "no", "roe deer"]
ANIMALS = [["fox"], ["roe deer", "roe deer"], ["no"], ["fox"], ["roe deer"], ["no"], ["fox", "no"], []]
EXPECTED = [each[0] for each in ANIMALS[:6]]
PICTURES = [picture_bytes(each) for each in photos(8, 8, 8)]


def with_pictures(pattern, texts):
    pictures = {pattern.format(row): content for row, content in enumerate(PICTURES)}
    return pictures | {name: text.encode() for name, text in texts.items()}


def coco():
    document = {
        "categories": [{"id": 10 * number, "name": name} for number, name in enumerate(["animals", *CLASSES])],
        "images": [{"id": f"i{row}", "file_name": f"shot {row}.png"} for row in range(8)],
        "annotations": [
            {"image_id": f"i{row}", "category_id": 10 * CLASSES.index(name) + 10}
            for row, names in enumerate(ANIMALS)
            for name in names
        ],
    }
    return with_pictures("train2017/shot {}.png", {"annotations/instances_train2017.json": json.dumps(document)})


def cvat():
    def marks(row):
        return "".join(f'<{"tag" if row % 2 else "box"} label="{name}"/>' for name in ANIMALS[row])

    images = "".join(f'<image name="day 1/{row}.png">{marks(row)}</image>' for row in range(8))
    text = f'<?xml version="1.0" encoding="utf-8"?><annotations><meta><label/></meta>{images}</annotations>'
    return with_pictures("images/day 1/{}.png", {"annotations.xml": text})


def voc():
    def text(names):
        parts = "".join(f"<object><name>{name}</name><part><name>head</name></part></object>" for name in names)
        return f"<annotation verified='yes'><filename>renamed.png</filename>{parts}</annotation>"

    texts = {f"Annotations/a{row}.xml": text(names) for row, names in enumerate(ANIMALS)}
    return with_pictures("JPEGImages/a{}.png", texts | {"ImageSets/Main/fox_train.txt": "a0 1\na1 -1\na2 -1\na3 1\n"})


def yolo_lines(pattern):
    def text(names):
        return "".join(f"{CLASSES.index(name)} 0.5 .5 1e-1 0.2\r\n" for name in names)

    return {pattern.format(row): text(names) for row, names in enumerate(ANIMALS)}


def yolo():
    names = {"data.yaml": "# Roboflow\nnc: 3\nnames:\n  0: fox\n  1: no\n  2: 'roe deer'\n"}
    return with_pictures("train/images/{}_jpg.rf.ab.png", yolo_lines("train/labels/{}_jpg.rf.ab.txt") | names)


def labelimg():
    return with_pictures("{}.png", yolo_lines("{}.txt") | {"classes.txt": "\ufeff" + "\n".join(CLASSES)})


def label_studio():
    def choice(row):
        boxes = json.dumps([{"x": 1.5, "rectanglelabels": [name]} for name in ANIMALS[row]])
        text = "".join(ANIMALS[row]) if len(ANIMALS[row]) < 2 else json.dumps({"choices": ANIMALS[row]})
        return '"{}"'.format((boxes if row == 3 else text).replace('"', '""'))

    rows = (
        f"{row},{1 + row % 2},{choice(row)},{row},/data/upload/3/0a1b2c3d-my%20shot{row}.png,2.5\n" for row in range(8)
    )
    return with_pictures(
        "my shot{}.png", {"project-3.csv": "annotation_id,annotator,animal,id,image,lead_time\n" + "".join(rows)}
    )


def label_studio_json():
    def task(row):
        values = [{"choices" if row % 2 else "rectanglelabels": [name]} for name in ANIMALS[row]]
        wrong = {"result": [{"value": {"choices": ["badger"]}}]}
        annotations = [{"result": [*({"value": each} for each in values), {"type": "relation"}]}]
        data = {"site": "Marsh", "photo": f"/data/local-files/?d=survey/Batch%20{row // 4}/{row}.png"}
        return {"data": data, "annotations": [*annotations, wrong | {"was_cancelled": True}], "predictions": [wrong]}

    pictures = {f"Batch {row // 4}/{row}.png": content for row, content in enumerate(PICTURES)}
    return pictures | {"project-3.json": json.dumps([*map(task, range(8))]).encode()}


def labelme():
    def text(row):
        shapes = [{"label": name} for name in ("__ignore__", *(["head"] if row % 3 == 2 else ANIMALS[row]))]
        flags = {name: row % 3 == 2 and name in ANIMALS[row] for name in CLASSES}
        return json.dumps({"flags": flags, "shapes": shapes, "imagePath": "..\\renamed.png", "imageData": None})

    return with_pictures("{}.png", {f"{row}.json": text(row) for row in range(8)})


def timelapse():
    paths = [(f"Site{row // 4}\\May", f"IMG_{row % 4}.png") for row in range(8)]
    rows = (f"x;{paths[row][1]};{paths[row][0]};false;{name}\n" for row in range(8) for name in ANIMALS[row] or [""])
    pictures = {"/".join(path).replace("\\", "/"): content for path, content in zip(paths, PICTURES, strict=True)}
    return pictures | {
        "Data.csv": ("Survey 2024\n\nRootFolder;file;Relative Path;DeleteFlag;Species\n" + "".join(rows)).encode()
    }


def camtrap():
    media = "".join(f"m{row},d1,2020-03-01T0{row}:00:00+01:00,media/{row}.png\n" for row in range(8))

    def observation(row, name):
        return (
            f"d1,m{row},,,animal,{name}\n" if row else f"d1,,2020-02-29T23:00:00Z,2020-02-29T23:00:09Z,animal,{name}\n"
        )

    seen = "".join(observation(row, name) for row in range(8) for name in ANIMALS[row]) + "d1,m7,,,unclassified,\n"
    header = "deploymentID,mediaID,eventStart,eventEnd,observationType,scientificName\n"
    texts = {
        "media.csv": f"All media\n\nmediaID,deploymentID,timestamp,filePath\n{media}",
        "observations.csv": header + seen,
    }
    return with_pictures("media/{}.png", texts)


TOOLS = {
    each.__name__: each
    for each in (coco, cvat, voc, yolo, labelimg, labelme, label_studio, label_studio_json, timelapse, camtrap)
}


def parquet_bytes(rows):
    """Return those pictures as Hugging Face stores them. A picture without one class has the label −1."""
    labels = [CLASSES.index(EXPECTED[row]) if row < 6 else -1 for row in rows]
    table = pyarrow.table({"image": [{"bytes": PICTURES[row], "path": None} for row in rows], "label": labels})
    features = {"info": {"features": {"image": {"_type": "Image"}, "label": {"names": CLASSES}}}}
    pyarrow.parquet.write_table(
        table.replace_schema_metadata({"huggingface": json.dumps(features)}), file := io.BytesIO()
    )
    return file.getvalue()
