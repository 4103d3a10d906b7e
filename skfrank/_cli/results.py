"""Standard output: results as a table, CSV or JSON."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any
from unicodedata import combining, east_asian_width

import pandas as pd

from skfrank._cli.console import printable
from skfrank._io.write import write_csv
from skfrank._studies.comparison import Comparison

Orders = Mapping[str, Mapping[str, list[str]]]  # data set -> ranker -> names, best first
_WIDTH = 100


def _print_records(records: list[dict[str, Any]], form: str) -> None:
    if form == "json":
        print(json.dumps(_finite(records), indent=2, ensure_ascii=False))
    else:
        write_csv([list(records[0]), *(record.values() for record in records)], sys.stdout)


def _finite(item: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(item, dict):
        return {key: _finite(value) for key, value in item.items()}
    if isinstance(item, list):
        return [_finite(value) for value in item]
    return None if isinstance(item, float) and not math.isfinite(item) else item


def _width(text: str) -> int:
    return sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def print_ranking(pairs: Sequence[tuple[str, float]], ranker: str, form: str) -> None:
    if form != "table":
        records = [
            {"rank": rank, "feature": name, "score": score}
            for rank, (name, score) in enumerate(pairs, 1)
        ]
        _print_records(records, form)
        return
    # Every score gets the decimals that show four digits of the largest.
    largest = max((abs(score) for _, score in pairs if math.isfinite(score)), default=0) or 1
    decimals = min(12, max(0, 3 - math.floor(math.log10(largest))))
    rows = [("rank", "feature", ranker)]
    rows += [
        (str(n), printable(name), f"{x:z.{decimals}f}") for n, (name, x) in enumerate(pairs, 1)
    ]
    ranks, names, scores = (max(map(_width, column)) for column in zip(*rows, strict=True))
    for rank, name, score in rows:
        print(f"{rank:>{ranks}}  {name}{' ' * (names - _width(name))}  {score:>{scores}}")


def _leading(names: list[str], room: int) -> str:
    """As many names as fit in a line."""
    shown: list[str] = []
    for name in map(printable, names):
        last = len(shown) + 1 == len(names)
        if shown and _width(", ".join([*shown, name])) > room - (0 if last else 16):
            return f"{', '.join(shown)} and {len(names) - len(shown):,} more"
        shown.append(name)
    return ", ".join(shown)


def print_comparison(
    study: Comparison, orders: Orders, scoring: str, folds: str, baselines: bool, form: str
) -> None:
    if form != "table":
        _print_records(_records(study, orders, scoring, baselines, form == "json"), form)
        return
    curves = study.curves.values()
    reranked = any(curve.reranked for curve in curves)
    label = max(map(len, study.rankers))
    for dataset, by_ranker in orders.items():
        print(f"Features of {printable(dataset)}, best first" + " (ranked on all rows)" * reranked)
        for ranker, names in by_ranker.items():
            print(f"  {ranker:<{label}}  {_leading(names, _WIDTH - label - 4)}")
        print()
    terms = [scoring, folds, *["reranked in each fold"] * reranked]
    terms += ["optimistic"] * any(curve.optimistic for curve in curves)
    print(f"Area under the ranking curve, AURC ({', '.join(terms)})")
    print("\n".join(line.rstrip() for line in repr(study.table()).splitlines()))
    if baselines:
        floors = study.baselines()
        pairs = product(study.datasets, study.estimators)
        table = pd.DataFrame({pair: floors.loc[pair] for pair in pairs}).T.rename_axis(columns=None)
        print("\nBaselines: the AURC of random rankings, and the score with all features")
        print(table.to_string(float_format="{:.4f}".format))


def _records(
    study: Comparison, orders: Orders, scoring: str, baselines: bool, nested: bool
) -> list[dict[str, Any]]:
    floors = study.baselines() if baselines else None
    records = []
    for (dataset, classifier, ranker), curve in study.curves.items():
        record: dict[str, Any] = {"dataset": dataset, "classifier": classifier, "ranker": ranker}
        record |= {"aurc": curve.aurc(), "scoring": scoring, "optimistic": bool(curve.optimistic)}
        if floors is not None:
            record |= floors.loc[dataset, classifier].to_dict()
        if nested:
            record |= {"features": orders[dataset][ranker], "k": curve.k.tolist()}
            record |= {"scores": curve.scores.tolist(), "std_errors": curve.std_errors.tolist()}
        records.append(record)
    return records
