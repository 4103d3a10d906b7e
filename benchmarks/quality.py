"""How good are the columns that each ranker picks? Judged on held-out rows, beside the peers.

python benchmarks/quality.py SUITE_DIR DATA_DIR [--variant noise|copies] ...

SUITE_DIR holds classes/ and numeric/; DATA_DIR holds the paper's data. It needs lightgbm,
mrmr-selection and shap.
Each table gives at most 1,500 rows (1,200 if numeric), less its classes of under 9 rows, in three
shuffled folds. Every ranker sees a fold's training rows only. A model is fitted on its first k
columns, for three k, and scored on the held-out rows by accuracy or R².
"""

import argparse
import warnings
from functools import cache
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from harness import print_header, print_row
from joblib import Memory, Parallel, delayed
from quality_peers import PEERS
from scipy.io import loadmat
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

from skfrank import AURCScorer, rank_features
from skfrank.datasets import read_table

OURS = ["f_test", "forward", "info_gain", "jmi", "mrmr", "relieff", "tree_gain"]
FROM_THE_PAPER = ["sonar", "ionosphere", "kr-vs-kp", "credit-g"]
LEFT_OUT = ["cholesterol", "auto93"]  # small tables, kept for the tests
ROWS = {"classes": 1500, "numeric": 1200}
PREFIXES = {"classes": [3, 8, 20], "numeric": [3, 6, 12]}
MODELS = {
    "linear": {"classes": "logistic", "numeric": "ridge"},
    "boosting": {"classes": "boosting", "numeric": "boosting"},
}
N_FOLDS = 3
WIDEST_VARIED = 100  # wider tables are mostly noise and copies as they are

Table = tuple[Path, str, str]  # its file, its type of target, and the variant


@cache
def load(table: Table) -> tuple[pd.DataFrame, np.ndarray, list[Any]] | None:
    """X, y and the folds; None if the variant does not apply."""
    (path, kind, variant), random = table, np.random.default_rng(0)
    if path.suffix == ".mat":
        stored = loadmat(path)
        X, y = (
            pd.DataFrame(stored["X"].astype(float)).add_prefix("x"),
            pd.Series(stored["Y"].ravel()),
        )
    else:
        X, y = read_table(path)
    if variant != "plain" and X.shape[1] > WIDEST_VARIED:
        return None
    rows = random.permutation(np.flatnonzero(y.notna()))[: ROWS[kind]]
    y = y.iloc[rows].to_numpy(float) if kind == "numeric" else pd.factorize(y.iloc[rows])[0]
    common = np.ones(len(y), bool) if kind == "numeric" else np.bincount(y)[y] >= 9
    X, y = X.iloc[rows[common]].reset_index(drop=True), y[common]
    splitter = (KFold if kind == "numeric" else StratifiedKFold)(
        N_FOLDS, shuffle=True, random_state=0
    )
    return VARIANTS[variant](X, random), y, list(splitter.split(X, y))


def _shuffled(column: pd.Series, random: np.random.Generator) -> pd.Series:
    return column.iloc[random.permutation(len(column))].reset_index(drop=True)


def _mixed(
    X: pd.DataFrame, added: dict[str, pd.Series], random: np.random.Generator
) -> pd.DataFrame:
    whole = pd.concat([X, pd.DataFrame(added)], axis=1)
    return whole.iloc[:, random.permutation(whole.shape[1])]  # so that position favours none


