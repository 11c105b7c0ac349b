import pytest

from nbgui.core.base.settings import Settings
from nbgui.core.features import KINDS


@pytest.fixture(scope="module", params=list(KINDS))
def kind(request):
    """Settings for each kind of features. The network is given a small frame, for speed."""
    if request.param == "pretrained":
        return Settings(features="pretrained", size=42, weights=request.getfixturevalue("weights"))
    return Settings(features=request.param)
