"""Standard output: results as a table, CSV or JSON."""

import json
import math
import sys
from typing import Any
from unicodedata import combining, east_asian_width

from skfrank._cli.console import printable
from skfrank._io.write import write_csv
from skfrank._ranking import Ranking


def print_json(item: Any) -> None:
    # JSON escapes some control characters only along with all that is not ASCII.
    print(json.dumps(_finite(item), indent=2, ensure_ascii=sys.stdout.isatty()))


def print_records(records: list[dict[str, Any]], form: str) -> None:
    if form == "json":
        print_json(records)
    else:
        rows = [list(records[0]), *(record.values() for record in records)]
        write_csv((map(_as_cell, row) for row in rows), sys.stdout)


def _as_cell(value: Any) -> Any:
    if isinstance(value, str) and sys.stdout.isatty():
        return printable(value)
    return "" if isinstance(value, float) and math.isnan(value) else value


def _finite(item: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(item, dict):
        return {key: _finite(value) for key, value in item.items()}
    if isinstance(item, list):
        return [_finite(value) for value in item]
    return None if isinstance(item, float) and not math.isfinite(item) else item


def shown_width(text: str) -> int:
    return sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def print_ranking(ranking: Ranking, count: int, ranker: str, form: str) -> None:
    """The first `count` columns."""
    frame = ranking.to_frame().drop(columns="position").head(count)
    if form == "csv" and not count:
        write_csv([list(frame.reset_index())], sys.stdout)
        return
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
            name: ["" if math.isnan(value) else f"{value:.2g}" for value in frame[name]]
            for name in ("pvalue", "qvalue")
            if name in frame
        },
    }
    cells = [[name, *texts] for name, texts in columns.items()]
    widths = [max(map(shown_width, texts)) for texts in cells]
    for rank, name, *numbers in zip(*cells, strict=True):
        padded = [rank.rjust(widths[0]), name + " " * (widths[1] - shown_width(name))]
        print("  ".join([*padded, *map(str.rjust, numbers, widths[2:])]).rstrip())
