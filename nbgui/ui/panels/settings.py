"""How the model is trained."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QToolButton, QWidget

from nbgui.core.base import limits
from nbgui.core.base.settings import SMALLEST_SIZE, TEXTBOOK
from nbgui.core.features import KINDS
from nbgui.core.models import summaries
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice, button, number_box
from nbgui.ui.widgets.labels import Label, named, tip
from nbgui.ui.widgets.layouts import boxed, column, row

_AUTOMATIC = ("Automatic", None)
_SWITCH = [_AUTOMATIC, ("On", True), ("Off", False)]
_CHOICES: dict[str, tuple[str, str, list[tuple[str, Any]]]] = {
    "variance": (
        "Variance",
        "The variance: maximum likelihood (over n), unbiased (over n − 1), or MAP (shrunk toward the pooled variance)",
        [_AUTOMATIC, ("Over n", "mle"), ("Over n − 1", "unbiased"), ("Shared in part", "map")],
    ),
    "priors": (
        "Priors",
        "How likely each class is before a sample is seen",
        [_AUTOMATIC, ("From the counts", "empirical"), ("Equal", "equal")],
    ),
    "calibrate": ("Calibration", "Temperature calibration: it changes the confidence, never the answer", _SWITCH),
    "lda": ("Untangle (LDA)", "Shrinkage LDA: turn correlated features into a few independent axes", _SWITCH),
    "fit": ("Other shapes", "For pictures of other proportions", [("Crop", "crop"), ("Pad", "pad")]),
}
_TEXTBOOK_HINT = "The rule as it is taught: raw values, variance over n − 1, equal priors, no smoothing or calibration"


class SettingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        kinds = [("Automatic", "auto"), *((kind.title, name) for name, kind in KINDS.items())]
        self.features = named(Choice("Features", kinds, session.choose_features, 10), "featuresChoice", "Features")
        for index, kind in enumerate(KINDS.values(), 1):
            self.features.setItemData(index, tip(kind.cost), Qt.ItemDataRole.ToolTipRole)
        self._features_row = boxed(row(Label("Features"), (self.features, 1)))
        self._about = Label(style="small", wrap=True)

        self.choices = {
            name: Choice(title, options, partial(self._set, name), 8) for name, (title, _, options) in _CHOICES.items()
        }
        self.floor, self.alpha = _decimal_box("Least deviation", 4, 0.01), _decimal_box("Smoothing", 2, 0.5)
        self.size_box = number_box("Working size", SMALLEST_SIZE - 1, limits.WORKING_SIZE, " px")
        self.floor.setSpecialValueText("Automatic")
        self.size_box.setSpecialValueText("Automatic")
        self.floor.valueChanged.connect(lambda value: self._set("min_std", value or None))
        self.alpha.valueChanged.connect(partial(self._set, "alpha"))
        self.size_box.valueChanged.connect(lambda value: self._set("size", value if value >= SMALLEST_SIZE else None))
        self._form = QFormLayout()
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        for name, (title, hint, _) in _CHOICES.items():
            self._form.addRow(Label(title, hint=hint), self.choices[name])
        floor_hint = "The smallest standard deviation; automatically, a share of each feature's own"
        self._form.insertRow(1, Label("Floor", hint=floor_hint), self.floor)
        self._form.addRow(Label("Smoothing", hint="Alpha: added to each category's count"), self.alpha)
        self._form.addRow(Label("Size", hint="The longer side at which pictures are worked on"), self.size_box)
        self._advanced = boxed(self._form)

        self.advanced_button = QToolButton()
        self.advanced_button.setText("Advanced")
        self.advanced_button.setAutoRaise(True)
        self.advanced_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.advanced_button.clicked.connect(lambda: self._unfold(self._advanced.isHidden()))
        self.textbook_button = button("Textbook", self._toggle_textbook, _TEXTBOOK_HINT)
        self.textbook_button.setCheckable(True)
        self.train_button = named(button("Train", session.train), "trainButton", "Train")
        self._buttons = boxed(row(self.textbook_button, self.train_button))
        parts = self._features_row, self._about, self._buttons, self.advanced_button, self._advanced
        self.setLayout(column(Label("Model", "heading"), *parts))
        self._unfold(False)
        for signal in (
            session.settings_changed,
            session.model_changed,
            session.dataset_changed,
            session.activity_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _unfold(self, unfolded: bool) -> None:
        self._advanced.setVisible(unfolded)
        self.advanced_button.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)

    def _set(self, name: str, value: Any) -> None:
        self._session.set_settings(replace(self._session.settings, **{name: value}))

    def _toggle_textbook(self) -> None:
        self._session.bring_back(TEXTBOOK if self.textbook_button.isChecked() else self._session.default_settings())

    def _refresh(self) -> None:
        session, settings, dataset = self._session, self._session.settings, self._session.dataset
        table = session.is_table
        self.features.pick(settings.features)
        for name, choice in self.choices.items():
            choice.pick(getattr(settings, name))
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
        self._buttons.setVisible(dataset is not None)
        self.advanced_button.setVisible(dataset is not None)
        if dataset is None:
            self._unfold(False)
        self.textbook_button.setChecked(settings == TEXTBOOK)
        self.train_button.setEnabled(dataset is not None and dataset.can_train and not session.training)
        self._about.say(self._describe())

    def _describe(self) -> str:
        session = self._session
        if session.model is not None and (session.dataset is None or session.is_table):
            return summaries.settings_summary(session.model.settings)
        if session.settings.features in KINDS and not session.is_table:
            return KINDS[session.settings.features].cost
        return " ".join(session.run.notes) if session.run and session.up_to_date else ""


def _decimal_box(name: str, decimals: int, step: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, singleStep=step, maximum=1000)
    box.setAccessibleName(name)
    box.setKeyboardTracking(False)
    box.lineEdit().setAcceptDrops(False)
    return box
