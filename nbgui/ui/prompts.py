"""The questions that the session has the window put to the user."""

import traceback
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QWidget

from nbgui import __version__
from nbgui.core.features.networks import SMALL
from nbgui.core.features.weights import weights_ready
from nbgui.ui import dialogs
from nbgui.ui.session import Notice, Session

_CRASH_DIALOG = "errorDialog"


def ask_for_weights(session: Session, window: QWidget) -> None:
    def use_folder() -> None:
        if (folder := dialogs.ask_folder(window, f"A folder with the weights of {SMALL.repository}")) is None:
            return
        if weights_ready(str(folder)):
            session.preferences.set("weights", str(folder))
            session.bring_back(replace(session.settings, weights=str(folder)))
        else:
            session.told.emit(Notice(f"{folder} does not hold the model.safetensors of {SMALL.repository}.", "bad"))

    text = (
        f"Pretrained features need the weights of {SMALL.repository}: one download of {SMALL.megabytes} MB from "
        "huggingface.co. After that they work offline. Your pictures never leave this computer."
    )
    choices = {"Download": lambda: session.train(may_download=True), "Use a folder…": use_folder}
    dialogs.offer_choices(window, "Pretrained features", text, choices)


def show_crash(window: QWidget, error: BaseException) -> None:
    """One dialog at a time, because an error in painting comes again with every frame."""
    details = f"nbgui {__version__}\n{''.join(traceback.format_exception(error))}"
    if window.findChild(QDialog, _CRASH_DIALOG) is None:
        text = "Something went wrong that should not have. Your edits are saved, and you can carry on."
        dialogs.show_list(window, text, details).setObjectName(_CRASH_DIALOG)
