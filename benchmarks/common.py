"""What every benchmark needs: the reference data, a description of the machine, and a command line."""

import argparse
import os
import platform
from collections.abc import Collection
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info


def reference(name: str) -> Path:
    """A data set of the reference data, such as "cifar5". Ends the program where it is absent."""
    path = Path(os.environ.get("NBGUI_REFERENCE_DATA", Path(__file__).resolve().parents[2] / "shared"), "data", name)
    if not path.exists():
        raise SystemExit(f"{path} is absent. Set NBGUI_REFERENCE_DATA to the folder that holds data/{name}.")
    return path


def parts_parser(description: str, parts: Collection[str]) -> argparse.ArgumentParser:
    """Return a parser whose `parts` are the names on the command line, or else all of them."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    return parser


def print_machine() -> None:
    """Matrix products differ severalfold between BLAS kernels, so no timing means much without this line."""
    kernels = sorted(
        {
            f"{library['internal_api']} {library.get('architecture', '')}".strip()
            for library in threadpool_info()
            if library["user_api"] == "blas"
        }
    )
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, BLAS: {', '.join(kernels) or 'unknown'}\n"
    )