def with_noise(X: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """50 more columns, each a real one with its rows shuffled."""
    sources = random.choice(X.columns, 50)
    return _mixed(
        X, {f"noise {n}": _shuffled(X[name], random) for n, name in enumerate(sources)}, random
    )


def with_copies(X: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Two copies of every column, each with a twentieth of its cells taken from other rows."""
    copies = {
        f"{name} {n}": X[name].where(random.random(len(X)) >= 0.05, _shuffled(X[name], random))
        for name in X
        for n in ("copy", "second copy")
    }
    return _mixed(X, copies, random)


VARIANTS = {"plain": lambda X, random: X, "noise": with_noise, "copies": with_copies}


def timed_rank(table: Table, fold: int, ranker: str) -> tuple[np.ndarray, float]:
    """The order, and its CPU seconds."""
    started = process_time()
    return rank(table, fold, ranker), process_time() - started


def rank(table: Table, fold: int, ranker: str) -> np.ndarray:
    (X, y, folds), kind = load(table), table[1]
    X, y = X.iloc[folds[fold][0]], y[folds[fold][0]]
    if ranker in PEERS:
        return PEERS[ranker](X, y, kind == "numeric")
    picks = {"n_ranked": PREFIXES[kind][-1]} if ranker in ("jmi", "mrmr") else {}
    return rank_features(X, y, ranker, target_type=kind, **picks).order


def judge(table: Table, fold: int, model: str, columns: tuple[int, ...]) -> float:
    X, y, folds = load(table)
    scorer = AURCScorer(model, cv=[folds[fold]], prefixes=[len(columns)], target_type=table[1])
    return scorer(columns, X, y)


def measure(
    table: Table, judges: list[str], rankers: list[str], memory: Memory
) -> list[dict[str, Any]]:
    """The mean held-out score of every ranker with each model."""
    warnings.simplefilter("ignore")
    if load(table) is None:
        return []
    (path, kind, _), results = table, []
    order_of = cache(memory.cache(timed_rank))
    score_of = cache(memory.cache(judge))
    with threadpool_limits(1):
        for name in judges:
            model = MODELS[name][kind]
            for ranker in rankers:
                scores, times = [], []
                for fold in range(N_FOLDS):
                    order, seconds = order_of(table, fold, ranker)
                    times.append(seconds)
                    # In the table's order, as a selector gives them.
                    scores += [
                        score_of(table, fold, model, tuple(sorted(order[:k].tolist())))
                        for k in PREFIXES[kind]
                    ]
                about = {"table": path.name.partition(".")[0], "cell": f"{kind}, {name}"}
                found = {"ranker": ranker, "score": np.mean(scores), "seconds": min(times)}
                results.append(about | found)
    return results


def report(results: pd.DataFrame, by_table: bool) -> None:
    scores = results.pivot_table("score", ["cell", "table"], "ranker", sort=False)
    means = scores.groupby("cell", sort=False).mean()
    places = scores.round(10).rank(axis=1, ascending=False)
    ranks = places.groupby(lambda cell: cell[0].partition(", ")[2], sort=False).mean()
    seconds = results.groupby(["ranker", "table"])["seconds"].min().groupby("ranker").median()
    sizes = scores.groupby("cell", sort=False).size()
    print_header(
        "ranker",
        *(f"{cell} ({size})" for cell, size in sizes.items()),
        *(f"mean rank, {judge}" for judge in ranks.index),
        "median seconds",
    )
    for ranker in ranks.mean().sort_values().index:
        print_row(
            ranker if ranker in PEERS else f"`{ranker}`",
            *(f"{mean:.3f}" for mean in means[ranker]),
            *(f"{place:.1f}" for place in ranks[ranker]),
            f"{seconds[ranker]:.2g}",
        )
    if by_table:
        print(f"\n{scores.to_string(float_format='{:.3f}'.format)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite_dir", type=Path, metavar="SUITE_DIR")
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    parser.add_argument("--variant", choices=VARIANTS, default="plain")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument(
        "--cache", help="a folder, from which a run resumes; clear it after a change"
    )
    parser.add_argument("--rankers", nargs="+", choices=[*PEERS, *OURS], default=[*PEERS, *OURS])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--by-table", action="store_true", help="also print each table's scores")
    given = parser.parse_args()
    paths = [(given.data_dir / f"{name}.arff", "classes") for name in FROM_THE_PAPER]
    paths += [(path, kind) for kind in ROWS for path in sorted((given.suite_dir / kind).iterdir())]
    tables = [
        (path.resolve(), kind, given.variant)
        for path, kind in paths
        if path.name.partition(".")[0] not in LEFT_OUT
    ]
    memory = Memory(given.cache, verbose=0)
    tasks = [delayed(measure)(table, given.models, given.rankers, memory) for table in tables]
    found = Parallel(given.jobs)(tasks)
    report(pd.DataFrame([result for results in found for result in results]), given.by_table)


if __name__ == "__main__":
    # Under its own name, so that workers can import it and the cache is the same for all.
    import quality

    quality.main()
