"""What the window remembers from one launch to the next."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from nbgui.core.project.opening import TAUGHT

_MAX_RECENT = 12


class Preferences:
    """The window's preferences and its list of recent files, kept in an INI file that is written at each change."""

    def __init__(self, file: Path) -> None:
        self._store = QSettings(str(file), QSettings.Format.IniFormat)

    def get(self, name: str, default: Any = None) -> Any:
        return self._store.value(name, default)

    def set(self, name: str, value: Any) -> None:
        self._store.setValue(name, value)
        self._store.sync()

    @property
    def recent(self) -> list[str]:
        """The origins (paths or names of data) that the user opened or saved, newest first."""
        stored: Any = self._store.value("recent", [], list)
        return [str(origin) for origin in stored]

    def note_opened(self, origin: str) -> None:
        """Remember the origin, and have the next launch open it. A model that was only saved gets just `remember`."""
        self.set("opened", origin)
        self.remember(origin)

    def remember(self, origin: str) -> None:
        """Put the origin first in the recent list, and drop the oldest entries.

        A data set that was made in the window never drops off, because it has no file by which to open it.
        """
        origins = dict.fromkeys([origin, *self.recent])
        self.set("recent", [each for rank, each in enumerate(origins) if rank < _MAX_RECENT or each.startswith(TAUGHT)])
