"""What the window remembers from one launch to the next."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from nbgui.core.project.opening import TAUGHT

_RECENT = 12


class Preferences:
    def __init__(self, file: Path) -> None:
        self._store = QSettings(str(file), QSettings.Format.IniFormat)

    def get(self, name: str, default: Any = None) -> Any:
        return self._store.value(name, default)

    def set(self, name: str, value: Any) -> None:
        self._store.setValue(name, value)
        self._store.sync()

    @property
    def recent(self) -> list[str]:
        """What the user opened or saved, newest first."""
        stored: Any = self._store.value("recent", [], list)
        return [str(origin) for origin in stored]

    def note_opened(self, origin: str) -> None:
        """It is what the next launch opens, which a model that was only saved is not."""
        self.set("opened", origin)
        self.remember(origin)

    def remember(self, origin: str) -> None:
        """A taught data set never drops off the list, because it has no file by which to open it."""
        origins = dict.fromkeys([origin, *self.recent])
        self.set("recent", [each for rank, each in enumerate(origins) if rank < _RECENT or each.startswith(TAUGHT)])
