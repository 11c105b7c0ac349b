"""A button and a number key for each class, which record while they are held."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from nbgui.core.base.language import tr, tr_count
from nbgui.ui.panels.camera.recorder import Recorder
from nbgui.ui.session import Session
from nbgui.ui.theme import swatch
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.text import Label, escape_mnemonics, tooltip_html

_DIGITS = "1234567890"
_NAME_WIDTH = 84


class RecordButtons(QWidget):
    """The hold-to-record controls. The first ten classes have a button and a key; any other is chosen from a list."""

    def __init__(self, session: Session, recorder: Recorder) -> None:
        super().__init__()
        self._session, self._recorder = session, recorder
        self._held_digit = ""
        self.buttons = [QPushButton(self) for _ in _DIGITS]
        grid = QGridLayout()
        grid.setSpacing(4)
        for label, (digit, each) in enumerate(zip(_DIGITS, self.buttons, strict=True)):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            each.pressed.connect(partial(recorder.start, label))
            grid.addWidget(each, *divmod(label, 2))
            grid.setColumnStretch(label % 2, 1)
            # A shortcut works wherever the focus is, except in a text field, which alone wakes an input method.
            QShortcut(QKeySequence(digit), self, partial(self._hold_key, label), autoRepeat=False)
        self.others = Choice(tr("Other classes"), [], lambda _: None, 6)
        self.other_button = QPushButton(tr("Record"))
        self.other_button.pressed.connect(lambda: recorder.start(self.others.value))
        for each in (*self.buttons, self.other_button):
            each.released.connect(recorder.finish)
        self._more = boxed(row((self.others, 1), self.other_button))
        self.status = Label(style="small", wrap=True)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setFixedHeight(3 * self.status.fontMetrics().lineSpacing() + 2)  # Or the answer below would jump.
        self.setLayout(column(Label(tr("Hold to record"), "heading"), grid, self._more, self.status, spacing=4))
        recorder.changed.connect(self._show_state)
        recorder.added.connect(self._report)
        session.dataset_changed.connect(self._show_classes)
        session.opened.connect(self._advise)
        self._show_classes()
        self._advise()

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)

    def hideEvent(self, event: QHideEvent) -> None:
        self.window().removeEventFilter(self)
        self._recorder.finish()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Finish the recording when its key is released or the window is deactivated.

        This watches the window, to which key releases rise from whichever widget has the focus.
        """
        if event.type() == QEvent.Type.WindowDeactivate:
            self._recorder.finish()
        elif self._held_digit and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease:
            # Where digits need Shift, the key may come up as another character. Only another digit is surely not it.
            another = Qt.Key.Key_0 <= event.key() <= Qt.Key.Key_9 and chr(event.key()) != self._held_digit
            if not event.isAutoRepeat() and not another:
                self._recorder.finish()
        return False

    def _hold_key(self, label: int) -> None:
        self._recorder.start(label)
        if self._recorder.recording is not None:
            self._held_digit = _DIGITS[label]
            self.buttons[label].setDown(True)

    def _show_classes(self) -> None:
        names, had_classes = self._session.classes, not self.buttons[0].isHidden()
        colours = self._session.colours(names)
        for label, each in enumerate(self.buttons):
            each.setVisible(label < len(names))
            if label < len(names):
                name, digit = names[label], _DIGITS[label]
                short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _NAME_WIDTH)
                each.setText(escape_mnemonics(f"{digit}  {short}"))
                each.setIcon(swatch(colours[label]))
                each.setToolTip(
                    tooltip_html(tr("Hold this button, or the key {digit}, to record {name}", digit=digit, name=name))
                )
        self.others.set_options(
            [(name, label) for label, name in enumerate(names)][len(_DIGITS) :], colours[len(_DIGITS) :]
        )
        self._more.setVisible(len(names) > len(_DIGITS))
        if had_classes != bool(names):
            self._advise()
        self._show_state()

    def _show_state(self) -> None:
        recording, name = self._recorder.recording, self._recorder.class_name
        for each in (*self.buttons, self.other_button):
            each.setEnabled(self._recorder.can_record)
        if recording is None:
            if self._held_digit:
                self.buttons[_DIGITS.index(self._held_digit)].setDown(False)
            self._held_digit = ""
        elif recording.is_full:
            self.status.setText(tr("This recording is full. Let go, and start another."))
        else:
            self.status.setText(
                tr_count(
                    "Recording {name}: {count:,} frame", "Recording {name}: {count:,} frames", len(recording), name=name
                )
            )

    def _advise(self) -> None:
        first_step = tr("Press “Add class” on the left for each thing that you want to tell apart.")
        self.status.setText(_advice() if self._session.classes else first_step)

    def _report(self, name: str, count: int) -> None:
        added = tr_count("Added {count:,} frame to {name}.", "Added {count:,} frames to {name}.", count, name=name)
        self.status.setText(f"{added} {_advice()}")


def _advice() -> str:
    return tr("Move the thing about, and record each class several times: accuracy is measured on other recordings.")
