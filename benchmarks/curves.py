"""Whole curves, beside the scikit-learn loops that they replace.

python benchmarks/curves.py DATA_DIR

DATA_DIR holds vehicle.arff. Needs fast-select. It takes minutes, nearly all of them the peers'.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fast_select
import numpy as np
from harness import agreement, best, comparison, once, report
from sklearn.datasets import make_classification
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import skfrank
from skfrank.datasets import read_table


def leave_one_out(path: Path) -> Iterator[dict[str, Any]]:
    X, y = read_table(path)
    order = skfrank.rank_features(X, y, "info_gain").order
    ranked, labels = X.to_numpy()[:, order], y.cat.codes.to_numpy()

    def loop(peer: Any) -> tuple[list[float], float]:
        prefixes = (ranked[:, :k] for k in range(1, len(order) + 1))
        return once(
            lambda: [
                cross_val_score(peer, part, labels, cv=LeaveOneOut()).mean() for part in prefixes
            ]
        )

    def curve(estimator: Any, *data: Any) -> tuple[Any, float]:
        return best(lambda: skfrank.AURCScorer(estimator, rerank=False).curve("info_gain", *data))

    for own, peer in [
        (skfrank.NaiveBayesClassifier(), GaussianNB()),
        (skfrank.NearestNeighborClassifier(), KNeighborsClassifier(1)),
    ]:
        (scores, seconds), name = loop(peer), f"`{type(peer).__name__}` loop"
        work = f"Curve, `{type(own).__name__}`"
        yield comparison(work, name, seconds, curve(own, X, y)[1], "another classifier")
        same, ours = curve(peer, X.to_numpy(), labels)
        answers = agreement(same.scores, np.array(scores))
        yield comparison(f"Curve, `{type(peer).__name__}`", name, seconds, ours, answers)


def choosing_k() -> dict[str, Any]:
    X, y = make_classification(2000, 100, n_informative=5, random_state=0)
    relief = fast_select.ReliefF(n_neighbors=10, backend="cpu", n_jobs=1).fit(X[:50], y[:50])

    def loop() -> int:
        """Rank once a fold, try every k, and rank on all rows."""
        scores = np.zeros(X.shape[1])
        for train, test in StratifiedKFold(5).split(X, y):
            ranked = X[:, np.argsort(-relief.fit(X[train], y[train]).feature_importances_)]
            for k in range(1, X.shape[1] + 1):
                model = KNeighborsClassifier(1).fit(ranked[train, :k], y[train])
                scores[k - 1] += model.score(ranked[test, :k], y[test])
        relief.fit(X, y)
        return int(scores.argmax()) + 1

    their_k, theirs = once(loop)
    selector = skfrank.SelectByCurve(skfrank.NearestNeighborClassifier(), "relieff", rule="best")
    _, ours = best(lambda: selector.fit(X, y))
    chosen = f"k = {selector.n_features_}; the peer's is {their_k}"
    return comparison(
        "`SelectByCurve`, 2,000 x 100", "a loop that ranks once a fold", theirs, ours, chosen
    )


def measure(folder: Path) -> Iterator[dict[str, Any]]:
    yield from leave_one_out(folder / "vehicle.arff")
    yield choosing_k()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    sys.exit(report(measure(parser.parse_args().data_dir)))
