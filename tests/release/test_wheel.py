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
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "*_data.mat"))
    shutil.copytree(ROOT / "data" / "fashion", source / "data" / "fashion", dirs_exist_ok=True)
    (source / "data" / "train_data.mat").write_text("the user's own")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True, capture_output=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert "nbgui/py.typed" in wheel.namelist() and "nbgui/data/train_data.mat" not in wheel.namelist()
        wheel.extractall(installed)
    environment = os.environ | {"PYTHONPATH": str(installed)}
    result = subprocess.run(
        [sys.executable, "-c", CHECK, installed], cwd=tmp_path, env=environment, capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
