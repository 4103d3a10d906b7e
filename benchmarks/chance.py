"""How often the tests against chance are wrong: python benchmarks/chance.py

The peer is BorutaPy (pip install Boruta). Without it, its row is skipped.
"""

import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
from harness import once, print_header, print_row
from sklearn.ensemble import RandomForestClassifier

from skfrank import SelectAboveNoise, SelectByFDR


def shifted(seed):
    """100 x 2,000, of which the first 40 columns are shifted by 1."""
    X, y = np.random.default_rng(seed).normal(size=(100, 2000)), np.arange(100) % 2
    X[:, :40] += y[:, None]
    return X, y, 40


def shuffled(seed):
    """1,000 rows with 2% positives, and 30 unrelated columns of 20 to 150 categories."""
    random = np.random.default_rng(seed)
    sizes = np.linspace(20, 150, 30).astype(int)
    X = pd.DataFrame({f"c{n}": pd.Categorical(random.integers(n, size=1000)) for n in sizes})
    return X, random.permutation(1000) < 20, 0


def with_xor(seed):
    """1,000 x 50, of which the first five are shifted by 0.6, and the next two an XOR pair."""
    X = np.random.default_rng(seed).normal(size=(1000, 50))
    y = ((X[:, 5] > 0) ^ (X[:, 6] > 0)).astype(int)
    X[:, :5] += 0.6 * y[:, None]
    return X, y, 7


def boruta(X, y, seed):
    from boruta import BorutaPy

    forest = RandomForestClassifier(max_depth=5, class_weight="balanced")  # as its README has it
    return BorutaPy(forest, n_estimators="auto", random_state=seed).fit(X, y).support_


def ours(selector):
    return lambda X, y, seed: selector.set_params(random_state=seed).fit(X, y).get_support()


def simulate(label, select, table, n_runs):
    runs = []
    for seed in range(n_runs):
        X, y, n_true = table(seed)
        kept, seconds = once(lambda: select(X, y, seed))  # noqa: B023
        runs.append((kept[:n_true].sum(), kept[n_true:].sum(), seconds))
    true, false, seconds = np.array(runs).T
    print_row(
        label,
        table.__name__,
        n_runs,
        f"{true.mean() / n_true:.1%}" if n_true else "",
        f"{false.mean():.2f}",
        f"{(false / np.maximum(true + false, 1)).mean():.3f}",
        f"{np.median(seconds):.2g}",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    print_header("selector", "table", "runs", "true found", "false picks", "false share", "seconds")
    for table, n_runs in ((shifted, 30), (shuffled, 200)):
        for ranker in ("f_test", "info_gain"):
            simulate(
                f'`SelectByFDR("{ranker}", 0.1)`', ours(SelectByFDR(ranker, 0.1)), table, n_runs
            )
    simulate("`SelectAboveNoise()`", ours(SelectAboveNoise()), with_xor, 10)
    if find_spec("boruta"):
        simulate("BorutaPy", boruta, with_xor, 3)
