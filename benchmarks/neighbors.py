"""Leave-one-out curves with 200 neighbours, beside the same with 5.

python benchmarks/neighbors.py DATA_DIR

DATA_DIR holds vehicle.arff. 200 neighbours should take at most 15 times as long.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import best, comparison, report
from sklearn.datasets import make_classification

import skfrank
from skfrank.datasets import read_table


def ratio(name: str, X: Any, y: Any) -> dict[str, Any]:
    def seconds(n_neighbors: int) -> float:
        scorer = skfrank.AURCScorer(skfrank.NearestNeighborClassifier(n_neighbors), rerank=False)
        return best(lambda: scorer.curve("soap", X, y))[1]

    work = f"Curve with 5 neighbours, {name}"
    return comparison(work, "skfrank with 200", seconds(200), seconds(5), "another model")


def measure(folder: Path) -> Iterator[dict[str, Any]]:
    yield ratio("vehicle", *read_table(folder / "vehicle.arff"))
    yield ratio("5,000 x 20", *make_classification(5000, 20, n_informative=5, random_state=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    sys.exit(report(measure(parser.parse_args().data_dir)))
