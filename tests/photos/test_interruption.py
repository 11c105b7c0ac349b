"""Sorts and undos that are killed at seeded moments, on drives of several kinds."""

import errno
import os
import random
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

from nbgui.core import NbguiError, label_pictures, load_project, sort_pile, undo_sort
from nbgui.core.project.journal import read_pending
from tests.photos.making import labelled_project, tree
from tests.projects.looking import labels

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="the sort is killed in a forked process"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
TRIALS = int(os.environ.get("NBGUI_KILL_TRIALS", 4))
EVENTS = {"open", "os.link", "os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.utime", "sqlite3.connect", "copying"}


def killed(work, moment):
    """Do the work in another process, which dies before its `moment`th use of a file. Return whether it did."""
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        assert os.WIFSIGNALED(status) or os.WEXITSTATUS(status) == 0
        return os.WIFSIGNALED(status)
    countdown, status = iter(range(moment, -(10**6), -1)), 1
    try:
        sys.addaudithook(
            lambda event, _: event in EVENTS and not next(countdown) and os.kill(os.getpid(), signal.SIGKILL)
        )
        work()
        status = 0
    finally:
        os._exit(status)


@pytest.fixture(params=["one drive", "two drives", "a memory card"])
def drives(request, monkeypatch):
    """A copy can be killed halfway. "out" may be another drive, and that may lack hard links and unnamed files."""

    def copy(source, target, _):
        target.write(source.read(100))
        target.flush()
        sys.audit("copying")
        target.write(source.read())

    def within_a_drive(real, is_link, source, target, **options):
        if not options and ("out" in Path(source).parts) != ("out" in Path(target).parts):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        if is_link and request.param == "a memory card":
            raise OSError(errno.EPERM, "Operation not permitted")
        real(source, target, **options)

    monkeypatch.setattr(shutil, "copyfileobj", copy)
    if request.param != "one drive":
        monkeypatch.setattr(os, "link", partial(within_a_drive, os.link, True))
        monkeypatch.setattr(os, "rename", partial(within_a_drive, os.rename, False))
    if request.param == "a memory card":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


def state(folder):
    return {name: content for name, content in tree(folder).items() if not name.startswith("p.nbproject")}


@pytest.mark.parametrize("how", ["copy", "move"])
def test_a_killed_sort_loses_nothing_and_can_be_completed_or_undone(tmp_path, drives, how):
    path = labelled_project(start := tmp_path / "start", count=2)
    sort_pile(path).plan(start / "out").carry_out()
    label_pictures(path, {"0000.JPG": "green"})
    before, given, chance = state(start), labels(load_project(path)), random.Random(how)
    originals = {content for name, content in before.items() if not name.endswith(".xmp")}

    def plan(folder):
        return sort_pile(folder / path.name).plan(folder / "out", how=how, xmp=True)

    plan(whole := shutil.copytree(start, tmp_path / "whole")).carry_out()
    most = 8
    while killed(plan(shutil.copytree(start, tmp_path / f"probe{most}")).carry_out, most):
        most *= 2
    for trial in range(TRIALS):
        folder = shutil.copytree(start, tmp_path / str(trial))
        for _ in range(1 + (chance.random() < 0.3)):
            was_killed = killed(plan(folder).carry_out, chance.randrange(most))
            visible = {
                content for name, content in state(folder).items() if ".nbgui-" not in name and "xmp" not in name
            }
            assert visible == originals and labels(load_project(folder / path.name)) == given
            if not was_killed:
                break
        if trial % 2:
            plan(folder).carry_out()
            assert state(folder) == state(whole)
        for undo in (lambda work: killed(work, chance.randrange(most)), lambda work: work()):
            if state(folder) != before or read_pending(load_project(folder / path.name).file):
                undo(partial(undo_sort, folder / path.name))
        project = load_project(folder / path.name)
        assert state(folder) == before and labels(project) == given and project.sample_count() == 4


def test_a_bad_copy_to_another_drive_keeps_the_original(tmp_path, monkeypatch):
    def other_drive(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    plan, before = sort_pile(labelled_project(tmp_path)).plan(tmp_path / "out", how="move"), tree(tmp_path / "pile")
    monkeypatch.setattr("nbgui.core.export.sorting.steps.rename_new", other_drive)
    monkeypatch.setattr(shutil, "copyfileobj", lambda source, target, _: target.write(source.read()[::-1]))
    with pytest.raises(NbguiError, match="came out different"):
        plan.carry_out()
    assert tree(tmp_path / "pile") == before and not tree(tmp_path / "out")
