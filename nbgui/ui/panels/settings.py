"""The training settings in the side panel."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QToolButton, QWidget

from nbgui.core.base import limits
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.settings import SMALLEST_SIZE, TEXTBOOK, NetworkSize, Settings
from nbgui.core.bayes.likelihood import LIKELIHOODS
from nbgui.core.data.dataset import Dataset
from nbgui.core.features import KINDS
from nbgui.core.features.weights import download_size, needs_download
from nbgui.core.models import summaries
from nbgui.core.models.picture.plan import computing_seconds, rough_duration
from nbgui.core.pile.extractor import pile_settings
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice, button, number_box
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.text import Label, named, tooltip_html

_NETWORK_ENTRIES: dict[str, NetworkSize] = {
    "pretrained/base": "base",
    "pretrained/siglip": "siglip",
    "pretrained/both": "siglip+small",
}
"""Each entry in the list of features that stands for pretrained features with another network → that network."""
_DESCRIPTION_LINES = 4


class SettingsPanel(QWidget):
    """The choice of features with its cost, the Train button, and the advanced settings, which fold away."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entries = _feature_entries()
        options = [(title, entry) for entry, (title, _) in self._entries.items()]
        self.features = named(Choice(tr("Features"), options, self._choose, 10), "featuresChoice", tr("Features"))
        for index, (_, about) in enumerate(self._entries.values()):
            self.features.setItemData(index, tooltip_html(about), Qt.ItemDataRole.ToolTipRole)
        self._features_row = boxed(row(Label(tr("Features")), (self.features, 1)))
        self.about = Label(style="small", wrap=True)
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.about.setFixedHeight(
            _DESCRIPTION_LINES * self.about.fontMetrics().lineSpacing()
        )  # So nothing below it moves.

        self._form = self._advanced_form()
        self._advanced = boxed(self._form)
        self.advanced_button = QToolButton()
        self.advanced_button.setText(tr("Advanced"))
        self.advanced_button.setAutoRaise(True)
        self.advanced_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.advanced_button.clicked.connect(lambda: self._unfold(self._advanced.isHidden()))
        hint = tr("The textbook rule: raw values, variance over n − 1, equal priors, no smoothing or calibration")
        self.textbook_button = button(tr("Plain Bayes"), self._toggle_textbook, hint)
        self.textbook_button.setCheckable(True)
        self.train_button = named(button(tr("Train"), session.train), "trainButton", tr("Train"))
        self._buttons = boxed(row(self.textbook_button, self.train_button))
        parts = self._features_row, self.about, self._buttons, self.advanced_button, self._advanced
        self.setLayout(column(Label(tr("Model"), "heading"), *parts))
        self._unfold(False)
        for signal in (
            session.settings_changed,
            session.model_changed,
            session.dataset_changed,
            session.activity_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()
        session.jobs.changed.connect(self._notice_download)

    def _advanced_form(self) -> QFormLayout:
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        self.choices: dict[str, Choice] = {}
        for name, (title, hint, options) in _choice_settings().items():
            self.choices[name] = Choice(title, options, partial(self._set, name), 8)
            if name == "likelihood":  # Its words are too long for the form's second column.
                form.addRow(row(Label(title, hint=hint), (self.choices[name], 1)))
            else:
                form.addRow(Label(title, hint=hint), self.choices[name])

        self.floor, self.alpha = _decimal_box(tr("Least spread"), 4, 0.01), _decimal_box(tr("Smoothing"), 2, 0.5)
        self.size_box = number_box(tr("Size"), SMALLEST_SIZE - 1, limits.WORKING_SIZE, tr(" px"))
        self.floor.setSpecialValueText(tr("Automatic"))
        self.size_box.setSpecialValueText(tr("Automatic"))
        self.floor.valueChanged.connect(lambda value: self._set("min_std", value or None))
        self.alpha.valueChanged.connect(partial(self._set, "alpha"))
        self.size_box.valueChanged.connect(lambda value: self._set("size", value if value >= SMALLEST_SIZE else None))
        floor_hint = tr(
            "No curve is narrower than this: a floor under the standard deviation. "
            "Automatically it is a share of each feature's own"
        )
        form.insertRow(2, Label(tr("Least spread"), hint=floor_hint), self.floor)
        form.addRow(Label(tr("Smoothing"), hint=tr("Alpha: added to each category's count")), self.alpha)
        form.addRow(Label(tr("Size"), hint=tr("The longer side at which pictures are worked on")), self.size_box)
        return form

    def _unfold(self, unfolded: bool) -> None:
        self._advanced.setVisible(unfolded)
        self.advanced_button.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)

    def _choose(self, entry: str) -> None:
        if entry in _NETWORK_ENTRIES:
            self._session.choose_features("pretrained", _NETWORK_ENTRIES[entry])
        else:
            self._session.choose_features(entry)

    def _set(self, name: str, value: Any) -> None:
        self._session.set_settings(replace(self._session.settings, **{name: value}))

    def _toggle_textbook(self) -> None:
        """Switch between the settings of plain naive Bayes and the defaults, and train if that is needed."""
        self._session.restore_run(TEXTBOOK if self.textbook_button.isChecked() else self._session.default_settings())

    def _notice_download(self) -> None:
        """Refresh once the weights have arrived: a download is part of a longer job, and has no signal of its own."""
        if self._awaiting_weights and not needs_download(self._awaiting_weights):
            self._refresh()

    def _refresh(self) -> None:
        session, settings, dataset = self._session, self._session.settings, self._session.dataset
        table = session.is_table
        self.features.set_value(_feature_entry(settings))
        for name, choice in self.choices.items():
            choice.set_value(getattr(settings, name))
        for box, value in (
            (self.floor, settings.min_std),
            (self.alpha, settings.alpha),
            (self.size_box, settings.size),
        ):
            if not box.hasFocus():
                box.blockSignals(True)
                box.setValue(value or 0)  # type: ignore[arg-type]
                box.blockSignals(False)
        for field in (self.choices["lda"], self.choices["fit"], self.size_box):
            self._form.setRowVisible(field, not table)
        self._form.setRowVisible(self.alpha, table)
        self._features_row.setVisible(dataset is not None and not table)
        self._buttons.setVisible(dataset is not None and not session.is_pile)  # A pile follows the settings by itself.
        self.advanced_button.setVisible(dataset is not None)
        if dataset is None:
            self._unfold(False)
        self.textbook_button.setChecked(settings == TEXTBOOK)
        self.train_button.setEnabled(dataset is not None and dataset.can_train and not session.training)
        wanted = replace(settings, features="pretrained") if session.is_pile else settings
        self._awaiting_weights: Settings | None = wanted if needs_download(wanted) else None
        self.about.setText(self._description())
        self.about.setToolTip(tooltip_html(self.about.text()))

    def _description(self) -> str:
        """Return the text under the list of features: what they are and, until they are trained, what they cost."""
        session = self._session
        if session.dataset is None or session.is_table:
            return summaries.settings_summary(session.model.settings) if session.model else ""
        if session.settings == TEXTBOOK:
            return tr("Naive Bayes as courses teach it: raw pixels, and no refinements.")
        trained = session.run.model.settings if session.run and session.up_to_date else None
        used = pile_settings(session.settings) if session.is_pile else trained
        if session.settings.features == "auto" and used:
            title, about = self._entries[_feature_entry(used)]
            return tr("Using “{features}”. {about}", features=title, about=about)
        about = self._entries[self.features.value][1]
        if session.is_pile:
            return f"{about}\n{self._cost_text(session.dataset)}" if needs_download(session.settings) else about
        return about if session.up_to_date else f"{about}\n{self._cost_text(session.dataset)}"

    def _cost_text(self, dataset: Dataset) -> str:
        settings = self._session.settings
        try:
            time = rough_duration(computing_seconds(dataset, settings, len(dataset.unlabelled or ())))
        except NbguiError:  # A project may hold settings that training refuses, and training says why.
            return ""
        if needs_download(settings):
            return tr("{megabytes} MB to download, then {time}.", megabytes=download_size(settings), time=time)
        return tr("Training takes {time}.", time=time)


