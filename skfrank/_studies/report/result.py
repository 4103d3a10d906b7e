"""`Report`, as users see it."""

import os
from collections.abc import Sequence
from dataclasses import fields
from textwrap import fill
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from skfrank._base import VersionedPickle, atomic_write, listing
from skfrank._display import page
from skfrank._display.plots import short
from skfrank._display.scales import Scale
from skfrank._studies.report import wording
from skfrank._studies.report.summary import Summary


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
        is negative.
    all_columns_score : float
        The same model's, on the same folds, with every column but likely identifiers.
    chance_score : float
        The best that guessing reaches without any column.
    columns : pandas.DataFrame
        By name, best first: `kept`, `rank`, `chosen` (share of the folds), `qvalue`, `gaps`
        (share of the rows) and `note`.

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


def summary_of(report: Report) -> Summary:
    return report.__skfrank_summary__()


def lines_of(report: Report) -> list[str]:
    found = summary_of(report)
    return [
        wording.answer(found),
        wording.meaning(found),
        f"Kept, by {found.ranker}: {listing(report.kept, 30)}",
        *(f"{check.title}: {listing(check.names, 10)}" for check in wording.checks(found)),
        wording.on_boosting(found),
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

    def shown(score: Any) -> str:
        return wording.with_error(score, found)

    scores = {"boosting": (shown(found.boosting_kept), shown(found.boosting_all))}
    return page.render(
        page.Curves(found.curves, found.ranker, n_kept, found.curve_all_columns, scale),
        report.columns.reset_index().assign(
            left_out=lambda rows: rows.feature.isin(found.identifiers)
        ),
        source=source,
        answer=wording.answer(found),
        is_doubtful=wording.beats_chance(found) is False,
        meaning=wording.meaning(found),
        kept=report.kept,
        checks=wording.checks(found),
        areas={name: short(scale.sign * curve["aurc"]) for name, curve in found.curves.items()},
        n_folds=len(found.fold_sizes),
        test=found.test,
        bounded_to=found.bounded_to,
        scores={found.model_name: (shown(found.score), shown(found.all_columns))} | scores,
        on_boosting=wording.on_boosting(found),
        settings=found.settings,
        code="\n".join([*reading, *found.code]),
    )
