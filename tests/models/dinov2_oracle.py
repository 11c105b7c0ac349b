"""The forward pass of DINOv2-small (Oquab et al., 2023), a vision transformer, in NumPy.

It is the first release's, unchanged: the tests' oracle, and the baseline of the network's benchmark.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Pixels

Floats32 = NDArray[np.float32]

PATCH = 14
WIDTH = 384
_LAYERS = 12
_HEADS = 6
_EPSILON = 1e-6
_PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_PIXEL_STD = 255 * np.array([0.229, 0.224, 0.225], np.float32)
_CACHED_ROWS = 32
_A, _B, _C = 8.453171, 632.7045, 92.25232
"""A least-squares fit: the logit of Φ(x) is close to x (A − B / (x² + C))."""


@dataclass(frozen=True, eq=False)
class _Linear:
    weight: Floats32
    """Inputs × outputs."""
    bias: Floats32

    def __call__(self, x: Floats32) -> Floats32:
        y = x @ self.weight
        y += self.bias
        return y

    def after(self, scale: Floats32, shift: Floats32) -> "_Linear":
        """The same as scaling and shifting the input first."""
        return _Linear(scale[:, None] * self.weight, shift @ self.weight + self.bias)

    def times(self, scale: Floats32) -> "_Linear":
        return _Linear(self.weight * scale, self.bias * scale)


class _Layer:
    """One block, with its norms' gains and its layer scales folded into the neighbouring matrices."""

    def __init__(self, tensors: Mapping[str, Floats32], number: int) -> None:
        def get(name: str) -> Floats32:
            return tensors[f"encoder.layer.{number}.{name}"]

        def linear(*names: str) -> _Linear:
            weight = np.concatenate([get(f"{name}.weight") for name in names])
            return _Linear(weight.T, np.concatenate([get(f"{name}.bias") for name in names]))

        query_scale = np.repeat(np.array([(WIDTH / _HEADS) ** -0.5, 1, 1], np.float32), WIDTH)
        qkv = linear(*(f"attention.attention.{part}" for part in ("query", "key", "value")))
        self._qkv = qkv.after(get("norm1.weight"), get("norm1.bias")).times(query_scale)
        self._merge = linear("attention.output.dense").times(get("layer_scale1.lambda1"))
        self._widen = linear("mlp.fc1").after(get("norm2.weight"), get("norm2.bias"))
        self._narrow = linear("mlp.fc2").times(get("layer_scale2.lambda1"))

    def __call__(self, x: Floats32, pictures: int) -> None:
        """Update the tokens of all the pictures, one a row, in place."""
        heads = self._qkv(_standardise(x)).reshape(pictures, -1, 3, _HEADS, WIDTH // _HEADS)
        mixed = np.empty_like(heads[:, :, 0], order="C")
        for (query, key, value), out in zip(heads.transpose(0, 2, 3, 1, 4), mixed, strict=True):
            # Keys run down the columns, because NumPy reduces across rows much faster than along them.
            attention = key @ query.mT
            attention -= attention.max(axis=1, keepdims=True)
            np.exp(attention, out=attention)
            np.divide(attention.mT @ value, attention.sum(axis=1)[..., None], out=out.swapaxes(0, 1))
        x += self._merge(mixed.reshape(x.shape))
        x += self._narrow(_gelu(self._widen(_standardise(x))))


class Network:
    """Built from the tensors of the Hugging Face checkpoint. Safe to call from several threads at once."""

    def __init__(self, tensors: Mapping[str, Floats32]) -> None:
        kernel = tensors["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0).reshape(-1, WIDTH)
        self._embed = _Linear(kernel, tensors["embeddings.patch_embeddings.projection.bias"])
        positions = tensors["embeddings.position_embeddings"][0]
        side = round((len(positions) - 1) ** 0.5)
        self._class_token = tensors["embeddings.cls_token"][0, 0] + positions[0]
        self._positions = positions[1:].reshape(side, side * WIDTH)
        self._layers = [_Layer(tensors, number) for number in range(_LAYERS)]
        self._gain, self._shift = tensors["layernorm.weight"], tensors["layernorm.bias"]

    def __call__(self, pixels: Pixels) -> Floats32:
        """N × (1 + patches) × WIDTH tokens, the class token first. Sides are whole numbers of patches."""
        count, rows, columns = len(pixels), pixels.shape[1] // PATCH, pixels.shape[2] // PATCH
        colours = (pixels - _PIXEL_MEAN) / _PIXEL_STD
        patches = colours.reshape(count, rows, PATCH, columns, PATCH * 3).swapaxes(2, 3)
        side = len(self._positions)
        positions = (_resampling(rows, side) @ self._positions).reshape(rows, side, WIDTH)
        positions = _resampling(columns, side) @ positions
        tokens = np.empty((count, 1 + rows * columns, WIDTH), np.float32)
        tokens[:, 0] = self._class_token
        tokens[:, 1:] = self._embed(patches.reshape(count, rows * columns, -1)) + positions.reshape(-1, WIDTH)
        for layer in self._layers:
            layer(tokens.reshape(-1, WIDTH), count)
        return _standardise(tokens) * self._gain + self._shift


def _standardise(x: Floats32) -> Floats32:
    centred = x - x.mean(axis=-1, keepdims=True)
    centred *= (np.vecdot(centred, centred)[..., None] / WIDTH + _EPSILON) ** -0.5
    return centred


def _gelu(x: Floats32) -> Floats32:
    """x Φ(x) in place, to within 0.00004, a few rows at a time so that they stay in the processor's cache."""
    for start in range(0, len(x), _CACHED_ROWS):
        rows = x[start : start + _CACHED_ROWS]
        gate = rows * rows
        gate += _C
        np.divide(_B, gate, out=gate)
        gate -= _A
        gate *= rows
        with np.errstate(over="ignore"):
            np.exp(gate, out=gate)
        gate += 1
        rows /= gate
    return x


def _resampling(new: int, old: int) -> Floats32:
    """The new × old matrix that resamples a line of position embeddings, bicubically and with antialiasing.

    The embeddings vary sharply from patch to patch. Without antialiasing, as Hugging Face's model resamples them,
    they turn to noise on a small grid, which costs about seven points of accuracy at 112 pixels.
    """
    from PIL import Image

    return np.asarray(Image.fromarray(np.eye(old, dtype=np.float32)).resize((old, new), Image.Resampling.BICUBIC))
