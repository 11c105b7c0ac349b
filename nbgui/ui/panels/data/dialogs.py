"""The dialogs that change how the open data is read."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.wording import listed
from nbgui.core.data.bursts import DEFAULT_GAP
from nbgui.core.io.arrays.reshaping import Arrangement
from nbgui.core.io.options import LONGEST_GAP, ReadOptions
from nbgui.core.io.questions import offered_test_folders, offered_values, other_readings
from nbgui.core.project.project import Project
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice, button, number_box
from nbgui.ui.widgets.layouts import Item, boxed, column, row, scrolling
from nbgui.ui.widgets.picture_view import PictureView
from nbgui.ui.widgets.text import ElidedLabel, Label, escape_mnemonics

_MAX_COLUMNS_LISTED = 400
_LABEL_SOURCE_TITLES = {
    None: translatable("Wherever nbgui finds them"),
    "folders": translatable("Each folder is a class"),
    "table": translatable("A table or list beside the pictures"),
    "names": translatable("The files' names, as in cat.12.jpg"),
    "keywords": translatable("The photos’ keywords"),
    "none": translatable("Nowhere: these folders are not classes, and I will sort the pictures"),
}
_LABEL_OPTION_TITLES = {
    "class_column": translatable("Class column"),
    "data_var": translatable("Variable of samples"),
    "label_var": translatable("Variable of labels"),
}
_LARGE_PREVIEW_SIDE, _SMALL_PREVIEW_SIDE = 84, 44


class ReadOptionsDialog(QDialog):
    """The base of the dialogs that edit a project's `ReadOptions`. Accepting a change reads the data again."""

    def __init__(self, parent: QWidget, session: Session, project: Project, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._session, self._project = session, project
        self.refusal = Label(wrap=True)
        self.refusal.set_tone("bad")
        self.refusal.hide()
        self.finished.connect(self.deleteLater)

    def chosen_options(self, options: ReadOptions) -> ReadOptions:
        """Return `options` changed as the dialog says. An `NbguiError` is shown, and keeps the dialog open."""
        raise NotImplementedError

    def lay_out(self, *parts: Item) -> None:
        """Set the dialog's layout: the parts, above the line for errors and the OK and Cancel buttons."""
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*parts, self.refusal, buttons, margin=12, spacing=8))
        self.setMinimumWidth(400)

    def accept(self) -> None:
        try:
            options = self.chosen_options(self._project.options)
        except NbguiError as error:
            self.refusal.set_text_or_hide(str(error))
            return
        super().accept()
        if options != self._project.options:
            self._session.open(self._project.origin, options, settings=self._session.settings)


class ColumnsDialog(ReadOptionsDialog):
    """The dialog for a table's class column, and for whether each other is a number, a category or left out."""

    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent, session, project, tr("Columns"))
        table, class_name = project.dataset.train.table, project.dataset.class_column
        self._before = {each.name: each.kind for each in table.columns[:_MAX_COLUMNS_LISTED]}
        names = [class_name, *self._before] if class_name else []
        kinds = [(tr("Number"), "number"), (tr("Category"), "category"), (tr("Leave out"), "off")]
        self.class_column = Choice(tr("Class column"), [(name, name) for name in names], self._disable_class_kind, 14)
        self.kinds = {name: Choice(tr("Kind of {name}", name=name), kinds, lambda _: None) for name in self._before}
        form = QFormLayout()
        if names:
            form.addRow(Label(tr("Predict"), "strong", hint=tr("The class column")), self.class_column)
        for name, choice in self.kinds.items():
            choice.set_value(self._before[name])
            label = ElidedLabel(name)
            label.setMaximumWidth(220)
            form.addRow(label, choice)
        self.lay_out(scrolling(boxed(form)))

    def chosen_options(self, options: ReadOptions) -> ReadOptions:
        target = self.class_column.value or options.class_column
        changed = {name: choice.value for name, choice in self.kinds.items() if choice.value != self._before[name]}
        kinds = tuple((name, kind) for name, kind in (dict(options.columns) | changed).items() if name != target)
        return replace(options, class_column=target, columns=kinds)

    def _disable_class_kind(self, chosen: str) -> None:
        for name, choice in self.kinds.items():
            choice.setEnabled(name != chosen)


