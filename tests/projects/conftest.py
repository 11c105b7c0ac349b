import json

import pytest

from nbgui.cli import main
from tests.pictures import write_folders, write_picture


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def photos(tmp_path):
    """Four pictures in each of the folders blue, green and red."""
    return write_folders(tmp_path / "work" / "photos", 4)


@pytest.fixture
def pile(tmp_path):
    """p0.png to p3.png are blue, and p4.png to p7.png red."""
    for number in range(8):
        write_picture(tmp_path / "work" / "pile" / f"p{number}.png", "blue" if number < 4 else "red", 10 + number)
    return tmp_path / "work" / "pile"


@pytest.fixture
def command(capsys):
    """Runs nbgui, checks its exit status, and returns its JSON or else its text. `command.errors` is the rest."""

    def run(*arguments, status=0):
        assert main([str(each) for each in arguments]) == status, capsys.readouterr().err
        output, run.errors = capsys.readouterr()
        return json.loads(output) if "--json" in arguments and output else output

    return run
