"""`nbgui export MODEL --onnx FILE`."""

from argparse import Namespace

from nbgui.cli.arguments import model_of
from nbgui.core.export.onnx_model import export_onnx


def run(arguments: Namespace) -> int:
    export_onnx(model_of(arguments.path, arguments.weights), arguments.onnx)
    print(f"Wrote {arguments.onnx}")
    return 0
