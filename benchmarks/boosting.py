"""With LightGBM as the model: `SelectFewest` beside `RFECV`, and beside SHAP's top k at our k.

python benchmarks/boosting.py SUITE_DIR [--folds N] [--jobs N]

It takes the tables of 30 to 500 columns, with the rows and folds of quality.py. Each way chooses on
the training rows, and LightGBM on its columns is scored on the held-out ones. It needs lightgbm and
shap.
"""

import argparse
import warnings
from pathlib import Path
from time import process_time
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from harness import print_header, print_row
from joblib import Parallel, delayed
from quality import N_FOLDS, ROWS, load
from quality_peers import shap_values
from sklearn.feature_selection import RFECV
from sklearn.metrics import get_scorer
from threadpoolctl import threadpool_limits

from skfrank import SelectFewest, TableEncoder, with_encoder

WAYS = "`SelectFewest`", "`RFECV`", "SHAP's top k"


def compare(path: Path, kind: str, fold: int) -> list[dict[str, Any]]:
    warnings.simplefilter("ignore")
    X, y, folds = load((path, kind, "plain"))
    (train, test), is_numeric = folds[fold], kind == "numeric"
    seen, target = X.iloc[train], y[train]
    scoring = "r2" if is_numeric else "roc_auc" if y.max() == 1 else "balanced_accuracy"
    model = lightgbm.LGBMRegressor if is_numeric else lightgbm.LGBMClassifier
    model = model(importance_type="gain", n_jobs=1, random_state=0, verbose=-1)

    def choose(way: str, count: int) -> np.ndarray:
        if way == WAYS[0]:
            return SelectFewest(model, target_type=kind).fit(seen, target).get_support(indices=True)
        if way == WAYS[1]:  # it takes only numbers
            codes = TableEncoder("ordinal", max_categories=255).fit_transform(seen)
            return RFECV(model, step=0.1, scoring=scoring).fit(codes, target).get_support(True)
        return np.sort(shap_values(seen, target, is_numeric)[:count])

    results: list[dict[str, Any]] = []
    with threadpool_limits(1):
        for way in WAYS:
            started = process_time()
            columns = choose(way, results[0]["columns"] if results else 0)
            seconds = process_time() - started
            fitted = with_encoder(model).fit(seen.iloc[:, columns], target)
            score = get_scorer(scoring)(fitted, X.iloc[test, columns], y[test])
            name = f"{path.name.partition('.')[0]} ({X.shape[1]})"
            results.append(
                {
                    "table": name,
                    "way": way,
                    "score": score,
                    "columns": len(columns),
                    "seconds": seconds,
                }
            )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite_dir", type=Path, metavar="SUITE_DIR")
    parser.add_argument("--folds", type=int, default=N_FOLDS, choices=range(1, N_FOLDS + 1))
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    tasks = [
        delayed(compare)(path, kind, fold)
        for kind in ROWS
        for path in sorted((given.suite_dir / kind).iterdir())
        if 30 <= load((path, kind, "plain"))[0].shape[1] <= 500
        for fold in range(given.folds)
    ]
    results = pd.DataFrame([row for rows in Parallel(given.jobs)(tasks) for row in rows])
    means = results.pivot_table(index="table", columns="way", sort=False)
    means.loc["mean"] = means.mean()
    print_header("table (columns)", *(f"{way}: score, columns, seconds" for way in WAYS))
    for name, row in means.iterrows():
        cells = (
            f"{row['score', way]:.3f}, {row['columns', way]:.0f}, {row['seconds', way]:.1f}"
            for way in WAYS
        )
        print_row(name, *cells)


if __name__ == "__main__":
    main()
