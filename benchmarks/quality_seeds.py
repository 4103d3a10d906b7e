"""Do different seeds give the same list? The `--seeds` part of quality.py.

Each selector chooses for ridge on the training rows of a table's first fold, once for each seed,
and ridge on its list is scored on the held-out rows.
"""

import warnings
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from harness import print_header, print_row
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

from skfrank import FilteredLearner, SelectByCurve, SelectFewest

N_SEEDS = 5
SELECTORS = ["`SelectFewest`", '`"auto"`']
LARGEST_DIFFERENCE = 0.05  # that one table may add to the mean, so that no wild R² decides it


def choose(name: str, X: pd.DataFrame, y: np.ndarray, fold: Any, kind: str, seed: int) -> Any:
    """The list, and its held-out score."""
    train, test = fold
    scoring = "r2" if kind == "numeric" else "roc_auc" if y.max() == 1 else "balanced_accuracy"
    common = {"scoring": scoring, "max_features": 30, "target_type": kind, "random_state": seed}
    selector = SelectFewest(**common)
    if name != SELECTORS[0]:
        folds = (KFold if kind == "numeric" else StratifiedKFold)(5, shuffle=True)
        selector = SelectByCurve("ridge", "auto", cv=folds, **common)
    model = FilteredLearner("ridge", selector).fit(X.iloc[train], y[train])
    return set(selector.get_feature_names_out()), get_scorer(scoring)(model, X.iloc[test], y[test])


def measure_seeds(name: str, kind: str, loaded: Any, memory: Any) -> list[dict[str, Any]]:
    warnings.simplefilter("ignore")
    (X, y, folds), results = loaded, []
    with threadpool_limits(1):
        for selector in SELECTORS:
            runs = [memory.cache(choose)(selector, X, y, folds[0], kind, s) for s in range(N_SEEDS)]
            lists, scores = zip(*runs, strict=True)
            results.append(
                {
                    "table": name,
                    "selector": selector,
                    "agreement": np.mean(
                        [len(a & b) / len(a | b) for a, b in combinations(lists, 2)]
                    ),
                    "columns": np.mean(list(map(len, lists))),
                    "score": np.mean(scores),
                }
            )
    return results


def report_seeds(results: pd.DataFrame, by_table: bool) -> None:
    found = results.pivot_table(index="table", columns="selector", sort=False)
    print_header("selector", "agreement", "columns kept", "held-out score", "the same, clipped")
    for name in SELECTORS:
        lead = found["score"][name] - found["score"][SELECTORS[1]]
        clipped = lead.clip(-LARGEST_DIFFERENCE, LARGEST_DIFFERENCE)
        means = f"{found['agreement'][name].mean():.2f}", f"{found['columns'][name].mean():.1f}"
        print_row(name, *means, f"{lead.mean():+.3f}", f"{clipped.mean():+.3f}")
    if by_table:
        print(f"\n{found.to_string(float_format='{:.3f}'.format)}")
