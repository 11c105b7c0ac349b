"""Export → ONNX."""

from PySide6.QtWidgets import QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.export.onnx_model import ONNX_SUFFIX, export_onnx, require_exportable
from nbgui.ui import dialogs, exports
from nbgui.ui.session import Session


def export_model_as_onnx(session: Session, parent: QWidget) -> None:
    """A model that cannot be exported is refused before a file name is asked for."""
    if session.model is None:
        return
    try:
        require_exportable(session.model)
    except NbguiError as error:
        session.report(error)
        return
    path = dialogs.ask_save_path(parent, tr("Export as ONNX"), session.title + ONNX_SUFFIX, tr("ONNX model"))
    if path and (model := session.model):
        exports.save(session, path, lambda _: export_onnx(model, path))
