"""The banners under the tabs: messages about what has just happened, and advice on what to do next."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from nbgui.core.base.language import tr
from nbgui.core.data.dataset import Dataset
from nbgui.core.features import KINDS
from nbgui.core.features.weights import download_missing, download_size, missing_weights, needs_download
from nbgui.core.models.picture.plan import computing_seconds, rough_duration
from nbgui.core.models.training import stronger_features
from nbgui.ui import dialogs
from nbgui.ui.session import Notice, Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import row
from nbgui.ui.widgets.text import Label, escape_mnemonics, named

_SUCCESS_TIMEOUT_MS = 8000


class Banner(QWidget):
    """A `Notice` on a tinted strip, with its button and one that dismisses it."""

    def __init__(self, object_name: str, name: str) -> None:
        super().__init__()
        self.notice: Notice | None = None
        self.label = named(Label(wrap=True), object_name, name)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = button("", self._act)
        self.close_button = QToolButton()
        self.close_button.setText("✕")
        self.close_button.setAccessibleName(tr("Dismiss"))
        self.close_button.setAutoRaise(True)
        self.close_button.clicked.connect(self.dismiss)
        layout = row((self.label, 1), self.button, self.close_button)
        layout.setContentsMargins(10, 4, 4, 4)
        self.setLayout(layout)
        self.hide()

    def show_notice(self, notice: Notice | None) -> None:
        self.notice = notice
        self.label.setText(notice.text if notice else "")
        self.button.setText(escape_mnemonics(notice.button or tr("Show which")) if notice else "")
        self.button.setVisible(bool(notice and (notice.act or notice.details)))
        self.setVisible(notice is not None)
        self.update()

    def dismiss(self) -> None:
        self.show_notice(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.notice is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(tone(self.notice.tone, 110))
                painter.setBrush(tone(self.notice.tone, 28))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)

    def _act(self) -> None:
        if self.notice and self.notice.act:
            self.notice.act()
        elif self.notice:
            dialogs.show_list(self, self.notice.text, self.notice.details)


class MessageBanner(Banner):
    """The banner for the session's latest notice. One that reports success goes away by itself."""

    def __init__(self, session: Session) -> None:
        super().__init__("messageLabel", tr("Message"))
        self._dismiss_timer = QTimer(self, singleShot=True, interval=_SUCCESS_TIMEOUT_MS)
        self._dismiss_timer.timeout.connect(self.dismiss)
        session.notified.connect(self._show_message)

    def _show_message(self, notice: Notice | None) -> None:
        self.show_notice(notice)
        if notice and notice.tone == "good":
            self._dismiss_timer.start()
        else:
            self._dismiss_timer.stop()


class AdviceBanner(Banner):
    """The banner that suggests a next step: add a class, train again, download weights, or try stronger features."""

    def __init__(self, session: Session) -> None:
        super().__init__("adviceLabel", tr("Advice"))
        self._session = session
        self._topic: str | None = None
        self._declined: set[str] = set()
        session.opened.connect(self._declined.clear)
        for signal in (
            session.dataset_changed,
            session.model_changed,
            session.settings_changed,
            session.activity_changed,
        ):
            signal.connect(self._refresh)

    def dismiss(self) -> None:
        """Hide the advice, and give none on its topic again until something else is opened."""
        if self._topic is not None:
            self._declined.add(self._topic)
        super().dismiss()

    def _refresh(self) -> None:
        self._topic, notice = self._advice()
        self.show_notice(None if self._topic in self._declined else notice)

    def _advice(self) -> tuple[str | None, Notice | None]:
        """Return the topic under which the advice can be declined, and the advice. A warning has no topic."""
        session = self._session
        if session.dataset is None:
            return None, self._missing_weights()
        if session.is_pile:
            return None, None
        if session.needs_examples and len(session.dataset.train) and not session.is_table:
            return "examples", Notice(
                tr("Now add pictures of another class: the model needs two or more to tell apart.")
            )
        if session.run is None:
            return None, None
        if not session.up_to_date and not session.training:
            text = tr("The model is out of date: the data or the settings have changed.")
            return None, Notice(text, "warning", "", tr("Train"), session.train)
        kind = stronger_features(session.run)
        if kind is None or (
            session.jobs.busy("train") and session.settings.features != session.run.model.settings.features
        ):
            return None, None
        return kind, self._features_offer(kind, session.dataset)

    def _missing_weights(self) -> Notice | None:
        settings = self._session.settings
        if self._session.model is None or not needs_download(settings):
            return None
        words = tr("Download ({megabytes} MB)", megabytes=download_size(settings))
        return Notice(tr("This model needs the pretrained weights."), "warning", "", words, self._download_weights)

    def _features_offer(self, kind: str, dataset: Dataset) -> Notice:
        settings = self._session.settings.with_features(kind)
        text = tr(
            "The “{features}” features should get more right. Training them takes {time}.",
            features=tr(KINDS[kind].title),
            time=rough_duration(computing_seconds(dataset, settings)),
        )
        download = tr("Download ({megabytes} MB) and train", megabytes=download_size(settings))
        return Notice(
            text, button=download if needs_download(settings) else tr("Try them"), act=partial(self._train_with, kind)
        )

    def _train_with(self, kind: str) -> None:
        self._session.choose_features(kind)
        if not self._session.up_to_date:
            self._session.train(may_download=True)

    def _download_weights(self) -> None:
        session = self._session

        def ready(_: None) -> None:
            session.notified.emit(None)
            session.model_changed.emit()

        download = partial(download_missing, missing_weights(session.settings), None)
        session.jobs.start("weights", download, ready, title=tr("Downloading"))
