"""The `nbgui` command: arguments in, core called, results out."""

import io
import os
import sys
from collections.abc import Sequence

from nbgui.cli.arguments import parse
from nbgui.cli.commands import COMMANDS
from nbgui.cli.remedies import with_flags
from nbgui.core.base.errors import NbguiError

_REFUSED = 2
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        return COMMANDS[arguments.command](arguments)
    except (NbguiError, MemoryError) as error:
        cause = (
            with_flags(error) if isinstance(error, NbguiError) else "There is not enough memory: try a smaller --size."
        )
        print("nbgui:", *cause.splitlines(), file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python's last flush would complain.
        return 0
