"""Opening CIFAR-5 with nbgui's own parser of MAT-files, against SciPy's in the guarding child process.

python -m benchmarks.mat_reader
"""

import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import print_machine, reference
from nbgui.core.base.progress import SILENT
from nbgui.core.io import formats
from nbgui.core.io.arrays.child import read_in_child
from nbgui.core.io.arrays.variables import ArrayReader, Variables
from nbgui.core.io.loading import read_dataset

REPEATS = 5


def with_scipy(path: Path, reader: ArrayReader) -> Variables:
    """The least that such a reader would do: it checks no limit."""
    from scipy.io import loadmat

    variables = loadmat(path, simplify_cells=True, spmatrix=False)
    arrays = {name: np.asarray(value) for name, value in variables.items() if name[0] != "_"}
    return {name: array.astype(str) if array.dtype == object else array for name, array in arrays.items()}


def seconds() -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        read_dataset(reference("cifar5"))
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    from benchmarks import mat_reader  # Under the name by which the child can import it.

    print_machine()
    ours = seconds()
    guarded = formats.Format((".mat",), lambda path, reader: read_in_child(mat_reader.with_scipy, path, reader))
    with patch.dict(formats.ARRAYS, mat=guarded):
        theirs = seconds()
    start = time.perf_counter()
    read_in_child(mat_reader.with_scipy, reference("cifar5") / "labels_name.mat", ArrayReader("", SILENT))
    child = time.perf_counter() - start
    print(f"own parser {ours:.2f} s; SciPy in a child for each file {theirs:.2f} s: {theirs / ours:.1f} times as long")
    shared = (theirs - 2 * child) / ours
    print(f"starting a child takes {child:.2f} s, so one for all three files would give {shared:.1f} times")


if __name__ == "__main__":
    main()
