import pytest

from tests.pile.playing import fashion_pile
from tests.projects.conftest import command, in_tmp_path  # noqa: F401


@pytest.fixture(scope="session")
def fashion():
    """The index of 1000 real pictures, and their true labels."""
    return fashion_pile()
