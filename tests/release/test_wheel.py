import gettext
import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
CHECK = """
import sys
from PySide6.QtWidgets import QApplication
import nbgui.cli, nbgui.core.io.loading, nbgui.ui.app
assert nbgui.__file__.startswith(sys.argv[1])
for sample in nbgui.core.io.loading.SAMPLES:
    assert nbgui.cli.main(["train", sample, "--report", "report.html"]) == 0
application = QApplication([])
window = nbgui.ui.app.launch(None)
assert not application.windowIcon().pixmap(32).isNull()
"""


def test_the_wheel_runs_outside_the_checkout_and_leaves_out_the_users_data(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "*_data.mat", "*.mo"))
    shutil.copy(ROOT / ".gitignore", source)
    shutil.copytree(ROOT / "data" / "fashion", source / "data" / "fashion", dirs_exist_ok=True)
    (source / "data" / "train_data.mat").write_text("the user's own")
    (languages := source / "resources" / "languages").mkdir(exist_ok=True)
    (languages / "de.po").write_text('msgid "Close"\nmsgstr "Zu"\n')
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True, capture_output=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert "nbgui/py.typed" in wheel.namelist() and "nbgui/data/train_data.mat" not in wheel.namelist()
        wheel.extractall(installed)
    compiled = installed / "nbgui" / "resources" / "languages"
    assert {path.stem for path in compiled.glob("*.mo")} == {path.stem for path in languages.glob("*.po")}
    assert gettext.GNUTranslations(io.BytesIO((compiled / "de.mo").read_bytes())).gettext("Close") == "Zu"
    assert (installed / "nbgui" / "docs" / "images" / "window.png").is_file()
    assert "[gui_scripts]" in next(installed.glob("*.dist-info/entry_points.txt")).read_text()
    environment = os.environ | {"PYTHONPATH": str(installed)}
    result = subprocess.run(
        [sys.executable, "-c", CHECK, installed], cwd=tmp_path, env=environment, capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
