import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QByteArray, QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QApplication

from nbgui.core.base.settings import Settings
from nbgui.core.camera import Recording
from nbgui.core.project.opening import TAUGHT
from nbgui.core.project.picture_files import picture_folder
from nbgui.ui.panels.camera import answer, recorder
from nbgui.ui.qimage import frame_pixels, to_qimage
from tests.camera.videos import scene, write_colour_video
from tests.ui.driver import LEFT

multimedia = pytest.importorskip("PySide6.QtMultimedia", reason="the camera extra is absent", exc_type=ImportError)
FEED = "nbgui.ui.panels.camera.feed"


@pytest.fixture
def hardware(monkeypatch):
    """A fake of the system's cameras, so that no real one is ever turned on."""
    state = SimpleNamespace(plugged=True, status=Qt.PermissionStatus.Granted, on=False)
    device = SimpleNamespace(id=lambda: QByteArray(b"1"), description=lambda: "Desk camera")

    class Devices(QObject):
        videoInputsChanged = Signal()

        def __init__(self, parent):
            super().__init__(parent)
            state.devices = self

        def videoInputs(self):
            return [device] * state.plugged

    class Camera(QObject):
        errorOccurred = Signal()

        def __init__(self, _, parent):
            super().__init__(parent)
            state.camera = self

        def start(self):
            state.on = True

        def stop(self):
            state.on = False

    def capture(_):
        return SimpleNamespace(setCamera=lambda _: None, setVideoSink=lambda sink: setattr(state, "sink", sink))

    def ask(_, permission, context, answered):
        answered(SimpleNamespace(status=lambda: state.status))

    for name, stand_in in (("QMediaDevices", Devices), ("QCamera", Camera), ("QMediaCaptureSession", capture)):
        monkeypatch.setattr(f"{FEED}.{name}", stand_in)
    monkeypatch.setattr(QApplication, "requestPermission", ask)
    state.send = lambda pixels: state.sink.setVideoFrame(multimedia.QVideoFrame(to_qimage(pixels)))
    return state


@pytest.fixture
def app(start, mats, hardware):
    app = start(mats)
    app.view = app.find("cameraView")
    app.show(app.view)
    return app


def files_under(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.suffix != ".ini"}


def test_a_video_is_answered_as_it_plays_and_nothing_is_stored(app, tmp_path, home, answer_dialogs):
    before, view = files_under(home), app.view
    for colour in ("green", "blue"):
        answer_dialogs(write_colour_video(tmp_path / f"视频 #{colour}.y4m", colour))
        app.qtbot.mouseClick(view.sources.video_button, LEFT)
        app.qtbot.waitUntil(lambda colour=colour: view.answer.prediction.text() == colour, timeout=20_000)
    app.qtbot.mouseClick(view.sources.pause_button, LEFT)
    app.press("Show the evidence")
    assert not view.preview.evidence.isNull() and view.answer.legend.entries[0][0] == "for blue"
    assert "Unfamiliar" in view.answer.remark.text()
    assert files_under(home) == before


@pytest.mark.parametrize("content", [b"", b"not a video" * 99, b"YUV4MPEG2 W64 H48 F30:1 C420jpeg\nFRAME\nabc"])
def test_an_unreadable_video_gets_a_message(app, tmp_path, monkeypatch, content):
    app.view.sources._feed._watchdog.setInterval(300)
    (path := tmp_path / "clip.y4m").write_bytes(content)
    app.view.sources.play_video(path)
    app.qtbot.waitUntil(lambda: "Could not play clip.y4m" in app.view.preview.message.text(), timeout=20_000)
    assert app.view.sources.source is None


@pytest.mark.qt_log_ignore("No HW decoder", extend=True)
def test_ten_bit_hevc_plays_and_a_codec_that_does_not_is_named(app):
    preview, videos = app.view.preview, Path(__file__).with_name("videos")  # Half a second of plain (200, 40, 40).
    app.view.sources.play_video(videos / "red-hevc-10-bit.mp4")
    app.qtbot.waitUntil(lambda: not preview.image.isNull(), timeout=20_000)
    assert preview.image.pixelColor(9, 9).getRgb()[:3] == pytest.approx((200, 40, 40), abs=4)
    app.view.sources._feed._watchdog.setInterval(1000)
    app.view.sources.play_video(videos / "red-av1.mp4")
    app.qtbot.waitUntil(lambda: app.view.sources.source is None or not preview.image.isNull(), timeout=20_000)
    if preview.image.isNull():  # Some graphics cards decode it.
        assert "its codec, AV1" in preview.message.text() and "damaged" not in preview.message.text()


def test_frames_that_arrive_during_work_are_dropped(app, hardware, monkeypatch):
    go, seen, real = threading.Event(), [], answer.predict_frame

    def slow(model, pixels, with_evidence):
        seen.append(pixels.tolist())
        return go.wait() and real(model, pixels, with_evidence)

    monkeypatch.setattr(answer, "predict_frame", slow)
    app.press("Start camera")
    frames = [scene("red", step) for step in range(5)] + [scene("blue", 0)]
    for frame in frames:
        with app.qtbot.waitSignal(app.view.sources.arrived):
            hardware.send(frame)
        assert (frame_pixels(app.view.preview.image) == frame).all()
    go.set()
    app.settle()
    assert seen == [frames[0].tolist(), frames[-1].tolist()] and app.view.answer.prediction.text() == "blue"


def test_the_camera_is_on_only_after_a_click_and_while_the_view_shows(app, hardware):
    assert app.view.sources.cameras.currentText() == "Desk camera" and not hardware.on
    app.press("Start camera")
    assert hardware.on
    app.show(app.tabs.results)
    assert not hardware.on
    app.show(app.view)
    assert hardware.on
    app.window.close()
    app.qtbot.waitUntil(lambda: not hardware.on)


