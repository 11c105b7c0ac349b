import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from nbgui.core.base.errors import NbguiError
from nbgui.core.features import patches
from nbgui.core.features.weights import download_weights, weights_file
from tests.pictures import write_mats

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # For the parallel workers, which fill the cores already.

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test starts with no edits, preferences or cache, and leaves the user's own alone."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("NBGUI_HOME", str(folder))
    return folder


@pytest.fixture
def quick_patches(monkeypatch):
    """Dictionaries are learnt briefly, for tests that are not about the features."""
    monkeypatch.setattr(patches, "_SAMPLED_PATCHES", 3000)
    monkeypatch.setattr(patches, "_ROUNDS", 1)


@pytest.fixture(scope="session")
def shared():
    """The reference data, which is not part of the project."""
    folder = Path(os.environ.get("NBGUI_REFERENCE_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "data" / "cifar5").is_dir():
        pytest.skip("the reference data is absent; NBGUI_REFERENCE_DATA names its folder")
    return folder


@pytest.fixture
def mats(tmp_path):
    return write_mats(tmp_path / "colours")


@pytest.fixture(scope="session")
def weights():
    """A folder with the real weights. They go to Hugging Face's own cache, so they are downloaded once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NBGUI_HOME", raising=False)
        try:
            download_weights()
        except NbguiError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(f"the pretrained weights cannot be had: {error}")
        return str(weights_file().parent)
