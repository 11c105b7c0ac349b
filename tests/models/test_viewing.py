import numpy as np
import pytest

from nbgui.core.base.settings import Settings
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Samples
from nbgui.core.data.pictures import PictureSubset
from nbgui.core.models.picture.training import fit_pictures
from tests.models.making import dataset, files, samples, stripes


@pytest.fixture
def glowing():
    """A light bar on black, level or upright."""
    labels = np.arange(20) % 2
    pixels = np.zeros((20, 12, 12, 1), np.uint8)
    pixels[:, 5:7, 2:10] = np.random.default_rng(0).integers(180, 256, (20, 2, 8, 1))
    pixels[labels == 1] = pixels[labels == 1].swapaxes(1, 2)
    return pixels, labels


def test_a_dark_on_light_file_is_inverted_for_a_light_on_dark_model(glowing, tmp_path):
    pixels, labels = glowing
    model = fit_pictures(dataset(samples(pixels, labels)), Settings()).model
    dropped = files(tmp_path, [255 - pixels[0], pixels[1]])

    assert model.light_on_dark
    assert [model.preprocess(dropped, row).inverted for row in (0, 1)] == [True, False]
    np.testing.assert_array_equal(model.preprocess(dropped, 0).pixels, pixels[0])
    np.testing.assert_array_equal(model.preprocess(dropped, 0, invert=False).pixels, 255 - pixels[0])
    np.testing.assert_allclose(model.predict(dropped).joint, model.predict(ArrayPictures(pixels[:2], "own")).joint)
    assert not model.preprocess(ArrayPictures(255 - pixels, "array"), 0).inverted


def test_files_added_to_an_array_are_inverted_for_training_too(glowing, tmp_path):
    pixels, labels = glowing
    mixed = PictureSubset([ArrayPictures(pixels[:4], "train"), files(tmp_path, 255 - pixels[4:])])
    added, whole = (
        fit_pictures(dataset(each), Settings()).model for each in (Samples(mixed, labels), samples(*glowing))
    )
    np.testing.assert_array_equal(added.spaces[0].curves.mean, whole.spaces[0].curves.mean)


def test_nothing_is_inverted_where_the_ground_tells_the_classes_apart(glowing, tmp_path):
    pixels, _ = glowing
    pixels[-2:] = 255 - pixels[-2:]
    train = Samples(files(tmp_path, pixels), (np.arange(20) >= 18).astype(np.intp))
    assert not fit_pictures(dataset(train), Settings(features="pixels")).model.light_on_dark


@pytest.mark.parametrize(
    ("shape", "frame"), [((20, 28, 1), (20, 28, 1)), ((90, 120, 3), (32, 32, 3)), ((90, 120, 1), (32, 32, 1))]
)
def test_thumbnails_keep_their_shape_and_photos_are_made_square(shape, frame, tmp_path):
    pixels, labels = stripes((2, 2), shape)
    run = fit_pictures(dataset(Samples(files(tmp_path, pixels), labels)), Settings(features="pixels"))
    assert run.model.frame.shape == frame


def test_one_picture_can_be_padded_for_a_model_that_crops(tmp_path):
    model = fit_pictures(dataset(samples(*stripes((2, 2), (16, 16, 1)))), Settings()).model
    wide = np.full((16, 64, 1), 100, np.uint8)
    wide[4:12, 4:16] = 255
    dropped = files(tmp_path, [wide])
    assert model.preprocess(dropped, 0).pixels.max() == 100
    assert model.preprocess(dropped, 0, fit="pad").pixels.max() > 200