def test_each_trouble_with_the_camera_gets_its_own_message(app, hardware):
    message = app.view.preview.message
    hardware.status = Qt.PermissionStatus.Denied
    app.press("Start camera")
    assert "allow" in message.text() and not hardware.on
    hardware.status = Qt.PermissionStatus.Granted
    app.press("Start camera")
    hardware.camera.errorOccurred.emit()
    assert "Another program" in message.text() and not hardware.on
    app.press("Start camera")
    hardware.send(scene("red", 0))
    app.settle()
    hardware.plugged = False
    hardware.devices.videoInputsChanged.emit()
    assert "unplugged" in message.text() and message.isVisible() and not hardware.on
    assert app.view.answer.prediction.text() == "–" and not app.view.sources.camera_button.isEnabled()


def test_without_a_camera_or_the_extra_the_view_says_what_to_do(start, mats, hardware, monkeypatch):
    hardware.plugged = False
    for words in ("No camera was found", "./run --camera"):
        app = start(mats)
        app.show(view := app.find("cameraView"))
        assert words in view.preview.message.text()
        monkeypatch.delitem(sys.modules, FEED, raising=False)
        monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)


@pytest.mark.parametrize("layout", ["YUV420P", "NV12"])
@pytest.mark.parametrize(("space", "reach"), [("BT601", "Full"), ("BT709", "Video")])
def test_frames_are_converted_upright_with_their_own_colours(layout, space, reach):
    from nbgui.ui.panels.camera.feed import upright_image

    # Pure red, as the two standards encode it.
    luma, blue, red = {"BT601": (76, 85, 255), "BT709": (63, 102, 240)}[space]
    kinds = multimedia.QVideoFrameFormat
    described = kinds(QSize(20, 10), kinds.PixelFormat[f"Format_{layout}"])
    described.setColorSpace(kinds.ColorSpace[f"ColorSpace_{space}"])
    described.setColorRange(kinds.ColorRange[f"ColorRange_{reach}"])
    frame = multimedia.QVideoFrame(described)
    frame.map(frame.MapMode.WriteOnly)
    for index, values in enumerate([[luma], [blue, red]] if layout == "NV12" else [[luma], [blue], [red]]):
        np.frombuffer(frame.bits(index), np.uint8).reshape(-1, len(values))[:] = values
    frame.bits(0)[0] = 255
    frame.unmap()
    frame.setRotation(multimedia.QtVideo.Rotation.Clockwise90)
    pixels = frame_pixels(upright_image(frame)).astype(int)
    assert pixels.shape == (20, 10, 3) and np.abs(pixels[1:] - (255, 0, 0)).max() <= 2
    assert pixels[0, :, 1].argmax() == 9


def feed_frames(app, hardware, frames):
    for frame in frames:
        hardware.send(frame)
        app.settle()


@pytest.fixture
def teaching(app, hardware, monkeypatch):
    """An empty project with two classes, and the camera on."""
    monkeypatch.setattr(recorder, "_MIN_INTERVAL_MS", 0)
    app.session.open(TAUGHT + "Things")
    app.settle()
    app.show(app.view)
    for name in ("cup", "pen"):
        app.session.teaching.add_class(name)
    app.press("Start camera")
    return app


def test_holding_a_button_or_a_number_records_one_group(teaching, hardware):
    app, buttons = teaching, teaching.view.record_buttons
    assert not buttons.buttons[0].isEnabled()
    feed_frames(app, hardware, [scene("red", 0)])
    app.qtbot.mousePress(buttons.buttons[0], LEFT)
    feed_frames(app, hardware, [scene("red", step, seed=seed) for seed, step in enumerate((0, 1, 1, 2))])
    app.qtbot.mouseRelease(buttons.buttons[0], LEFT)
    feed_frames(app, hardware, [scene("red", 3), scene("blue", 0)])
    app.window.activateWindow()
    app.qtbot.waitUntil(app.window.isActiveWindow)
    app.qtbot.keyPress(app.tabs.tabBar(), Qt.Key.Key_2)
    app.settle()
    feed_frames(app, hardware, [scene("blue", 1)])
    app.qtbot.keyRelease(app.tabs.tabBar(), Qt.Key.Key_2)
    feed_frames(app, hardware, [scene("blue", 2)])
    train = app.session.dataset.train
    assert train.labels.tolist() == [0, 0, 0, 1, 1] and app.view.isVisible()
    assert len(set(train.groups[:3])) == len(set(train.groups[3:])) == 1 and train.groups[0] != train.groups[3]
    assert picture_folder(app.session.project) in train.source.path(0).parents
    app.session.train()
    feed_frames(app, hardware, [scene("blue", 1)])
    assert app.view.answer.prediction.text() == "pen" and "100" not in app.accuracy
    app.shortcut(Qt.Key.Key_Z)
    assert len(app.session.dataset.train) == 3


def test_frames_of_one_recording_never_vouch_for_each_other(teaching, tmp_path):
    """Nothing tells the classes apart but which recording a frame is from."""
    app, rng = teaching, np.random.default_rng(0)
    for number in range(8):
        taken, ground = Recording(), rng.integers(0, 256, (6, 8, 3), np.uint8)
        for _ in range(6):
            frame = ground.copy()
            frame[rng.integers(6)] = rng.integers(0, 256, (8, 3))
            taken.offer(frame.repeat(8, 0).repeat(8, 1))
        app.session.teaching.add_files(taken.save(tmp_path), number % 2, group=taken.name)
    app.settle()
    app.session.set_settings(Settings(features="pixels"))
    app.session.train()
    app.settle()
    assert len(app.session.dataset.train) == 48 and app.session.run.metrics.accuracy < 0.85
