"""A picture model as an ONNX file, which runs without nbgui."""

from pathlib import Path

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.errors import NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.models.model import Model
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.project.export_guard import guard_export

ONNX_SUFFIX = ".onnx"
_KINDS = ("pixels", "pretrained")


def require_exportable(model: Model) -> PictureModel:
    """Return the model if ONNX's standard operators can compute its features, and refuse any other."""
    if isinstance(model, PictureModel) and model.features.name in _KINDS:
        return model
    message = tr("Only a model of pictures with “pixels” or “pretrained” features can be exported as ONNX.")
    raise NbguiError(message, *([Remedy("features", _KINDS)] if isinstance(model, PictureModel) else []))


def export_onnx(model: Model, path: str | Path) -> None:
    """Write a model as one ONNX file, which runs without nbgui.

    Its input `pictures` is uint8 of shape (n, height, width, channels), at the model's size. Its output
    `probabilities` is float32 of shape (n, n_classes), calibrated.

    Parameters
    ----------
    model : Model
        A model of pictures, with `pixels` or `pretrained` features.
    path : str or Path
        The file to write or replace.

    Raises
    ------
    NbguiError
        For any other model, if the network's weights are absent, or if `path` is the model's own file or one
        that it was trained from.
    """
    from nbgui.core.export.onnx_graph import model_graph

    guard_export(path, inputs=[model.file, *model.inputs])
    content = model_graph(require_exportable(model)).SerializeToString()
    with atomic_write(Path(path)) as file:
        file.write(content)
