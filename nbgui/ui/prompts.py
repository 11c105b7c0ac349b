"""Dialogs that offer to download a network's weights, and the one that reports an unexpected error."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

from nbgui.core.base.installation import log_error, log_file
from nbgui.core.base.language import tr
from nbgui.core.features.networks import SMALL, Network, chosen_network
from nbgui.core.features.weights import missing_weights, weights_ready
from nbgui.ui import dialogs
from nbgui.ui.session import Notice, Session

_CRASH_DIALOG = "errorDialog"


def ask_for_weights(session: Session, window: QWidget) -> None:
    """Offer to download the network that the settings name, or to take it from a folder, and then train."""
    network = next(iter(missing_weights(session.settings)), chosen_network(session.settings))
    names = {"repository": network.repository, "megabytes": network.megabytes}

    def download() -> None:
        session.set_settings(replace(session.settings, weights=None))  # A folder named there lacks this network.
        session.train(may_download=True)

    def use_folder() -> None:
        if (folder := dialogs.ask_folder(window, tr("A folder with the weights of {repository}", **names))) is None:
            return
        if weights_ready(str(folder), network):
            if network == SMALL:  # The preference is where every data set looks for the default network.
                session.preferences.set("weights", str(folder))
            session.restore_run(replace(session.settings, weights=str(folder)))
        else:
            refusal = tr("{folder} does not hold the model.safetensors of {repository}.", folder=folder, **names)
            session.notified.emit(Notice(refusal, "bad"))

    text = tr(
        "Pretrained features need the weights of {repository}: one download of {megabytes} MB from huggingface.co. "
        "After that they work offline. Your pictures never leave this computer.",
        **names,
    )
    choices = {tr("Download"): download, tr("Use a folder…"): use_folder}
    dialogs.offer_choices(window, tr("Pretrained features"), text, choices)


def ask_for_pile_weights(parent: QWidget, network: Network) -> bool:
    """Ask whether to download the network for sorting a pile, and wait for the answer. It downloads nothing."""
    box = QMessageBox(parent)
    box.setObjectName("pileWeightsQuestion")
    box.setWindowTitle(tr("Sort with the pretrained network?"))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(
        tr(
            "A pretrained network already knows what things look like, so a few dozen labels can sort most of a pile. "
            "Without it, the same labels may get only half of the photos right."
        )
    )
    box.setInformativeText(
        tr(
            "It is one download of {megabytes} MB from huggingface.co, and then works offline. "
            "Your pictures never leave this computer.",
            megabytes=network.megabytes,
        )
    )
    download = box.addButton(tr("Download"), QMessageBox.ButtonRole.AcceptRole)
    box.addButton(tr("Sort without it"), QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(download)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is download


def show_crash(window: QWidget, error: BaseException) -> None:
    """Log an unexpected error, and show it unless one is on show: an error in painting recurs with every frame."""
    details = tr("{report}\nThis is also in {path}", report=log_error(error), path=log_file())
    if window.findChild(QDialog, _CRASH_DIALOG) is None:
        text = tr("Something went wrong that should not have. Your edits are saved, and you can carry on.")
        dialogs.show_list(window, text, details).setObjectName(_CRASH_DIALOG)
