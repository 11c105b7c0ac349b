"""PyInstaller's specification, for all three systems. `./run package` builds with it."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, SPECPATH)
import contents

from nbgui import __version__

analysis = Analysis(
    [Path(SPECPATH, "entry.py")],
    datas=[*collect_data_files("nbgui"), *contents.weights(), *contents.metadata_files()],
    hiddenimports=[*collect_submodules("imagecodecs"), "huggingface_hub.file_download", "socks", "socksio"],
    excludes=contents.LEFT_OUT_MODULES,
)
binaries, datas = contents.kept(analysis.binaries), contents.kept(analysis.datas)
datas += contents.notices(binaries, Path(workpath))
archive, icon = PYZ(analysis.pure), contents.icon(Path(workpath))


def program(name, console):
    return EXE(archive, analysis.scripts, name=name, console=console, icon=icon, exclude_binaries=True, upx=False)


# Windows and macOS need a second program for the window, which opens no console.
programs = [program("nbgui", True), *([] if sys.platform == "linux" else [program("nbgui-window", False)])]
folder = COLLECT(*reversed(programs), binaries, datas, name="nbgui", upx=False)
if sys.platform == "darwin":
    about = {
        "CFBundleExecutable": "nbgui-window",
        "LSBackgroundOnly": False,
        "NSCameraUsageDescription": "nbgui classifies what the camera sees. The pictures never leave this computer.",
        "NSHighResolutionCapable": True,
    }
    BUNDLE(folder, name="nbgui.app", icon=icon, version=__version__, bundle_identifier="nbgui.app", info_plist=about)
