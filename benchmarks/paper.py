"""Recompute Ruiz et al. (2005), Tables 1 and 3 and the wins, beside the printed figures.

python benchmarks/paper.py DATA_DIR [--rerank] [--jobs N] [--memory FOLDER] [--output OUT.json]

DATA_DIR holds the paper's data sets as ARFF files; docs/paper.md says where to get them.
--rerank repeats the study with each row held out of the ranking too, and compares the two.
"""

import argparse
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from harness import peak_megabytes
from paper_figures import TABLE_1, TABLE_3

from skfrank import Comparison, compare_rankings, rank_features
from skfrank.datasets import load_credit, load_glass2, read_table


def print_table_1() -> None:
    X, y = load_glass2()
    orders = {name: entry["order"] for name, entry in TABLE_1.items()}
    study = compare_rankings((X, y), orders, rerank=False)
    rows, gaps = {}, []
    for ranker, printed in TABLE_1.items():
        rows[ranker, "order", "skfrank"] = [str(c + 1) for c in rank_features(X, y, ranker).order]
        rows[ranker, "order", "paper"] = [str(c + 1) for c in printed["order"]]
        for estimator in study.estimators:
            ours = 100 * study.curves["data", estimator, ranker].scores
            rows[ranker, estimator, "skfrank"] = [f"{score:.1f}" for score in ours]
            rows[ranker, estimator, "paper"] = [f"{score:.1f}" for score in printed[estimator]]
            gaps.extend(np.abs(ours - printed[estimator]))
    print("Table 1: Glass2, accuracy (%) on the first k columns of the paper's orders\n")
    print(pd.DataFrame(rows, index=range(1, 10)).T.to_string())
    print(
        f"\n{np.sum(np.array(gaps) <= 0.11)} of {len(gaps)} cells are within 0.11 of the print.\n"
    )


def print_table_3(study: Comparison) -> None:
    ours = 100 * study.table()
    printed = pd.DataFrame([TABLE_3[name] for name in ours.index], ours.index, ours.columns)
    gaps = (ours - printed).abs()
    ours.loc["average"], printed.loc["average"] = ours.mean(), printed.mean()
    print("Table 3: AURC x 100 with skfrank's own rankings, and in brackets the paper's\n")
    both = ours.map("{:.2f}".format) + printed.map(" ({:.2f})".format)
    for estimator in study.estimators:
        print(both[estimator].rename_axis(index=None, columns=estimator).to_string(), end="\n\n")
    cells = gaps.to_numpy()
    print(
        f"The mean difference is {cells.mean():.3f} and the largest {cells.max():.2f}; "
        f"{np.sum(cells <= 0.105)} of {cells.size} cells are within 0.1.\n"
    )
    print("Wins: on how many data sets each ranker comes first, ties shared\n")
    wins = study.wins()
    best = printed.drop("average").T.groupby(level=0).transform(lambda areas: areas == areas.max())
    wins["100%, from the print"] = (best / best.groupby(level=0).transform("sum")).sum(axis=1)
    print(wins.to_string(float_format="{:.2f}".format), end="\n\n")
    print_friedman(study)


def print_friedman(study: Comparison) -> None:
    if len(study.datasets) >= 5:
        for estimator, result in study.friedman().items():
            print(f"{estimator}: Friedman p = {result.p_value:.3f}")


def print_losses(optimistic: Comparison, reranked: Comparison) -> None:
    honest = 100 * reranked.table()
    changes = honest - 100 * optimistic.table()
    cells = changes.unstack()
    estimator, ranker, dataset = cells.idxmin()
    honest.loc["average"], changes.loc["average"] = honest.mean(), changes.mean()
    print("Table 3, reranked: AURC x 100, and in brackets the change from ranking once\n")
    both = honest.map("{:.2f}".format) + changes.map(" ({:+.2f})".format)
    for name in reranked.estimators:
        print(both[name].rename_axis(index=None, columns=name).to_string(), end="\n\n")
    print(f"The largest loss is {-cells.min():.2f}: {ranker} with {estimator} on {dataset}.\n")
    others = changes.drop([dataset, "average"])
    print(f"The mean change without {dataset}; the largest loss is {-others.min(axis=None):.2f}\n")
    print(others.mean().unstack().to_string(float_format="{:+.2f}".format), end="\n\n")
    print("Wins, reranked\n")
    print(reranked.wins().to_string(float_format="{:.2f}".format), end="\n\n")
    print_friedman(reranked)


def timed_study(
    data: dict[str, Any], options: argparse.Namespace, rerank: Any
) -> tuple[Comparison, float]:
    compare_rankings(load_credit(), rerank=rerank, prefixes=[1, 2])  # loads the kernels
    started = perf_counter()
    study = compare_rankings(
        data,
        rerank=rerank,
        n_jobs=options.jobs,
        memory=options.memory,
        progress=sys.stderr.isatty(),
    )
    return study, perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    parser.add_argument("--rerank", action="store_true", help="add the honest study")
    parser.add_argument("--jobs", type=int, metavar="N")
    parser.add_argument("--memory", metavar="FOLDER", help="resume from this cache")
    parser.add_argument("--output", metavar="OUT.json", help="save the last study")
    options = parser.parse_args()
    data = {}
    for name in TABLE_3:
        path = options.data_dir / f"{name}.arff"
        if path.exists() or name == "glass2":
            data[name] = read_table(path) if path.exists() else load_glass2()
        else:
            print(f"Leaving out {name}: there is no {path}.", file=sys.stderr)
    print_table_1()
    study, seconds = timed_study(data, options, rerank=False)
    print_table_3(study)
    print(f"\n{len(study.curves)} curves took {seconds:.1f} s.\n")
    if options.rerank:
        optimistic = study
        study, longer = timed_study(data, options, rerank="auto")
        print_losses(optimistic, study)
        print(f"\nReranked, they took {longer:.1f} s, or {longer / seconds:.1f} times as long.\n")
    print(f"This process peaked at {peak_megabytes():.0f} MB.")
    if options.output:
        study.to_json(options.output)


if __name__ == "__main__":
    main()