class LabelsDialog(ReadOptionsDialog):
    """The dialog for where the labels come from: folders, a table, file names, keywords, a column or a variable."""

    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent, session, project, tr("Source of classes"))
        self.sources, form = QButtonGroup(self), QFormLayout()
        parts: list[Item] = []
        if _reads_files(project):
            parts.append(Label(tr("Where do the classes come from?"), "strong"))
            for index, (source, words) in enumerate(_LABEL_SOURCE_TITLES.items()):
                choice = QRadioButton(tr(words))
                choice.setChecked(source == project.options.labels_from)
                self.sources.addButton(choice, index)
                parts.append(row(choice, None))
        self._readings = other_readings(project.dataset, project.options)
        for index, reading in enumerate(self._readings, len(_LABEL_SOURCE_TITLES)):
            choice = QRadioButton(escape_mnemonics(reading.title))
            self.sources.addButton(choice, index)
            parts.append(row(choice, (ElidedLabel(" ".join(reading.text.split()), "muted"), 1)))
        sites = project.options.test_folders or offered_test_folders(project.dataset)
        self._sites = sites
        self.by_site = QCheckBox(escape_mnemonics(tr("Test on whole folders: {names}", names=listed(sites))))
        self.by_site.setChecked(bool(project.options.test_folders))
        self.named: dict[str, Choice] = {}
        for option, title in _LABEL_OPTION_TITLES.items():
            if values := _option_values(project, option):
                offered = [(tr("As nbgui infers"), None), *((value, value) for value in values)]
                self.named[option] = Choice(tr(title), offered, lambda _: None, 18)
                self.named[option].set_value(getattr(project.options, option))
                form.addRow(Label(tr(title)), self.named[option])
        self.gap = number_box(tr("Gap within a burst"), 0, LONGEST_GAP, tr(" s"))
        self._first_gap = round(DEFAULT_GAP if project.options.burst_gap is None else project.options.burst_gap)
        self.gap.setValue(self._first_gap)
        if _reads_files(project):
            hint = Label(tr("Frames this close in time are one event. 0 turns that off."), "small")
            form.addRow(Label(tr("Gap within a burst")), row(self.gap, hint, None))
        self.lay_out(*parts, form, *[row(self.by_site, None)] * bool(sites), None)

    def chosen_options(self, options: ReadOptions) -> ReadOptions:
        changes = {option: choice.value for option, choice in self.named.items()}
        if (other := self.sources.checkedId() - len(_LABEL_SOURCE_TITLES)) >= 0:
            options, changes = self._readings[other].options, {}
        elif self.sources.checkedId() >= 0:
            changes["labels_from"] = list(_LABEL_SOURCE_TITLES)[self.sources.checkedId()]
            if "keywords" in (sources := {options.labels_from, changes["labels_from"]}) and len(sources) > 1:
                changes["class_column"] = None  # A family of keywords is no column of a table.
            if changes["labels_from"] != options.labels_from:
                changes |= {"label_file": None, "class_level": None}
        changes["test_folders"] = self._sites if self.by_site.isChecked() else None
        if self.gap.value() != self._first_gap:
            changes["burst_gap"] = self.gap.value()
        return replace(options, **changes)


