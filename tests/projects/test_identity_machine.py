"""A state machine labels pictures while their files and the project are moved, copied, overwritten and restored.

Every file has the same size and time, as files from one archive may. Each content has a class of its own, named after
the content, so a label on the wrong picture shows at once.
"""

import io
import os
import shutil
import tempfile
import zipfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine
from PIL import Image

from nbgui.core import NbguiError, export_pack, load_project, new_project
from nbgui.core.base.locations import cache_folder
from nbgui.core.project import catalogue
from nbgui.core.project.label_files import Judgements, with_labels
from nbgui.core.project.opening import open_project
from nbgui.core.project.saving import refreshed, save_as

TIME = 1_700_000_000
ANY = st.integers(0, 7)
WINDOW = st.integers(0, 1)


def content(number):
    Image.new("RGB", (4, 4), (number, 0, 0)).save(file := io.BytesIO(), "BMP")
    return file.getvalue()


def class_of(path):
    with Image.open(path) as picture:
        return f"content {picture.getpixel((0, 0))[0]}"


def write(path, data):
    """A file that exists keeps its file number."""
    path.write_bytes(data)
    os.utime(path, (TIME, TIME))


plugged_in = precondition(lambda self: self.folder.exists())


class Collection(RuleBasedStateMachine):
    def __init__(self, root, has_ctime):
        super().__init__()
        self.root, self.numbers = Path(tempfile.mkdtemp(dir=root)), count()
        self.home = self.root / "home"
        self.folder, self.path, self.zipped = self.home / "pile", self.home / "p.nbproject", False
        self.given, self.windows, self.has_ctime = set(), {}, has_ctime

    @initialize(zipped=st.booleans(), hashed=st.booleans())
    def make(self, zipped, hashed):
        self.folder.mkdir(parents=True)
        for _ in range(4):
            write(self.folder / f"{(number := next(self.numbers))}.bmp", content(number))
        self.zipped = zipped
        self.publish()
        source = self.folder.with_suffix(".zip") if zipped else self.folder
        new_project(self.path, source) if hashed else save_as(open_project(source, quick=True), self.path)

    def publish(self):
        if self.zipped:
            with zipfile.ZipFile(self.folder.with_suffix(".zip"), "w") as archive:
                for file in self.files():
                    archive.write(file, file.name)

    def files(self):
        return sorted(self.folder.glob("*.bmp"))

    def file(self, which):
        return (files := self.files())[which % len(files)]

    def new_name(self):
        return self.folder / f"{next(self.numbers)}.bmp"

    @rule(window=WINDOW, by_command=st.booleans())
    def open(self, window, by_command):
        """Without `ctime`, nothing shows that a file was overwritten in place until it has been hashed once."""
        hashes = by_command or not self.has_ctime
        project = load_project(self.path) if hashes else open_project(self.path, quick=True).save()
        self.windows[window] = project, [class_of(project.pictures.path(row)) for row in range(len(project.pictures))]

    @rule(window=WINDOW, which=st.lists(ANY, min_size=1, max_size=4))
    def label(self, window, which):
        """The user names what the window has shown since it opened, whatever has become of the files."""
        if window not in self.windows or refreshed(self.windows[window][0])[1]:
            self.open(window, by_command=False)
        project, seen = self.windows[window]
        project = refreshed(project)[0]
        labels = {project.originals.key_of(row % len(seen)): seen[row % len(seen)] for row in which if seen}
        try:
            project = project.edited(with_labels(project, Judgements(labels))).save()
        except NbguiError as error:
            assert "changed" in str(error)
            del self.windows[window]
            return
        self.windows[window] = project, seen
        # Labelling the picture that overwrote another answers the question about the old label.
        files = project.record.files
        for key, file in files.items():
            if file.successor and labels.keys() & catalogue.successors(files, key):
                self.given.discard(project.samples.edited.class_name(project.edits.placed.get(key)))
        self.given |= set(labels.values())

    @plugged_in
    @rule(which=ANY)
    def rename(self, which):
        self.file(which).rename(self.new_name())
        self.publish()

    @plugged_in
    @rule(one=ANY, other=ANY)
    def swap(self, one, other):
        if (one := self.file(one)) != (other := self.file(other)):
            aside = one.rename(self.root / "aside")
            other.rename(one)
            aside.rename(other)
            self.publish()

    @plugged_in
    @rule(which=ANY, onto=st.none() | ANY)
    def copy(self, which, onto):
        write(self.new_name() if onto is None else self.file(onto), self.file(which).read_bytes())
        self.publish()

    @plugged_in
    @rule(which=ANY, earlier=st.none() | ANY)
    def edit(self, which, earlier):
        write(self.file(which), content(next(self.numbers) if earlier is None else earlier))
        self.publish()

    @precondition(lambda self: len(self.files()) > 2)
    @rule(which=ANY)
    def delete(self, which):
        self.file(which).unlink()
        self.publish()

    @plugged_in
    @rule(shift=st.integers(1, 3))
    def restore_with_reused_file_numbers(self, shift):
        """Every path gets its content back, in a file with the number that another had."""
        files = self.files()
        contents = [file.read_bytes() for file in files]
        freed = [file.rename(self.root / file.name) for file in files]
        for place, (file, data) in enumerate(zip(files, contents, strict=True)):
            write(freed[(place + shift) % len(files)].rename(file), data)
        self.publish()

    @precondition(lambda self: not self.zipped)
    @rule()
    def unplug_or_plug_in(self):
        away = self.folder.with_name(".away")
        self.folder.rename(away) if self.folder.exists() else away.rename(self.folder)

    @rule()
    def clear_the_cache(self):
        shutil.rmtree(cache_folder(), ignore_errors=True)

    @precondition(lambda self: self.path.is_relative_to(self.home))
    @rule(through_zip=st.booleans())
    def move_everything(self, through_zip):
        home = self.root / f"home {next(self.numbers)}"
        if through_zip:
            shutil.unpack_archive(shutil.make_archive(self.root / "sent", "zip", self.home), home)
            shutil.rmtree(self.home)
        else:
            self.home.rename(home)
        self.folder, self.path = (home / each.relative_to(self.home) for each in (self.folder, self.path))
        self.home, self.windows = home, {}

    @rule()
    def save_elsewhere(self):
        path = self.path.parent / f"elsewhere {next(self.numbers)}" / "p.nbproject"
        self.path, self.windows = save_as(open_project(self.path, quick=True), path).path, {}

    @plugged_in
    @rule()
    def go_on_in_a_pack(self):
        export_pack(self.path, pack := self.root / f"pack {next(self.numbers)}.zip")
        shutil.unpack_archive(pack, home := pack.with_suffix(""))
        self.home, self.folder, self.path = home, home / "pictures", next(home.glob("*.nbproject"))
        self.zipped, self.windows = False, {}
        for file in list(self.folder.rglob("*.bmp")):
            os.utime(file if file.parent == self.folder else file.rename(self.new_name()), (TIME, TIME))

    @invariant()
    def each_label_is_on_its_content_or_is_reported(self):
        """This opening is not saved, so the next one meets several changes at once."""
        project, found = open_project(self.path), set()
        for row, label in enumerate(project.labels):
            if label >= 0:
                assert project.classes[label] == class_of(project.pictures.path(row))
                found.add(project.classes[label])
        missing = {project.classes[label] for label in project.samples.absences.missing.values() if label >= 0}
        changed = {
            project.samples.edited.class_name(project.edits.placed[key]) for key in project.samples.absences.withheld
        }
        assert self.given <= found | missing | changed
        assert len(project.pictures) == len(self.files())

    def teardown(self):
        with suppress(OSError):
            shutil.rmtree(self.root)


@pytest.mark.parametrize("has_ctime", [True, False], ids=["with ctime", "as on Windows"])
def test_each_label_stays_on_its_content_or_is_reported(tmp_path, monkeypatch, has_ctime):
    if not has_ctime:
        monkeypatch.setattr(catalogue, "_CLOCK_TICK_NS", 1)
    examples = int(os.environ.get("NBGUI_MACHINE_EXAMPLES", 40))
    chosen = settings(max_examples=examples, stateful_step_count=20, deadline=None, suppress_health_check=HealthCheck)
    run_machine(seed(0)(lambda: Collection(tmp_path, has_ctime)), settings=settings(chosen, phases=[Phase.generate]))
