"""What pyproject.toml declares, and when `./run` installs it."""

import ast
import re
import runpy
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from nbgui.cli import parse
from nbgui.core import NbguiError

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported(folder):
    nodes = (node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes())))
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_what_the_package_imports_is_what_it_declares():
    optional = [each for extra, listed in EXTRAS.items() if extra not in ("test", "lint") for each in listed]
    declared, providers = {*map(canonical, PROJECT["dependencies"] + optional)}, packages_distributions()
    providers = {"matio": ["mat-io"], **providers}  # An extra that the tests do not need.
    modules = set(imported("nbgui")) - sys.stdlib_module_names - {"nbgui", "_typeshed"}
    modules -= {"sklearn"}  # Only in the methods that scikit-learn itself calls.
    used = {module: {*map(canonical, providers.get(module, [module]))} & declared for module in modules}
    assert [module for module, names in used.items() if not names] == []
    indirect = {"socksio"}  # Hugging Face's client imports it for a SOCKS proxy, and does not declare it.
    indirect |= {"pi-heif"}  # It is imported by name, as is the decoder that stands in for it.
    assert {*map(canonical, PROJECT["dependencies"])} <= indirect.union(*used.values())


def test_run_knows_which_commands_need_no_window():
    with pytest.raises(NbguiError, match="choose from") as refusal:
        parse(["--", "?"])
    commands = set(re.findall(r"\w+", str(refusal.value).partition("choose from")[2].partition(")")[0]))
    (line,) = re.findall(r"^ +(train \|.*?)\)", (ROOT / "run").read_text("utf-8"), re.M)
    assert commands - set(line.split(" | ")) == {"open", "selftest"}


def test_run_installs_again_only_for_a_change_and_keeps_the_extras(tmp_path):
    install, installs = runpy.run_path(str(ROOT / "tools" / "run.py"))["install"], []
    (translation := tmp_path / "resources" / "languages" / "de.po").parent.mkdir(parents=True)
    (tmp_path / "pyproject.toml").touch()
    install.__globals__.update(
        ROOT=tmp_path,
        STAMP=tmp_path / "installed.json",
        run_python=lambda *arguments, aside: installs.extend(arguments[-1:] * ("pip" in arguments)),
        find_installed=lambda: None,
    )
    for extras, text in ((set(), "a"), (set(), "a"), ({"camera"}, "a"), (set(), "a"), (set(), "b"), ({"test"}, "b")):
        translation.write_text(text)
        install(extras)
    assert installs == [".", ".[camera]", ".[camera]", ".[camera,test]"]
