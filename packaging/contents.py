"""What goes into the package beside the code, what stays out of it, and the notices for all of it."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

from nbgui.core.base.locations import bundled
from nbgui.core.features.networks import SMALL
from nbgui.core.features.weights import bundled_folder, check_weights, download_weights, weights_file

Entry = tuple[str, str, str]
"""A file as PyInstaller lists it: its place in the package, its source, and its kind."""

HERE = Path(__file__).parent
LEFT_OUT_MODULES = [
    *("readline", "_gdbm", "_dbm", "pillow_heif"),  # They link to libraries under the GPL.
    *(
        "tkinter",
        "curses",
        "_curses",
        "setuptools",
        "pkg_resources",
        "pip",
        "hf_xet",
        "pyarrow.flight",
    ),
    *(f"PySide6.{name}" for name in ("QtQml", "QtQuick", "QtTest", "QtDBus", "QtPdf")),
]
_BUILD_TOOLS = {"pip", "setuptools", "pyinstaller-hooks-contrib", "altgraph", "macholib", "pefile", "hf-xet"}
_LEFT_OUT_FILES = re.compile(
    r"virtualkeyboard|qt6pdf|qpdf|gtk3|eglfs|egldeviceintegrations|qvnc|qlinuxfb|plugins/generic"
    r"|/_flight|arrow_(python_)?flight|pyarrow/(include|tests|src)/|Qt/translations/(?!qtbase_zh)",
    re.IGNORECASE,
)
"""Parts of Qt and Arrow that nbgui does not use. Qt's virtual keyboard is under the GPL."""
_SYSTEM_LIBRARIES = re.compile(
    r"lib(python3|ssl|crypto|sqlite3|ffi|z|bz2|lzma|expat)[.\d]*\.so"
    r"|libxcb-(cursor|icccm|image|keysyms|render-util|util)\.so"
)
"""The libraries that come from the Linux system that builds. Others, such as graphics drivers, must be the user's."""
_GPL = re.compile(r"(?<![LA-Z])A?GPL|(?<!Lesser )(?<!Library )General Public License")


def weights() -> list[tuple[str, str]]:
    download_weights()
    check_weights(weights_file(), SMALL)
    return [(str(weights_file()), str("nbgui" / bundled_folder(SMALL).relative_to(bundled())))]


def metadata_files() -> list[tuple[str, str]]:
    """Return each library's own record of its version, with the licence files in it."""
    return [each for library in _libraries() for each in copy_metadata(library.name)]


def kept(entries: list[Entry]) -> list[Entry]:
    """Return the entries without the unused parts and, on Linux, without most of the system's libraries."""
    wanted = [each for each in entries if not _LEFT_OUT_FILES.search(f"{each[0]} {each[1]}".replace("\\", "/"))]
    return [each for each in wanted if not _is_systems(each) or _SYSTEM_LIBRARIES.match(Path(each[0]).name)]


def notices(binaries: list[Entry], scratch: Path) -> list[Entry]:
    """Return the folder `notices`, with an index of every library. One under the GPL alone stops the build."""
    shutil.rmtree(folder := scratch / "notices", ignore_errors=True)
    shutil.copytree(HERE / "licences", folder)
    lines = [(HERE / "NOTICES.txt").read_text("utf-8")]
    for library in _libraries():
        licence = _licence(library)
        if _GPL.search(licence) and not re.search(r"LGPL|exception", licence):
            raise SystemExit(f"{library.name} is under the GPL: {licence}")
        lines.append(f"{library.name} {library.version}: {licence}")
        for file in library.files or ():
            if re.search(r"licen[cs]e|notice|copying", str(file), re.IGNORECASE) and file.suffix not in (".py", ".pyc"):
                (target := folder / library.name / "-".join(file.parts[1:])).parent.mkdir(exist_ok=True)
                shutil.copyfile(file.locate(), target)
    python = next(
        each for place in (sysconfig.get_path("stdlib"), sys.base_prefix) for each in Path(place).glob("LICENSE*")
    )
    shutil.copyfile(python, folder / "Python.txt")
    for _, source, _ in filter(_is_systems, binaries):
        owners = subprocess.run(["dpkg", "-S", f"*/{Path(source).name}"], capture_output=True, text=True).stdout
        if package := owners.partition(":")[0]:
            shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
    (folder / "README.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return [(str(each.relative_to(scratch)), str(each), "DATA") for each in folder.rglob("*") if each.is_file()]


def icon(scratch: Path) -> str | None:
    """Return the icon as a PNG, which PyInstaller converts. A Linux program holds no icon."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(bundled("resources", "icon.svg")))
    reader.setScaledSize(QSize(512, 512))
    return (
        None
        if sys.platform == "linux" or not reader.read().save(str(scratch / "icon.png"))
        else str(scratch / "icon.png")
    )


def _libraries() -> list[metadata.Distribution]:
    found = {each.name.lower().replace("_", "-"): each for each in metadata.distributions()}
    return [found[name] for name in sorted(found.keys() - _BUILD_TOOLS)]


def _licence(library: metadata.Distribution) -> str:
    about = library.metadata
    classes = [each.rpartition(" :: ")[2] for each in about.get_all("Classifier", []) if each.startswith("License")]
    stated = about.get("License-Expression") or about.get("License") or ""
    return stated if 0 < len(stated) < 200 else ", ".join(classes) or "see its folder"


def _is_systems(entry: Entry) -> bool:
    is_library = sys.platform == "linux" and entry[2] == "BINARY"
    return is_library and not Path(entry[1]).is_relative_to(sys.prefix)
