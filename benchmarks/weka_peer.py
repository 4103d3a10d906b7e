"""Running Weka: Debian's `weka` package, or the jar at $WEKA_JAR. Needs a JDK."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def run(driver: str, *arguments: object) -> str:
    """What one of the Java programs in this folder prints."""
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not jar.is_file() or not shutil.which("java"):
        sys.exit(f"This needs java and {jar}: install a JDK and Weka, or set WEKA_JAR.")
    command = ["java", "-cp", jar, Path(__file__).with_name(driver), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def timed(driver: str, X: np.ndarray, y: np.ndarray, *arguments: str) -> tuple[np.ndarray, float]:
    """A driver's numbers and its time, without starting Java or reading.

    y is the classes 0 and 1, or if it holds floats, a numeric target.
    """
    target = "numeric" if y.dtype.kind == "f" else "{0,1}"
    columns = "".join(f"@attribute x{position} numeric\n" for position in range(X.shape[1]))
    header = f"@relation table\n{columns}@attribute target {target}\n@data"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        np.savetxt(path, np.column_stack([X, y]), "%.17g", ",", header=header, comments="")
        seconds, *scores = map(float, run(driver, *arguments, path).split())
    return np.array(scores), seconds


def score(evaluator: str, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Weka's scores and its warm time."""
    return timed("Score.java", X, y, evaluator)
