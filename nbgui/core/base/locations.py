"""Where bundled files and the user's own state live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[2]


def bundled(*parts: str) -> Path:
    """Return a path under `data/` or `resources/`, which lie inside an installed package and beside a checkout."""
    root = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
    return root.joinpath(*parts)


def user_folder() -> Path:
    """Return the folder for what must not be lost: edits, pasted pictures, downloaded data sets and preferences."""
    home = os.environ.get("NBGUI_HOME")
    return Path(home) if home else platformdirs.user_data_path("nbgui", appauthor=False)


def cache_folder() -> Path:
    """Return the folder for what can be computed again."""
    home = os.environ.get("NBGUI_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path("nbgui", appauthor=False)
