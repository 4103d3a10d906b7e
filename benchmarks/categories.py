"""`info_gain` and `cmim` on categorical tables, beside R's praznik on ready-made factors.

python benchmarks/categories.py

It needs `Rscript` on the path, with praznik (conda-forge's r-praznik).
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import agreement, best, comparison, report
from sklearn.datasets import make_classification

from skfrank import cmim, info_gain

BINS, PICKS = 10, 50


def has_praznik() -> bool:
    probe = ["Rscript", "-e", "library(praznik)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def run_praznik(codes: np.ndarray, y: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The seconds of its two methods, and its information gains."""
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([codes.T, y]).astype(np.int32).tofile(file.name)
        script = Path(__file__).with_name("praznik.R")
        command = ["Rscript", script, file.name, *map(str, (*codes.shape, PICKS))]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
    numbers = np.array(printed.split(), float)
    return numbers[0], numbers[1], numbers[2:]


def measure(n_rows: int, n_columns: int) -> Iterator[dict[str, Any]]:
    X, y = make_classification(n_rows, n_columns, n_informative=20, random_state=0)
    codes = X.argsort(axis=0).argsort(axis=0) * BINS // n_rows
    gain_seconds, cmim_seconds, gains = run_praznik(codes, y)
    forms = {
        "`category` frame": (pd.DataFrame(codes).astype("category"), {}),
        "array of codes": (codes, {"categorical_features": range(n_columns)}),
        "whole numbers": (codes, {"bins": BINS}),
    }
    for form, (table, options) in forms.items():
        name = f"{n_rows:,} x {n_columns:,} {form}"
        ours, seconds = best(partial(info_gain, table, y, **options))
        yield comparison(
            f"`info_gain`, {name}", "praznik", gain_seconds, seconds, agreement(ours, gains)
        )
        seconds = best(partial(cmim, table, y, n_ranked=PICKS, **options))[1]
        yield comparison(f"`cmim`, {name}", "praznik", cmim_seconds, seconds, "another definition")


if __name__ == "__main__":
    if not has_praznik():
        print("Skipped: there is no Rscript with praznik on the path.", file=sys.stderr)
        sys.exit(0)
    sys.exit(report(row for shape in ((2000, 5000), (100_000, 200)) for row in measure(*shape)))