def _feature_entry(settings: Settings) -> str:
    """Return the entry in the list of features that stands for those settings."""
    if settings.network and settings.features in ("auto", "pretrained"):
        return next((entry for entry, name in _NETWORK_ENTRIES.items() if name == settings.network), "pretrained")
    return settings.features


def _feature_entries() -> dict[str, tuple[str, str]]:
    """Return the title and a description of each entry in the list of features, by its key."""
    return {
        "auto": (tr("Automatic"), tr("Chosen to suit the pictures.")),
        **{name: (tr(kind.title), tr(kind.cost)) for name, kind in KINDS.items()},
        "pretrained/base": (tr("Larger network"), tr("More accurate than the usual pretrained network, and slower.")),
        "pretrained/siglip": (
            tr("Network with words"),
            tr("SigLIP, which can also sort by names and search by words."),
        ),
        "pretrained/both": (tr("Two networks"), tr("SigLIP beside the usual network: best for names.")),
    }


def _choice_settings() -> dict[str, tuple[str, str, list[tuple[str, Any]]]]:
    """Return the title, tooltip and options of each setting that is picked from a list, by its field's name."""
    automatic = tr("Automatic"), None
    switch = [automatic, (tr("On"), True), (tr("Off"), False)]
    return {
        "likelihood": (
            tr("Curves"),
            tr("The likelihood: a Gaussian for each class and feature, or a kernel density that follows the data"),
            [(tr(kind.title), name) for name, kind in LIKELIHOODS.items()],
        ),
        "variance": (
            tr("Variance"),
            tr("Maximum likelihood (over n), unbiased (over n − 1), or MAP (shrunk toward the pooled variance)"),
            [automatic, (tr("Over n"), "mle"), (tr("Over n − 1"), "unbiased"), (tr("Shared in part"), "map")],
        ),
        "priors": (
            tr("Priors"),
            tr("How likely each class is before a sample is seen"),
            [automatic, (tr("From the counts"), "empirical"), (tr("Equal"), "equal")],
        ),
        "calibrate": (
            tr("Calibration"),
            tr("Temperature calibration: it changes the confidence, never the answer"),
            switch,
        ),
        "lda": (
            tr("Untangle (LDA)"),
            tr("Shrinkage LDA: turn correlated features into a few independent axes"),
            switch,
        ),
        "fit": (
            tr("Other shapes"),
            tr("For pictures of other proportions"),
            [(tr("Crop"), "crop"), (tr("Pad"), "pad")],
        ),
    }


def _decimal_box(name: str, decimals: int, step: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, singleStep=step, maximum=1000)
    box.setAccessibleName(name)
    box.setKeyboardTracking(False)
    box.lineEdit().setAcceptDrops(False)
    return box
