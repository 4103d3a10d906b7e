"""`Report`, as users see it."""

import os
from collections.abc import Sequence
from dataclasses import fields
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from skfrank._base import VersionedPickle, atomic_write, listing
from skfrank._display import page
from skfrank._display.scales import Scale
from skfrank._studies.report import figures, wording
from skfrank._studies.report.column_wording import describe_columns
from skfrank._studies.report.group_wording import describe_groups
from skfrank._studies.report.migration import migrated
from skfrank._studies.report.summary import Summary
from skfrank._table.columns import as_objects


class Report(VersionedPickle):
    """What `feature_report` found. It shows as its page in a notebook, and prints in a few lines.

    Attributes
    ----------
    kept : list of str
        The columns to keep, best first.
    model : sklearn.pipeline.Pipeline
        The selector and the model, fitted on all rows. It predicts from the raw table.
    score, std_error : float
        On held-out rows, with the whole choice made again in each fold. As in scikit-learn, a loss
        is negative. The error allows for the rows that the folds share.
    interval : (float, float)
        A 95% interval for the score of `model` on new rows.
    all_columns_score : float
        The same model's, on the same folds, with every column but likely identifiers.
    chance_score : float
        The best score of a guess that is fitted on the training rows, and reads no column.
    columns : pandas.DataFrame
        By name, best first: `kept`, `rank`, `chosen` (the selector's `chosen_`), `qvalue`, `gaps`
        (share of missing values) and `note`. A kept column also has its `effect` in a few words,
        the score's `loss_without` it, from `loss_low` to `loss_high`, the adjusted p-value that it
        is `needed`, and the name of its `stand_in`, or "". With groups or prices there are also
        the column's `group`, the `group_price`, and the `loss_without_group` if that is kept.

    Examples
    --------
    >>> from skfrank import feature_report
    >>> from skfrank.datasets import load_voting
    >>> report = feature_report(*load_voting(), ranker="f_test")
    >>> report.columns[["kept", "rank", "chosen"]].head(1).to_dict("index")
    {'physician-fee-freeze': {'kept': True, 'rank': 1, 'chosen': 1.0}}
    """

    def __init__(self, model: Pipeline, summary: Summary) -> None:
        self.model = model
        self._fields = {field.name: getattr(summary, field.name) for field in fields(summary)}

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        return state | {"_fields": migrated(state["_fields"], version)}

    @property
    def _summary(self) -> Summary:
        return Summary(**self._fields)

    def __skfrank_summary__(self) -> Summary:
        """For `summary_of`. A plain name would be public."""
        return self._summary

    @property
    def kept(self) -> list[str]:
        columns = self.columns
        return list(columns.index[columns["kept"]])

    @property
    def score(self) -> float:
        return self._summary.score[0]

    @property
    def std_error(self) -> float:
        return self._summary.score[1]

    @property
    def interval(self) -> tuple[float, float]:
        return self._summary.interval

    @property
    def all_columns_score(self) -> float:
        return self._summary.all_columns[0]

    @property
    def chance_score(self) -> float:
        return self._summary.chance

    @property
    def columns(self) -> pd.DataFrame:
        found = self._summary
        cells = {"kept": found.kept, "rank": found.ranks, "chosen": found.chosen}
        cells |= {"qvalue": found.qvalues, "gaps": found.gaps, "note": found.notes}
        cells |= {"effect": found.effects, "loss_without": found.losses}
        cells |= {"stand_in": found.stand_ins, "needed": found.needed}
        cells |= {"loss_low": found.least_losses, "loss_high": found.most_losses}
        if found.groups is not None:
            cells |= _group_cells(found.groups, len(found.names))
        return pd.DataFrame(cells, pd.Index(found.names, name="feature")).sort_values("rank")

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the page, as one file that opens offline. It needs the `plot` extra."""
        write_page(self, path)

    def __repr__(self) -> str:
        return "\n".join(fill(line, 100, subsequent_indent="  ") for line in lines_of(self))

    def _repr_html_(self) -> str | None:
        try:
            return page.for_notebook(_render(self))
        except ImportError:  # the notebook then shows the text
            return None


def _group_cells(groups: dict[str, Any], n_columns: int) -> dict[str, Any]:
    names, (prices, losses) = np.full(n_columns, "", object), np.full((2, n_columns), np.nan)
    for place, columns in enumerate(groups["columns"]):
        names[columns] = as_objects([groups["names"][place]])
        prices[columns] = 0.0 if groups["prices"] is None else groups["prices"][place]
        losses[columns] = groups["changes"][place] if place < groups["n_kept"] else np.nan
    return {"group": names, "group_price": prices, "loss_without_group": losses}


def summary_of(report: Report) -> Summary:
    return report.__skfrank_summary__()


def lines_of(report: Report) -> list[str]:
    found = summary_of(report)
    checks = [
        f"{check.title}: {listing(check.names, 10)}. {check.advice}"
        if check.names
        else f"{check.title}: {check.advice}"
        for check in wording.checks(found)
    ]
    kept = [f"Kept, by {found.ranker}: {listing(report.kept, 30)}"]
    if groups := describe_groups(found):
        kept = [f"Kept: {listing([each['name'] for each in groups if each['is_kept']], 30)}"]
        if dropped := [each["name"] for each in groups if not each["is_kept"]]:
            kept.append(f"Dropped: {listing(dropped, 10)}")
    return [
        wording.headline(found),
        *kept,
        *(f"{question}: {text}" for question, text in wording.points(found).items()),
        *checks,
    ]


def write_page(
    report: Report, path: str | os.PathLike[str], source: str = "", reading: Sequence[str] = ()
) -> None:
    """`source` names the table, and `reading` is the code that gives its X and y."""
    html = _render(report, source, reading)
    with atomic_write(path) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="backslashreplace")


def _render(report: Report, source: str = "", reading: Sequence[str] = ()) -> str:
    found = summary_of(report)
    scale, n_kept = Scale.of(found.scoring), int(found.kept.sum())
    columns = describe_columns(found)
    scores = {found.model_name: (found.score, found.all_columns)}
    if found.second_model:
        scores[found.second_model] = found.second_kept, found.second_all
    prices = None
    if found.groups is not None:
        is_priced = found.groups["prices"] is not None
        prices = page.Prices(found.groups["tried"], found.groups["budget"], is_priced)
    return page.render(
        page.Curves(found.curves, found.ranker, n_kept, found.curve_all_columns, scale, prices),
        kept=columns[:n_kept],
        groups=describe_groups(found),
        dropped=columns[n_kept:],
        source=source,
        headline=wording.headline(found),
        is_doubtful=wording.beats_chance(found) is False,
        points=wording.points(found),
        checks=wording.checks(found),
        rule=found.rule,
        shorter=[] if prices else wording.shorter_lists(found),
        areas={name: figures.figure(curve["aurc"], found) for name, curve in found.curves.items()},
        test=found.test,
        scores={
            model: [figures.with_error(score, found) for score in both]
            for model, both in scores.items()
        },
        settings=found.settings,
        code="\n".join([*reading, *found.code]),
    )
