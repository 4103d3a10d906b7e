"""What `skfrank compare` prints."""

from argparse import Namespace
from collections.abc import Mapping
from itertools import product
from typing import Any

import pandas as pd

from skfrank._cli.console import printable
from skfrank._cli.results import print_records, shown_width
from skfrank._studies.comparison import Comparison, describe_folds, scale_of, shown_baselines
from skfrank._studies.significance import FEWEST_DATASETS
from skfrank._studies.tables import as_text

Orders = Mapping[str, Mapping[str, list[str]]]  # data set -> ranker -> names, best first
_WIDTH = 100


def _leading(names: list[str], room: int) -> str:
    """As many names as fit in a line."""
    shown: list[str] = []
    for name in map(printable, names):
        last = len(shown) + 1 == len(names)
        if shown and shown_width(", ".join([*shown, name])) > room - (0 if last else 16):
            return f"{', '.join(shown)} and {len(names) - len(shown):,} more"
        shown.append(name)
    return ", ".join(shown)


def print_comparison(study: Comparison, orders: Orders, arguments: Namespace) -> None:
    baselines, form, max_k = arguments.baselines, arguments.format, arguments.max_k
    if form == "latex":
        print(study.to_latex(max_k=max_k), end="")
        return
    if form != "table":
        print_records(_records(study, orders, baselines, form == "json"), form)
        return
    curves = study.curves.values()
    reranked = any(curve.reranked for curve in curves)
    label = max(map(len, study.rankers))
    for dataset, by_ranker in orders.items():
        heading = f"Features of {printable(dataset)}, best first"
        print(f"{heading} (ranked on all rows)" if reranked else heading)
        for ranker, names in by_ranker.items():
            print(f"  {ranker:<{label}}  {_leading(names, _WIDTH - label - 4)}")
        print()
    scale = scale_of(study)
    terms = [scale.label]
    if reranked:
        terms.append("reranked in each fold")
    if arguments.weights is not None:
        terms.append("weighted")
    if max_k is not None:
        terms.append(f"k up to {max_k:,}")
    if any(curve.optimistic for curve in curves):
        terms.append("optimistic")
    print(f"Area under the ranking curve, AURC ({', '.join(terms)})")
    print("\n".join(line.rstrip() for line in as_text(study.table(), scale.sign).splitlines()))
    print("\n".join(map(printable, describe_folds(study))))
    if len(study.datasets) >= FEWEST_DATASETS and len(study.rankers) > 1:
        tests = (
            f"{name} p = {test.p_value:.2g}" for name, test in study.friedman(max_k=max_k).items()
        )
        over = f"Friedman's test over {len(study.datasets)} data sets"
        print(f"Do the rankers differ? {over}: {', '.join(tests)}")
    if baselines:
        floors = shown_baselines(study)
        pairs = product(study.datasets, study.estimators)
        table = pd.DataFrame({pair: floors.loc[pair] for pair in pairs}).T.rename_axis(columns=None)
        print("\nBaselines: the AURC of random rankings, and the score with all features")
        print(table.to_string(float_format="{:.4f}".format))


def _records(
    study: Comparison, orders: Orders, baselines: bool, nested: bool
) -> list[dict[str, Any]]:
    floors = study.baselines() if baselines else None
    records = []
    for (dataset, classifier, ranker), curve in study.curves.items():
        record: dict[str, Any] = {"dataset": dataset, "classifier": classifier, "ranker": ranker}
        record["aurc"] = curve.aurc()
        record["scoring"] = curve.scoring
        record["optimistic"] = bool(curve.optimistic)
        if floors is not None:
            record |= floors.loc[dataset, classifier].to_dict()
        if nested:
            record |= {"features": orders[dataset][ranker], "k": curve.k.tolist()}
            record |= {"scores": curve.scores.tolist(), "std_errors": curve.std_errors.tolist()}
            record["folds"] = curve.folds
        records.append(record)
    return records
