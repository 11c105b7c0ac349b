"""The command `selftest`."""

from argparse import Namespace
from pathlib import Path

from nbgui.cli.arguments import Subparsers, add_command
from nbgui.cli.terminal import print_json
from nbgui.core.base.installation import versions
from nbgui.core.self_test import selftest

_FAILED = 1


def add_commands(subparsers: Subparsers) -> None:
    add_command(subparsers, "selftest", _selftest, "check that this installation works", json=True)


def _selftest(arguments: Namespace) -> int:
    results = []
    if not arguments.json:
        print(versions(), end="\n\n")
    for each in selftest({"open and close the window": _open_window}):
        results.append(each)
        if not arguments.json:
            print("ok    " if each["passed"] else "FAILED", each["check"], each.get("error", ""), flush=True)
    if arguments.json:
        print_json(results)
    return 0 if all(each["passed"] for each in results) else _FAILED


def _open_window(home: Path) -> bool:
    from nbgui.ui.app import try_window

    return try_window(home)
