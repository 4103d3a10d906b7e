"""Curves of scikit-learn's models and metrics, beside the loops that they replace.

python benchmarks/models.py DATA_DIR

DATA_DIR holds vehicle.arff. Each curve follows a fixed order, so no time goes to ranking.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import agreement, best, comparison, print_header, print_row, report
from sklearn.datasets import make_classification, make_regression
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skfrank import AURCScorer, TableEncoder, rank_features
from skfrank.datasets import load_credit, read_table

OF_ANY_CLASSES = [
    "balanced_accuracy",
    "f1_macro",
    "matthews_corrcoef",
    "neg_log_loss",
    "roc_auc_ovr",
    "roc_auc_ovo",
]
OF_TWO_CLASSES = ["f1", "roc_auc", "average_precision", "neg_brier_score"]


def curve(
    model: Any, X: Any, y: Any, weights: Any = None, **options: Any
) -> tuple[np.ndarray, float]:
    order = rank_features(X, y, "f_test").order
    found, seconds = best(
        partial(
            AURCScorer(model, rerank=False, **options).curve, order, X, y, sample_weight=weights
        )
    )
    return found.scores, seconds


def ridge_leaving_one_out() -> dict[str, Any]:
    X, y = make_regression(5_000, 100, noise=50, random_state=0)
    ranked = X[:, rank_features(X, y, "f_test").order]

    def loop() -> np.ndarray:
        """RidgeCV has leave-one-out in closed form, and scores it by the squared error."""
        return (
            1
            + np.array([RidgeCV([1.0]).fit(ranked[:, :k], y).best_score_ for k in range(1, 101)])
            / y.var()
        )

    (theirs, their_time), (ours, our_time) = best(loop), curve(Ridge(), X, y)
    work = "`Ridge`, leave-one-out, 5,000 x 100"
    return comparison(work, "`RidgeCV` loop", their_time, our_time, agreement(ours, theirs))


def beside_the_general_engine(work: str, model: Any, X: Any, y: Any) -> dict[str, Any]:
    (theirs, their_time), (ours, our_time) = (
        curve(model, X, y, cv=10, engine=engine) for engine in ("sklearn", "auto")
    )
    return comparison(
        f"{work}, 10 folds", '`engine="sklearn"`', their_time, our_time, agreement(ours, theirs)
    )


def logistic() -> dict[str, Any]:
    X, y = load_credit()
    ranked, labels, fits = X[rank_features(X, y, "f_test").names], y.cat.codes.to_numpy(), []
    for train, test in StratifiedKFold(10).split(X, y):
        encoder = TableEncoder().fit(ranked.iloc[train])
        Z = encoder.transform(ranked)
        for width in np.bincount(encoder.source_columns_).cumsum():
            fits.append((Z[train, :width], labels[train], Z[test, :width], labels[test]))

    def loop() -> np.ndarray:
        hits = [
            np.mean(LogisticRegression(max_iter=1000).fit(*fit[:2]).predict(fit[2]) == fit[3])
            for fit in fits
        ]
        return np.reshape(hits, (10, -1)).mean(axis=0)

    (theirs, their_time), (ours, our_time) = best(loop), curve("logistic", X, y, cv=10)
    work = '`"logistic"`, credit, 10 folds'
    return comparison(
        work, "its bare fits on arrays", their_time, our_time, agreement(ours, theirs)
    )


def single_precision(X: Any, y: Any) -> dict[str, Any]:
    (_, double), (_, single) = (
        curve(GaussianNB(), X.astype(kind), y) for kind in (np.float64, np.float32)
    )
    return comparison(
        "`GaussianNB`, vehicle as float32, leave-one-out",
        "the same as float64",
        double,
        single,
        "other input",
    )


def models(X: Any, y: Any) -> Iterator[dict[str, Any]]:
    yield ridge_leaving_one_out()
    yield beside_the_general_engine('`"ridge"`, credit', "ridge", *load_credit())
    scaled = make_pipeline(StandardScaler(), KNeighborsClassifier())
    yield beside_the_general_engine(
        "scaled `KNeighborsClassifier`, 1,000 x 20",
        scaled,
        *make_classification(1000, random_state=0),
    )
    yield logistic()
    yield single_precision(X, y)


def metrics(vehicle: tuple[Any, Any]) -> None:
    credit = load_credit()
    cases = {
        '`"nb"`, leave-one-out': ("nb", None),
        '`"nb"`, 10 folds': ("nb", 10),
        '`"ridge"`, 10 folds': ("ridge", 10),
    }
    print_header("times as long as accuracy", *cases)
    for name, data, scorings in (
        ("vehicle", vehicle, OF_ANY_CLASSES),
        ("credit", credit, OF_TWO_CLASSES),
    ):
        usual = [curve(model, *data, cv=cv)[1] for model, cv in cases.values()]
        print_row(f"{name}, accuracy", *(f"({seconds:.3f} s)" for seconds in usual))
        for scoring in scorings:
            needs_shares = scoring.startswith(("neg_", "roc_auc_"))  # which ridge does not give
            ratios = [
                ""
                if needs_shares and model == "ridge"
                else f"{curve(model, *data, cv=cv, scoring=scoring)[1] / seconds:.1f}"
                for (model, cv), seconds in zip(cases.values(), usual, strict=True)
            ]
            print_row(f"{name}, `{scoring}`", *ratios)


def ridge_options() -> None:
    X, y = load_credit()
    weights = np.random.default_rng(0).lognormal(size=len(y))
    print_header('`"ridge"` on credit', "accuracy, s", "with `roc_auc`", "with weights")
    for name, cv in (("10 folds", 10), ("leave-one-out", None)):
        plain = curve("ridge", X, y, cv=cv)[1]
        others = (
            curve("ridge", X, y, cv=cv, scoring="roc_auc"),
            curve("ridge", X, y, weights, cv=cv),
        )
        print_row(name, f"{plain:.3g}", *(f"{seconds / plain:.1f} times" for _, seconds in others))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    vehicle = read_table(parser.parse_args().data_dir / "vehicle.arff")
    warnings.simplefilter("ignore", UserWarning)
    status = report(models(*vehicle))
    print()
    metrics(vehicle)
    print()
    ridge_options()
    sys.exit(status)
