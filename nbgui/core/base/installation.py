"""What this copy of nbgui is made of, and the log of its unexpected errors."""

import platform
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path

from nbgui import __version__
from nbgui.core.base.language import tr
from nbgui.core.base.locations import user_folder

IS_PACKAGED = bool(getattr(sys, "frozen", False))
"""Whether this is the download that holds its own Python. Nothing can be added to that with pip."""

_LIBRARIES = "PySide6_Essentials", "pyqtgraph", "numpy", "scipy", "pillow", "onnxruntime", "h5py", "rawpy", "tifffile"
_LOG_BYTES = 2**20


def extra_needed(extra: str, package: str) -> str:
    """Return words for an optional part that is absent and how to get it, to follow "needs"."""
    if IS_PACKAGED:
        return tr("a part that this download of nbgui lacks ({package})", package=package)
    return tr("the extra nbgui[{extra}]: pip install {package}", extra=extra, package=package)


@cache
def versions() -> str:
    """Return the lines that a bug report should begin with. They name no file and no person."""
    from importlib.metadata import PackageNotFoundError, version

    lines = [f"nbgui {__version__}{' (packaged)' * IS_PACKAGED}", platform.platform()]
    lines.append(f"Python {platform.python_version()}")
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            lines.append(f"{name} {version(name)}")
    return "\n".join(lines)


def log_file() -> Path:
    return user_folder() / "errors.log"


def log_error(error: BaseException) -> str:
    """Add an unexpected error to the log if that can be written, and return the report. The log keeps about 1 MiB."""
    report = f"{versions()}\n\n{''.join(traceback.format_exception(error))}"
    with suppress(OSError):
        (path := log_file()).parent.mkdir(parents=True, exist_ok=True)
        earlier, entry = path.read_bytes() if path.exists() else b"", report.encode(errors="backslashreplace")
        if not earlier.endswith(entry):  # An error in painting comes again with every frame.
            path.write_bytes(earlier[-_LOG_BYTES:] + f"\n--- {datetime.now():%Y-%m-%d %H:%M:%S}\n".encode() + entry)
    return report
