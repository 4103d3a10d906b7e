"""How often a call with no options is fooled by noise, and whether the tests hold their level.

python benchmarks/defaults.py noise RUNS | levels RUNS
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import skfrank
from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectAboveNoise,
    SelectByFDR,
    feature_report,
    rank_features,
)

ALPHA = 0.05


def noise_table(kind, rng):
    """X, y, and the same again for rows that come later. No column is related to the target."""
    n_rows, n_columns = (60, 500) if kind == "wide" else (240, 10)
    values = rng.normal(size=(2 * n_rows, n_columns + 1))
    if "walks" in kind:
        values = values.cumsum(axis=0)
    X, y = pd.DataFrame(values[:, 1:]).add_prefix("x"), values[:, 0]
    rows, later = np.arange(n_rows), np.arange(n_rows, 2 * n_rows)
    if kind == "tripled":
        rows = rng.permutation(np.tile(rows[: n_rows // 3], 3))
    if kind == "sorted":
        rows = np.argsort(y[rows])
    if kind == "dated walks":
        X["day"] = pd.date_range("2020-01-01", periods=len(X))
        rows = rng.permutation(rows)
    if kind in ("wide", "tripled", "walks, two classes"):
        y = y > np.median(y[rows])
    return X.iloc[rows], y[rows], X.iloc[later], y[later]


NOISE = "wide", "tripled", "sorted", "walks", "dated walks", "walks, two classes"
SELECTORS = "SelectBestN", "SelectByCurve", "SelectFewest"


def on_noise(kind, seed):
    warnings.simplefilter("ignore")
    X, y, X_later, y_later = noise_table(kind, np.random.default_rng(seed))
    report = feature_report(X, y)
    found = {
        "report: beats chance": "the score beats chance" in str(report),
        "report: lead": report.score - report.chance_score,
        "AURC": AURCScorer()("info_gain", X, y),
    }
    for name in SELECTORS:
        selector = getattr(skfrank, name)(*["ridge"] * (name == "SelectByCurve"))
        model = FilteredLearner("ridge", selector).fit(X, y)
        found[f"{name}: new rows"] = model.score(X_later, y_later)
        if hasattr(selector, "curve_"):
            found[f"{name}: curve"] = selector.curve_.aurc()
    try:
        found["SelectByFDR: keeps any"] = SelectByFDR().fit(X, y).n_features_ > 0
    except ValueError:
        found["SelectByFDR: refuses"] = True
    return {"SelectByFDR: refuses": False} | found


def by_qvalues(X, y, **options):
    qvalues = rank_features(X, y, "f_test", **options).to_frame().set_index("position")["qvalue"]
    return np.flatnonzero(qvalues.sort_index() <= ALPHA)


def by_fdr(X, y, covariate=None, **fit):
    """The covariate, if any, stands last and is not counted."""
    selector = SelectByFDR(alpha=ALPHA, adjust_for=None if covariate is None else ["covariate"])
    table = pd.DataFrame(X).add_prefix("x")
    table = table if covariate is None else table.assign(covariate=covariate)
    return np.flatnonzero(selector.fit(table, y, **fit).get_support()[: X.shape[1]])


# Each design gives the kept columns, and how many of the first columns are real.


def skewed(rng):
    X, y = rng.normal(size=(200, 400)), rng.normal(size=200)
    X[:, :10] += 0.5 * y[:, None]
    return by_qvalues(np.exp(1.5 * X), np.exp(1.5 * y)), 10


def survey_weights(rng):
    X, y = rng.normal(size=(400, 400)), rng.normal(size=400)
    X[:, :10] += 0.5 * y[:, None]
    return by_qvalues(X, y, sample_weight=np.round(500 * rng.lognormal(0, 0.7, 400))), 10


def small_sites(rng):
    site = np.arange(240) // 4
    effect = rng.normal(size=60)[site]
    X, own = rng.normal(size=(240, 60)), rng.normal(size=240)
    X[:, :5] += 0.4 * own[:, None]
    X[:, 5:25] += effect[:, None]
    return by_fdr(X, own + effect, pd.Categorical(site)), 5


def missing_confounder(rng):
    age, own = rng.normal(size=(2, 300))
    X = rng.normal(size=(300, 60))
    X[:, :5] += 0.4 * own[:, None]
    X[:, 5:25] += age[:, None]
    return by_fdr(X, own + age, np.where(rng.random(300) < 0.3, np.nan, age)), 5


def one_odd_row(rng, n_odd=1):
    groups = np.arange(240) // 4
    y = groups % 2
    X = rng.normal(size=(60, 60))[groups] + rng.normal(size=(240, 60))
    X[:, :5] += 1.3 * y[:, None]
    y[:n_odd] = 1 - y[:n_odd]
    return by_fdr(X, y, groups=groups), 5


def no_odd_row(rng):
    return one_odd_row(rng, 0)


def pairs_with_missing(rng, share=0.15):
    groups, y = np.divmod(np.arange(80), 2)
    X = 3 * rng.normal(size=(40, 200))[groups] + rng.normal(size=(80, 200))
    X[:, :40] += 0.9 * y[:, None]
    return by_fdr(np.where(rng.random(X.shape) < share, np.nan, X), y, groups=groups), 40


def whole_pairs(rng):
    return pairs_with_missing(rng, 0)


def above_noise(rng, rare=False):
    X = rng.normal(size=(1000, 25))
    y = X[:, :5] @ [2, 1, 0.5, 0.5, 0.4] + rng.normal(size=1000)
    y = y > np.quantile(y, 0.95) if rare else y
    return SelectAboveNoise().fit(X, y).get_support(indices=True), 5


def above_noise_rare_class(rng):
    return above_noise(rng, rare=True)


DESIGNS = (
    skewed, survey_weights, small_sites, missing_confounder, one_odd_row, no_odd_row,
    pairs_with_missing, whole_pairs, above_noise, above_noise_rare_class,
)  # fmt: skip


def on_design(design, seed):
    warnings.simplefilter("ignore")
    kept, n_real = design(np.random.default_rng(seed))
    n_true = np.count_nonzero(kept < n_real)
    return {"false share": (len(kept) - n_true) / max(len(kept), 1), "power": n_true / n_real}


def main(what, n_runs, *only):
    run, cases = (on_noise, NOISE) if what == "noise" else (on_design, DESIGNS)
    means = {}
    for case in cases:
        name = getattr(case, "__name__", case)
        if not only or name in only:
            found = Parallel(-1)(delayed(run)(case, seed) for seed in range(int(n_runs)))
            means[name] = pd.DataFrame(found).astype(float).mean()
    table = pd.DataFrame(means)
    print((table if what == "noise" else table.T).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
