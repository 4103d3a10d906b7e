"""A study as JSON. docs/studies.md describes the format; a change to it needs a migration."""

import json
import math
import os
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from skfrank._base import __version__, atomic_write
from skfrank._curves import RankingCurve
from skfrank._ranking import Ranking, RankingRecord, record_of

FORMAT = "skfrank.comparison"
FORMAT_VERSION = 5  # formats 3 and 4 changed only pickles

Curves = dict[tuple[str, str, str], RankingCurve]


def _spelled(numbers: np.ndarray) -> list[Any]:
    """Strict JSON has no NaN or infinity, so those are written as text."""
    return [number if math.isfinite(number) else str(number) for number in numbers.tolist()]


def _ranking_to_dict(ranking: Ranking) -> dict[str, Any]:
    record = record_of(ranking)
    return {
        "method": record.ranker,
        "columns": record.columns.tolist(),
        "scores": _spelled(record.scores),
        "order": record.order.tolist(),
        "named": bool(record.named),
        "order_only": bool(record.order_only),
        "fingerprint": record.fingerprint,
        "pvalues": None if record.pvalues is None else _spelled(record.pvalues),
        "gains": None if record.gains is None else _spelled(record.gains),
        "n_always_kept": int(record.n_always_kept),
    }


def write(curves: Curves, path: str | os.PathLike[str]) -> None:
    rankings: dict[str, dict[str, Any]] = {}
    entries = []
    for (dataset, estimator, ranker), curve in curves.items():
        if curve.ranking is not None:
            rankings.setdefault(dataset, {})[ranker] = _ranking_to_dict(curve.ranking)
        entries.append(
            {
                "dataset": dataset,
                "estimator": estimator,
                "ranker": ranker,
                "scoring": curve.scoring,
                "reranked": bool(curve.reranked),
                "optimistic": bool(curve.optimistic),
                "folds": curve.folds,
                "k": curve.k.tolist(),
                "scores": curve.scores.tolist(),
                "std_errors": _spelled(curve.std_errors),
                "random_scores": curve.random_scores.tolist(),
                "all_columns_score": curve.all_columns_score,
            }
        )
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
    text = json.dumps(header | {"curves": entries, "rankings": rankings}, allow_nan=False) + "\n"
    with atomic_write(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _field(entry: Any, name: str, kind: Any) -> Any:
    if not isinstance(entry, dict) or name not in entry:
        raise ValueError(f"{name!r} is missing")
    if not isinstance(entry[name], kind):
        raise ValueError(f"{name!r} is of the wrong kind")
    return entry[name]


def _numbers(entry: Any, name: str, length: int | None = None, whole: bool = False) -> np.ndarray:
    listed = _field(entry, name, list)
    allowed = (int,) if whole else (int, float)
    for item in listed:
        if type(item) not in allowed and (whole or item not in ("nan", "inf", "-inf")):
            raise ValueError(f"{name!r} holds {item!r:.30}")
    if not listed or length not in (None, len(listed)):
        raise ValueError(f"{name!r} has the wrong length")
    return np.array(listed, np.int64 if whole else np.float64)


def _check_fingerprint(fingerprint: dict[str, Any]) -> None:
    kinds = {"scales": list, "total": int, "n_rows": int, "sample": list, "classes": list}
    if "sketch" in fingerprint:  # of format 1, which cannot be converted without the rows
        kinds = {"sum": int, "sketch": list}
    for name, kind in kinds.items():
        _field(fingerprint, name, kind)


def _migrate(document: dict[str, Any], version: int) -> None:
    """Bring a document of an earlier format up to date."""
    if version < 2:
        rankings = _field(document, "rankings", dict)
        for dataset in rankings:
            for ranker in _field(rankings, dataset, dict):
                ranking = _field(rankings[dataset], ranker, dict)
                ranking.update(pvalues=None, gains=None, n_always_kept=0)
    if version < 5:
        for entry in _field(document, "curves", list):
            _field(entry, "k", list)
            entry["folds"] = ""


def _ranking_from_dict(entry: Any, longest: int) -> Ranking:
    columns, order = _field(entry, "columns", list), _numbers(entry, "order", whole=True)
    if not longest <= len(order) == len(set(order.tolist()) & set(range(len(columns)))):
        raise ValueError("'order' does not fit the columns")
    if (fingerprint := _field(entry, "fingerprint", dict | None)) is not None:
        _check_fingerprint(fingerprint)

    def optional(name: str) -> np.ndarray | None:
        is_there = _field(entry, name, list | None) is not None
        return _numbers(entry, name, len(columns)) if is_there else None

    record = RankingRecord(
        _numbers(entry, "scores", len(columns)),
        np.array([str(name) for name in columns], dtype=object),
        ranker=_field(entry, "method", str),
        named=_field(entry, "named", bool),
        order=order,
        order_only=_field(entry, "order_only", bool),
        fingerprint=fingerprint,
        pvalues=optional("pvalues"),
        gains=optional("gains"),
        n_always_kept=_field(entry, "n_always_kept", int),
    )
    return Ranking(record)


def _curves_from_dict(document: dict[str, Any]) -> Curves:
    curves, rankings = {}, _field(document, "rankings", dict)
    for entry in _field(document, "curves", list):
        dataset, estimator, ranker = (
            _field(entry, n, str) for n in ("dataset", "estimator", "ranker")
        )
        k, reranked = _numbers(entry, "k", whole=True), _field(entry, "reranked", bool)
        scores = _numbers(entry, "scores", len(k))
        if k[0] < 1 or (np.diff(k) <= 0).any() or not np.isfinite(scores).all():
            raise ValueError("'k' does not rise, or a score is not finite")
        stored = None if reranked else _field(_field(rankings, dataset, dict), ranker, dict)
        draws = [{"random_scores": row} for row in _field(entry, "random_scores", list)]
        curves[dataset, estimator, ranker] = RankingCurve(
            k,
            scores,
            _numbers(entry, "std_errors", len(k)),
            ranking=None if reranked else _ranking_from_dict(stored, k[-1]),
            reranked=reranked,
            optimistic=_field(entry, "optimistic", bool),
            random_scores=[_numbers(draw, "random_scores", len(k)) for draw in draws],
            all_columns_score=_field(entry, "all_columns_score", float | int | None),
            scoring=_field(entry, "scoring", str),
            ranker=ranker,
            estimator=estimator,
            folds=_field(entry, "folds", str),
        )
    if not curves or set(curves) != set(product(*map(set, zip(*curves, strict=True)))):
        raise ValueError("some curves are missing")
    return curves


def read(path: str | os.PathLike[str]) -> Curves:
    name = os.fspath(path)
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
        if _field(document, "format", str) != FORMAT:
            raise ValueError(f"its format is {document['format']!r:.40}")
        version = _field(document, "format_version", int)
        if version < 1:
            raise ValueError(f"there is no format version {version}")
        if version <= FORMAT_VERSION:
            _migrate(document, version)
            return _curves_from_dict(document)
    except (ValueError, OverflowError, RecursionError) as error:
        raise ValueError(
            f"{name!r} is damaged, or is not a comparison that skfrank wrote: {error}. "
            "Restore the file, or run the study again."
        ) from error
    raise ValueError(
        f"{name!r} comes from a newer skfrank: it has format version {version}, and this skfrank "
        f"({__version__}) reads up to {FORMAT_VERSION}. Upgrade skfrank to open it."
    )
