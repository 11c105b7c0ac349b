"""What `run` and `run.cmd` do once `.venv` exists: install what is missing, then start nbgui, its tests or its lint."""

import importlib
import json
import os
import runpy
import site
import sys
import sysconfig
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STAMP = Path(sys.prefix, "installed.json")
PARALLEL = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
LINT = [
    ["-m", "ruff", "check"],
    ["-m", "ruff", "format", "--check"],
    ["-m", "mypy"],
    ["-c", "from importlinter.cli import lint_imports_command; lint_imports_command()"],
]


def main(arguments: list[str]) -> None:
    extras = set()
    if arguments[:1] == ["--camera"]:
        extras, arguments = {"camera"}, arguments[1:]
    command = arguments[0] if arguments else ""
    if command != "package":  # That has an environment of its own.
        install(extras | ({command} & {"test", "lint"}))
    if command == "package":
        run_python("packaging/build.py")
    elif command == "lint":
        for check in LINT:
            run_python(*check)
    elif command == "test":
        os.chdir(ROOT)
        run_module("pytest", [*PARALLEL, *arguments[1:]])
    else:
        run_module("nbgui", arguments)


def install(extras: set[str]) -> None:
    """Install the project with these extras and the earlier ones, unless nothing has changed since the last time."""
    installed = json.loads(STAMP.read_bytes()) if STAMP.exists() else {}
    sources = [ROOT / "pyproject.toml", *sorted(ROOT.glob("resources/languages/*.po"))]
    kept = sorted(extras.union(installed.get("extras", ())))
    wanted = {"root": str(ROOT), "sources": [zlib.crc32(path.read_bytes()) for path in sources], "extras": kept}
    if installed == wanted:
        return
    print(f"Setting up nbgui in {sys.prefix}; this happens once.", file=sys.stderr)
    project = f".[{','.join(kept)}]" if kept else "."
    run_python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", project, aside=True)
    run_python("-m", "compileall", "-q", "nbgui", aside=True)  # pip does this for all but an editable package.
    draft = STAMP.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(wanted))
    draft.replace(STAMP)
    find_installed()


def find_installed() -> None:
    """This process started before the project was there."""
    site.addsitedir(sysconfig.get_path("purelib"))
    importlib.invalidate_caches()


def run_python(*arguments: str, aside: bool = False) -> None:
    """Run Python in the project's folder, and exit if it fails. With `aside`, it prints on standard error."""
    import subprocess

    if status := subprocess.call([sys.executable, *arguments], cwd=ROOT, stdout=sys.stderr if aside else None):
        sys.exit(status)


def run_module(name: str, arguments: list[str]) -> None:
    sys.argv[1:] = arguments
    runpy.run_module(name, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main(sys.argv[1:])
