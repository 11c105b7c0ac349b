import numpy as np
import pytest
from PIL import Image

from nbgui.core import camera, load_dataset, train
from nbgui.core.base.settings import Settings
from nbgui.core.camera import Recording, predict_frame, visible_fraction
from nbgui.core.data.pictures import Frame
from nbgui.core.io.file_pictures import FilePictures
from tests.camera.videos import scene


def test_a_frame_gets_the_answer_that_a_file_of_it_would(mats, tmp_path):
    model, frame = train(load_dataset(mats), Settings()).model, scene("blue", 1)
    Image.fromarray(frame).save(tmp_path / "frame.png")
    live, filed = predict_frame(model, frame, True), model.predict(FilePictures([tmp_path / "frame.png"]))
    np.testing.assert_allclose(live.predictions.joint, filed.joint)
    assert model.classes[live.evidence.label] == "blue"
    assert live.evidence.baseline + live.evidence.evidence.sum() == pytest.approx(live.evidence.log_odds)
    assert predict_frame(model, frame, False).evidence is None


@pytest.mark.parametrize(("fit", "share"), [("crop", (0.75, 1)), ("pad", (1, 4 / 3))])
def test_the_part_that_a_square_model_sees(fit, share):
    assert visible_fraction(Frame(32, 32, 3, fit), 640, 480) == pytest.approx(share)


def test_noise_and_coming_back_add_no_frames():
    taken = Recording()
    kept = [taken.offer(scene("red", step, (240, 320), seed)) for seed, step in enumerate((0, 0, 1, 1, 0, 2))]
    assert kept == [True, False, True, False, False, True]


def test_a_recording_has_a_limit(monkeypatch):
    monkeypatch.setattr(camera, "MAX_FRAMES", 2)
    taken = Recording()
    assert [taken.offer(scene("red", step)) for step in range(3)] == [True, True, False] and taken.is_full
