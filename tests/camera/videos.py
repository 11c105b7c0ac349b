"""Generated video: a coloured square that moves over a noisy grey ground."""

import numpy as np
from PIL import Image

from tests.pictures import COLOURS


def scene(colour, step, shape=(48, 64), seed=0):
    """Return one RGB frame, in which the square has moved `step` steps along its path."""
    height, width = shape
    pixels = np.full((height, width, 3), 128.0)
    side = height * 2 // 3
    left, top = (
        (width - height) // 2 + step * 5 * height // 48 % (height - side),
        step * 3 * height // 48 % (height - side),
    )
    pixels[top : top + side, left : left + side] = COLOURS[colour]
    return (pixels + np.random.default_rng([seed, step]).normal(0, 6, pixels.shape)).clip(0, 255).astype(np.uint8)


def write_video(path, frames, rate=30):
    """Write the frames as YUV4MPEG2, which is plain bytes and needs no encoder, and return the path."""
    with path.open("wb") as file:
        for number, frame in enumerate(frames):
            if number == 0:
                height, width, _ = frame.shape
                file.write(f"YUV4MPEG2 W{width} H{height} F{rate}:1 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n".encode())
            luma, *chroma = Image.fromarray(frame).convert("YCbCr").split()
            file.write(b"FRAME\n" + luma.tobytes() + b"".join(plane.reduce(2).tobytes() for plane in chroma))
    return path


def write_colour_video(path, colour):
    return write_video(path, (scene(colour, step) for step in range(30)))
