"""The `python` and `sh` blocks of today's manual run, as do those of every release. Every link leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(
        re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    )
]
EXAMPLES += [
    pytest.param(path.suffix[1:], path.read_text("utf-8"), id=f"{path.parents[1].name}-{path.stem}")
    for path in sorted((ROOT / "tests" / "release" / "fixtures").glob("*/examples/*"))
]
EXAMPLES = list({example.values: example for example in EXAMPLES}.values())  # One that has not changed runs once.


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(tmp_path, language, code):
    if language == "sh" and os.name == "nt":
        pytest.skip("the shell examples need a POSIX shell")
    if language == "sh":
        (tmp_path / "data").symlink_to(ROOT / "data")
        command = ["sh", "-ec", f'nbgui() {{ "{sys.executable}" -m nbgui "$@"; }}\n{code}']
    else:
        command = [sys.executable, "-c", code]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