class PicturesDialog(ReadOptionsDialog):
    """The dialog for how stored values become pictures: their shape, orientation, and black and white levels."""

    def __init__(self, parent: QWidget, session: Session, project: Project) -> None:
        super().__init__(parent, session, project, tr("Pictures look wrong?"))
        dataset, conventions = project.dataset, project.dataset.conventions
        self._is_table = dataset.is_table
        first = Arrangement.of(dataset)
        self._offered = first.reshaped() if first else []
        self.arrangement = first
        self.shapes, self.table = QButtonGroup(self), QRadioButton(tr("They are not pictures, but the rows of a table"))
        self._views = [PictureView(tr("Preview"), _LARGE_PREVIEW_SIDE) for _ in (first.previews if first else ())]
        levels = conventions.array_levels or conventions.whole_levels or conventions.float_levels
        self._levels = [f"{value:.7g}" for value in levels] if levels else ["", ""]
        self.black, self.white = _level_field(tr("Black"), self._levels[0]), _level_field(tr("White"), self._levels[1])
        hint = tr("The stored values that stand for black and white. Empty both to have them inferred.")
        fields = row(Label(tr("Black"), hint=hint), self.black, Label(tr("White"), hint=hint), self.white, None)
        self.lay_out(*(self._arranging_parts() if first else ()), fields, Label(hint, "small", wrap=True))
        if first:
            self._show(first)
            self.resize(620, min(600, 290 + (_SMALL_PREVIEW_SIDE + 4) * len(self._offered)))

    def chosen_options(self, options: ReadOptions) -> ReadOptions:
        if self.table.isChecked():
            return replace(options, read_as="table", shape=None, order=None)
        if self.arrangement and (self._is_table or self.arrangement is not self._offered[0]):
            options = self.arrangement.options(options, reshaped=self._is_table or self.shapes.checkedId() > 0)
        levels = [self.black.text().strip(), self.white.text().strip()]
        if levels == self._levels:
            return options
        return replace(options, levels=":".join(levels) if any(levels) else None)

    def _arranging_parts(self) -> list[Item]:
        choices: list[Item] = []
        for index, arrangement in enumerate(self._offered):
            choice = QRadioButton(escape_mnemonics(arrangement.title))
            choice.setChecked(index == 0)
            self.shapes.addButton(choice, index)
            views = [PictureView(tr("Preview"), _SMALL_PREVIEW_SIDE) for _ in arrangement.previews[:4]]
            for view, pixels in zip(views, arrangement.previews, strict=False):
                view.show_picture(pixels)
            choices.append(row(*views, choice, None, spacing=6))
        if len(self._offered[0].sizes) == 1:
            self.shapes.addButton(self.table, len(self._offered))
            choices.append(row(self.table, None))
        self.shapes.idToggled.connect(self._choose_shape)
        turns = row(
            button(tr("Turn left"), lambda: self._turn(270)),
            button(tr("Turn right"), lambda: self._turn(90)),
            button(tr("Mirror"), self._mirror),
            None,
        )
        shapes = scrolling(boxed(column(*choices, None, margin=4, spacing=4)))
        return [row(*self._views, None), turns, Label(tr("Shape"), "heading"), (shapes, 1)]

    def _choose_shape(self, index: int, checked: bool) -> None:
        if checked and index < len(self._offered):
            self._show(self._offered[index])

    def _turn(self, degrees: int) -> None:
        if self.arrangement:
            self._show(self.arrangement.turned(degrees))

    def _mirror(self) -> None:
        if self.arrangement:
            self._show(self.arrangement.mirrored())

    def _show(self, arrangement: Arrangement) -> None:
        self.arrangement = arrangement
        for view, pixels in zip(self._views, arrangement.previews, strict=True):
            view.show_picture(pixels)


def has_label_choices(project: Project) -> bool:
    """Return whether `LabelsDialog` has anything to offer."""
    return _reads_files(project) or any(_option_values(project, option) for option in _LABEL_OPTION_TITLES)


def _reads_files(project: Project) -> bool:
    return any(source.holds_files for source in project.record.sources)


def _option_values(project: Project, option: str) -> list[str]:
    """Return a read option's current value, and the others that the data set's notes offer.

    A table's class column gives none, because it has a dialog of its own.
    """
    if option == "class_column" and project.dataset.is_table and project.dataset.class_column:
        return []
    values = [getattr(project.options, option), *offered_values(project.dataset, option)]
    return list(dict.fromkeys(filter(None, values)))


def _level_field(name: str, text: str) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    field.setMaximumWidth(110)
    return field
