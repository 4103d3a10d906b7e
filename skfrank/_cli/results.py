"""Standard output: results as a table, CSV or JSON."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any
from unicodedata import combining, east_asian_width

import pandas as pd

from skfrank._cli.console import printable
from skfrank._io.write import write_csv
from skfrank._ranking import Ranking
from skfrank._studies.comparison import Comparison, scale_of, shown_baselines
from skfrank._studies.tables import as_text

Orders = Mapping[str, Mapping[str, list[str]]]  # data set -> ranker -> names, best first
_WIDTH = 100


def print_json(item: Any) -> None:
    print(json.dumps(_finite(item), indent=2, ensure_ascii=False))


def print_records(records: list[dict[str, Any]], form: str) -> None:
    if form == "json":
        print_json(records)
    else:
        write_csv(
            [list(records[0]), *(_blanked(record.values()) for record in records)], sys.stdout
        )


def _blanked(cells: Iterable[Any]) -> list[Any]:
    return ["" if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]


def _finite(item: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(item, dict):
        return {key: _finite(value) for key, value in item.items()}
    if isinstance(item, list):
        return [_finite(value) for value in item]
    return None if isinstance(item, float) and not math.isfinite(item) else item


def _width(text: str) -> int:
    return sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def print_ranking(ranking: Ranking, count: int, ranker: str, form: str) -> None:
    """The first `count` columns."""
    frame = ranking.to_frame().drop(columns="position").head(count)
    if form != "table":
        print_records(frame.reset_index().to_dict("records"), form)
        return
    # A greedy ranker's scores only count down.
    title, scores = (
        (f"{ranker} gain", frame["gain"]) if "gain" in frame else (ranker, frame["score"])
    )
    # Every score gets the decimals that show four digits of the largest.
    largest = max((abs(score) for score in scores if math.isfinite(score)), default=0) or 1
    decimals = min(12, max(0, 3 - math.floor(math.log10(largest))))
    columns = {
        "rank": map(str, frame.index),
        "feature": map(printable, frame["feature"]),
        title: ("" if math.isnan(score) else f"{score:z.{decimals}f}" for score in scores),
        **{
            name: map("{:.2g}".format, frame[name])
            for name in ("pvalue", "qvalue")
            if name in frame
        },
    }
    cells = [[name, *texts] for name, texts in columns.items()]
    widths = [max(map(_width, texts)) for texts in cells]
    for rank, name, *numbers in zip(*cells, strict=True):
        padded = [rank.rjust(widths[0]), name + " " * (widths[1] - _width(name))]
        print("  ".join([*padded, *map(str.rjust, numbers, widths[2:])]).rstrip())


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
    study: Comparison, orders: Orders, folds: list[str], arguments: Namespace
) -> None:
    baselines, form, max_k = arguments.baselines, arguments.format, arguments.max_k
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
    terms = [scale.label, folds[0]]
    if reranked:
        terms.append("reranked in each fold")
    terms += folds[1:]
    if max_k is not None:
        terms.append(f"k up to {max_k:,}")
    if any(curve.optimistic for curve in curves):
        terms.append("optimistic")
    print(f"Area under the ranking curve, AURC ({', '.join(terms)})")
    print("\n".join(line.rstrip() for line in as_text(study.table(), scale.sign).splitlines()))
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
        record |= {
            "aurc": curve.aurc(),
            "scoring": curve.scoring,
            "optimistic": bool(curve.optimistic),
        }
        if floors is not None:
            record |= floors.loc[dataset, classifier].to_dict()
        if nested:
            record |= {"features": orders[dataset][ranker], "k": curve.k.tolist()}
            record |= {"scores": curve.scores.tolist(), "std_errors": curve.std_errors.tolist()}
        records.append(record)
    return records
