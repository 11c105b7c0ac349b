"""Reading arrays in a child process, for libraries that can crash or loop on a damaged file."""

import faulthandler
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np

import nbgui
from nbgui.core.base.installation import IS_PACKAGED
from nbgui.core.base.progress import Progress
from nbgui.core.io.arrays.npy import read_npy
from nbgui.core.io.arrays.variables import ArrayReader, TooLargeError, Unusable, Variables, damaged_error

FLAG = "--read-in-child"
"""The packaged program has no `python` to run, and starts itself with this first argument to reach `serve`."""
STALLED_SECONDS = 10
_KILLED = -9  # How Linux ends a process when memory runs out.


def read_in_child(read: Callable[..., Variables], path: Path, reader: ArrayReader, *args: str) -> Variables:
    """Call the module-level function `read(path, reader, *args)` in a child process, and return its variables.

    A crash, or `STALLED_SECONDS` without progress, is reported as a damaged file.
    """
    path.open("rb").close()  # A file that cannot be opened is not a damaged one.
    search = os.pathsep.join([str(Path(nbgui.__file__).parents[1]), *filter(None, sys.path)])
    start = [FLAG] if IS_PACKAGED else ["-P", "-c", f"import sys; from {__name__} import serve; serve(*sys.argv[1:])"]
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            [sys.executable, *start, read.__module__, read.__name__, str(path), str(STALLED_SECONDS), *args],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": search},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while child.returncode is None:
                reader.step()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.05)
        finally:
            child.kill()
            child.wait()
        if child.returncode == _KILLED:
            raise MemoryError
        if child.returncode:
            raise damaged_error(reader.name)
        output.seek(0)
        listing = json.loads(output.readline())
        if not isinstance(listing, dict):
            raise MemoryError if listing is None else TooLargeError(reader.name, listing)
        return {name: Unusable(what) if what else read_npy(output, reader) for name, what in listing.items()}


def serve(module: str, function: str, file: str, seconds: str, *args: str) -> None:
    """Run a reader in the child, and write to stdout a JSON line that names the variables, then each array as .npy.

    On failure the JSON is the size that is past the limit, or null for too little memory. Each progress report resets a
    watchdog timer, which needs no GIL to end the process.
    """
    read = getattr(import_module(module), function)
    path, timeout, output = Path(file), float(seconds), sys.stdout.buffer
    watched = Progress(lambda _: faulthandler.dump_traceback_later(timeout, exit=True))
    try:
        variables = read(path, ArrayReader(path.name, watched), *args)
    except (TooLargeError, MemoryError) as error:
        output.write(json.dumps(getattr(error, "size", None)).encode())
        return
    faulthandler.cancel_dump_traceback_later()
    listing = {name: value.what if isinstance(value, Unusable) else None for name, value in variables.items()}
    output.write(json.dumps(listing).encode() + b"\n")
    for array in variables.values():
        if not isinstance(array, Unusable):
            np.save(output, array, allow_pickle=False)
