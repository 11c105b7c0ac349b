"""A picture model in standard ONNX operators. Importing this loads the `onnx` package.

The graph scans the batch one picture at a time, so that no answer depends on the picture's neighbours. Everything after
the network is in float64, as in nbgui.
"""

import json
from functools import singledispatch

import numpy as np
from onnx import GraphProto, ModelProto, helper

from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.kernels import Kernels
from nbgui.core.bayes.likelihood import Likelihood
from nbgui.core.data.pictures import Frame
from nbgui.core.features.graph import Graph, Operand, declare, integers
from nbgui.core.features.pretrained import Pretrained
from nbgui.core.features.weights import check_weights, find_weights
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.picture.preprocessing import LIGHT_BACKGROUND, border_pixels


def model_graph(model: PictureModel) -> ModelProto:
    """Return the whole ONNX model, for a picture model with pixel or pretrained features."""
    graph = Graph("batch")
    graph.add("Scan", "pictures", output="probabilities", body=_one_picture(model), num_scan_inputs=1)
    content = graph.model(
        [declare("pictures", np.uint8, ["N", *model.frame.shape])],
        [declare("probabilities", np.float32, ["N", len(model.classes)])],
    )
    helper.set_model_props(content, {"classes": json.dumps(model.classes), "fit": model.frame.fit})
    return content


def _one_picture(model: PictureModel) -> GraphProto:
    graph, classifier = Graph("picture"), model.classifier
    pixels = _light_on_dark(graph, "picture", model.frame) if model.light_on_dark else "picture"
    if isinstance(model.features, Pretrained):
        values = graph.add("Concat", *(_pretrained(graph, pixels, each) for each in model.features.networks), axis=1)
    else:
        values = graph.cast(graph.reshape(pixels, 1, -1), np.float64)
    if lda := classifier.lda:
        values = graph.add("MatMul", graph.add("Sub", values, lda.mean), lda.axes)
    joint = graph.add("Add", _log_likelihood(classifier.curves, graph, values), classifier.log_prior)
    posterior = graph.add("Softmax", graph.add("Div", joint, np.array(classifier.temperature, np.float64)))
    return graph.finish(
        [declare("picture", np.uint8, model.frame.shape)],
        [declare(graph.cast(posterior, np.float32), np.float32, [len(model.classes)])],
    )


def _light_on_dark(graph: Graph, pixels: str, frame: Frame) -> str:
    """Add operators that invert the picture where `Preprocessor.needs_inverting` would."""
    values = graph.cast(pixels, np.float64)
    brightness = graph.reshape(graph.add("ReduceMean", values, integers(2)), -1)
    places = border_pixels(np.arange(frame.height * frame.width, dtype=np.int64).reshape(1, frame.height, frame.width))[
        0
    ]
    # An edge has an even length, so its median lies between the last two of its brighter half and one more.
    brighter, _ = graph.add_several("TopK", 2, graph.add("Gather", brightness, places), integers(len(places) // 2 + 1))
    ground = graph.add("ReduceMean", graph.add("Gather", brighter, integers(-2, -1)))
    threshold = graph.add("Max", graph.add("ReduceMean", brightness), np.array(LIGHT_BACKGROUND, np.float64))
    return graph.add("Where", graph.add("Greater", ground, threshold), graph.add("BitwiseNot", pixels), pixels)


def _pretrained(graph: Graph, pixels: str, features: Pretrained) -> str:
    """Add the features, 1 × width. The network's operators are those that nbgui runs, so eight bits round alike."""
    variant, family, side = features.variant, features.family, features.family.patch_size
    weights = find_weights(features.folder, variant.network)
    check_weights(weights, variant.network)
    rows, columns = features.frame.height // side, features.frame.width // side
    colours = graph.reshape(graph.add("Expand", pixels, integers(1, 1, 3)), rows, side, columns, side * 3)
    patches = graph.reshape(graph.add("Transpose", colours, perm=[0, 2, 1, 3]), rows * columns, -1)
    inputs: dict[str, Operand] = {"patches": patches, **family.position_inputs(rows, columns)}
    names = family.add_encoder(graph, inputs, weights, variant.precision, variant.layers)
    outputs, prefix = [graph.cast(name, np.float64) for name in names], np.zeros(family.prefix_tokens)
    means = [graph.add("MatMul", np.append(prefix, window)[None], outputs[layer]) for layer, window in features.means]
    return graph.add("Concat", graph.add("Gather", outputs[-1], integers(0)), *means, axis=1)


@singledispatch
def _log_likelihood(curves: Likelihood, graph: Graph, values: str) -> str:
    """Add each class's log-likelihood of the values, but for any term that all classes share."""
    raise NotImplementedError(curves.name)


@_log_likelihood.register
def _kernels(curves: Kernels, graph: Graph, values: str) -> str:
    features, knots, classes = curves.table.shape
    positions = graph.add("Mul", graph.add("Sub", values, curves.start), curves.active / curves.step)
    positions = graph.add("Clip", graph.reshape(positions, features), np.array(0.0), np.array(knots - 1.0))
    below = graph.cast(graph.add("Min", positions, np.array(knots - 2.0)), np.int64)
    share = graph.add("Sub", positions, graph.cast(below, np.float64))
    lines = graph.add("Add", below, np.arange(features, dtype=np.int64) * knots)
    both = graph.add("Concat", lines, graph.add("Add", lines, integers(1)), axis=0)
    heights = graph.cast(graph.add("Gather", curves.table.reshape(-1, classes), both), np.float64)
    return graph.add("MatMul", graph.add("Concat", graph.add("Sub", np.array(1.0), share), share, axis=0), heights)


@_log_likelihood.register
def _gaussians(curves: Curves, graph: Graph, values: str) -> str:
    deviations = graph.add("Mul", graph.add("Sub", values, curves.mean), curves.active / np.sqrt(2 * curves.var))
    peaks = (curves.active * -0.5 * np.log(2 * np.pi * curves.var)).sum(axis=1)
    return graph.add(
        "Sub", peaks, graph.add("ReduceSum", graph.add("Mul", deviations, deviations), integers(1), keepdims=0)
    )
