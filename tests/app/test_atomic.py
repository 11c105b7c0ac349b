"""Exports whose process is killed while it writes."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from nbgui.core.base import atomic

CHILD = """
import os, sys
from pathlib import Path
from nbgui.core.base import atomic

def wait(*_, **__):
    print("waiting", flush=True)
    sys.stdin.read()

if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
folder = Path(sys.argv[1])
"""
EXPORT = """
from nbgui.cli import main
os.fsync = wait
main(["train", "iris", "--report", str(folder / "out")])
"""
WRITE = """
with atomic.atomic_write(folder / "out") as file:
    file.write(b"new")
    wait()
"""
COPY = """
os.link = wait
with atomic.new_file(folder / "out") as file:
    file.write(b"new")
"""
RENAME = """
Path.replace = wait
with atomic.atomic_write(folder / "out") as file:
    file.write(b"new")
"""


@contextmanager
def writing(folder, script, drafts):
    """A process that has stopped in the middle of writing. With `named` drafts it acts as off Linux."""
    command = [sys.executable, "-c", CHILD + script, str(folder), drafts]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "waiting\n"
        yield child


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def export(path):
    with atomic.atomic_write(path) as file:
        file.write(b"other")


@pytest.mark.parametrize(
    ("script", "before"), [(EXPORT, {"out": b"old"}), (WRITE, {}), (COPY, {})], ids=["command", "write", "copy"]
)
def test_a_killed_export_leaves_nothing(tmp_path, script, before):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("This system or drive has no unnamed files.")
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    with writing(tmp_path, script, "unnamed") as child:
        child.kill()
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("script", "drafts"), [(WRITE, "named"), (COPY, "named"), (RENAME, "unnamed")], ids=["write", "copy", "rename"]
)
def test_the_next_export_removes_the_draft_of_a_killed_one(tmp_path, script, drafts):
    before = {"out": b"old", "film.part": b"a download", ".own.lock": b""}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    with writing(tmp_path, script, drafts) as child:
        child.kill()
    assert list(tmp_path.glob(".nbgui-*.part"))
    export(tmp_path / "other")
    assert contents(tmp_path) == before | {"other": b"other"}


def test_the_draft_of_a_running_export_stays(tmp_path):
    with writing(tmp_path, WRITE, "named"):
        export(tmp_path / "other")
    assert contents(tmp_path) == {"out": b"new", "other": b"other"}


@pytest.mark.parametrize("named", [False, True])
def test_a_new_file_replaces_none_and_has_the_usual_permissions(tmp_path, monkeypatch, named):
    if named:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (tmp_path / "old").write_bytes(b"old")
    with pytest.raises(FileExistsError), atomic.new_file(tmp_path / "old") as file:
        file.write(b"new")
    with atomic.new_file(tmp_path / "new") as file:
        file.write(b"new")
    assert contents(tmp_path) == {"old": b"old", "new": b"new"}
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "old").stat().st_mode
