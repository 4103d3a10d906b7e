"""Time the wait at the start, with the skfrank that is installed beside this Python.

python benchmarks/start.py [OTHER_SKFRANK ...]

Use a plain install: an editable one may have no bytecode. Give the `skfrank` programs of other
installs, such as the last release's, to time them in turns with this one.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import once, print_header, print_row

IMPORTS = [sys.executable, "-c", "import pandas, sklearn"]
RANK = ["rank", "voting"]
COMPARE = ["compare", "glass2", "--plot", "curves.png"]


def seconds(command: list[str], folder: str) -> float:
    """The folder holds the compiled kernels, and the plot."""
    environment = {**os.environ, "NUMBA_CACHE_DIR": folder}
    return once(
        lambda: subprocess.run(
            command, cwd=folder, env=environment, check=True, capture_output=True
        )
    )[1]


def measure(program: str) -> tuple[float, float, float, float]:
    with TemporaryDirectory() as folder:
        cold = seconds([program, *COMPARE], folder)
        warm = seconds([program, *COMPARE], folder)
        seconds([program, *RANK], folder)
        pairs = [(seconds([program, *RANK], folder), seconds(IMPORTS, folder)) for _ in range(5)]
    return cold, warm, median(rank for rank, _ in pairs), median(a / b for a, b in pairs)


def main() -> None:
    programs = [str(Path(sys.executable).with_name("skfrank")), *map(os.path.abspath, sys.argv[1:])]
    rounds = [[measure(program) for program in programs] for _ in range(3)]
    print_header(
        "program", "first compare, s", "later, s", "rank voting, s", "times the bare imports"
    )
    for program, results in zip(programs, zip(*rounds, strict=True), strict=True):
        print_row(program, *(f"{median(figures):.2f}" for figures in zip(*results, strict=True)))


if __name__ == "__main__":
    main()
