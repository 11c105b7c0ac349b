import numpy as np
import pytest

from nbgui.core.base.settings import Settings
from nbgui.core.data.array_pictures import ArrayPictures
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.models.training import train


@pytest.fixture
def pictures():
    """Ninety noisy pictures of three patterns in turn."""
    random = np.random.default_rng(0)
    patterns = random.integers(60, 196, (3, 16, 16, 1))
    return (np.tile(patterns, (30, 1, 1, 1)) + random.integers(-60, 60, (90, 16, 16, 1))).astype(np.uint8)


@pytest.fixture(params=[False, True], ids=["pixels", "lda"])
def run_with(request, pictures):
    def run_with(labels):
        samples = Samples(ArrayPictures(pictures, "train"), labels)
        dataset = Dataset("patterns", tuple("abcd"[: labels.max() + 1]), samples, None, "none")
        return train(dataset, Settings(features="pixels", lda=request.param))

    return run_with
