"""The `nbgui` command: it parses the arguments, calls the core and prints the results."""

import gc
import sys
from argparse import Namespace
from collections.abc import Sequence

from nbgui import __version__
from nbgui.cli import commands, pile_commands, project_commands, selftest_commands, sort_commands
from nbgui.cli.arguments import Parser
from nbgui.cli.terminal import PipeClosed, checked_output, warn, with_flags
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.installation import log_error

_REFUSED = 2
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""With Python's default, collecting takes a third of the time that a large project needs to open."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with checked_output():
            arguments = parse(sys.argv[1:] if argv is None else argv)
            return arguments.run(arguments)
    except NbguiError as error:
        warn([" ".join(with_flags(error).splitlines())])
        return _REFUSED
    except MemoryError:
        warn(["There is not enough memory. Close other programs, or use fewer samples or a smaller --size."])
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except PipeClosed:
        return 0
    except Exception as error:
        log_error(error)
        raise


def parse(argv: Sequence[str]) -> Namespace:
    """Parse the arguments. The result's `run` is the function that carries the command out."""
    parser = Parser(prog="nbgui", description="A naive Bayes classifier that explains every answer.")
    parser.add_argument("--version", action="version", version=f"nbgui {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for module in (commands, project_commands, pile_commands, sort_commands, selftest_commands):
        module.add_commands(subparsers)
    only_opens = len(argv) < 2 and not any(word in subparsers.choices or word.startswith("-") for word in argv)
    return parser.parse_args(["open", *argv] if only_opens else argv)
