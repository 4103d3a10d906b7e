"""Honest leave-one-out curves, which rank inside the folds, beside the optimistic ones.

python benchmarks/reranking.py DATA_DIR PROSTATE_GE.mat

DATA_DIR holds vehicle.arff. The second file is scikit-feature's.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

from harness import best, peak_megabytes, print_header, print_row
from scipy.io import loadmat
from sklearn.datasets import make_classification

from skfrank import AURCScorer, SelectionBiasWarning
from skfrank.datasets import read_table

RANKERS = "info_gain", "soap", "f_test", "relieff"


def times_as_long(model: str, ranker: str, X: Any, y: Any, **options: Any) -> str:
    def seconds(rerank: Any) -> float:
        scorer = AURCScorer(model, rerank=rerank, **options)
        return best(lambda: scorer.curve(ranker, X, y))[1]

    optimistic = seconds(False)
    return f"{seconds('auto') / optimistic:.1f}, {seconds(True) / optimistic:.1f}"


def measure(name: str, X: Any, y: Any, models: list[str], **options: Any) -> None:
    for model in models:
        print_row(name, model, *(times_as_long(model, each, X, y, **options) for each in RANKERS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    parser.add_argument("prostate", type=Path, metavar="PROSTATE_GE.mat")
    given = parser.parse_args()
    warnings.simplefilter("ignore", SelectionBiasWarning)
    genes = loadmat(given.prostate)
    print_header("table", "model", *(f"`{name}`" for name in RANKERS))
    measure("vehicle, 846 x 18", *read_table(given.data_dir / "vehicle.arff"), ["c45", "nb", "nn"])
    measure(
        "Prostate-GE, 102 x 5,966, k up to 50",
        genes["X"],
        genes["Y"].ravel(),
        ["nb", "nn"],
        prefixes=range(1, 51),
    )
    measure(
        "10,000 x 20",
        *make_classification(10_000, 20, n_informative=5, random_state=0),
        ["nb", "nn"],
    )
    print(f"\nThe process peaked at {peak_megabytes():.0f} MB.")
