"""Encoding a user's data for some rankers and models, each of which may declare things of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from skfrank._models.coercion import table_reader
from skfrank._models.column_params import ignored_columns
from skfrank._ranking.adapters import NamedRanker
from skfrank._ranking.hints import target_hint
from skfrank._ranking.protocol import Ranker
from skfrank._ranking.provenance import origin_of
from skfrank._scores.cautions import warn_of_suspects
from skfrank._scores.grouping import GroupOptions
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._table import Dataset, encode_dataset, per_row


def _members(rankers: Sequence[Ranker]) -> list[Ranker]:
    return [member for ranker in rankers for member in ranker.members()]


def declared_categorical(own: Any, rankers: Sequence[Ranker], models: Sequence[Any]) -> list[Any]:
    """Every value of `categorical_features` in play. Each speaks of the whole table."""
    readers = filter(None, map(table_reader, models))
    return [own, *(each.categorical_features for each in [*_members(rankers), *readers])]


def encode_for(
    rankers: Sequence[Ranker],
    models: Sequence[Any],
    X: Any,
    y: Any,
    *,
    categorical_features: Any,
    target_type: Any,
    groups: Any,
    sample_weight: Any,
    for_folds: bool,
    always_keep: Any = None,
    grouped: GroupOptions | None = None,
    scoring: Any = None,
    is_wary: bool = True,
) -> tuple[Dataset, RankRequest]:
    """The kinds of the columns and the type of the target are settled here, once.

    Unless `is_wary`, the request lets identifiers rank where their scores put them.
    """
    declared = [target_type, *(each.target_type for each in _members(rankers))]
    declared += [getattr(model, "target_type", "auto") for model in models]
    data = encode_dataset(
        X,
        y,
        *declared_categorical(categorical_features, rankers, models),
        target_type=next((each for each in declared if each != "auto"), "auto"),
        hint=target_hint(rankers, models, scoring, only_ranks=not for_folds),
        groups=groups,
        sample_weight=sample_weight,
        keep_rows=for_folds or any(ranker.names_rows for ranker in rankers),
    )
    if data.weights is not None and per_row.are_survey_weights(data.weights):
        data = replace(data, weights=per_row.with_mean_of_one(data.weights))
    names = data.table.names
    request = WHOLE_RANKING.in_groups(grouped and grouped.read(data)).adding(names, always_keep)
    # An order of the user's own says which columns count.
    if models and not any(origin_of(each).is_fixed for each in _members(rankers)):
        ignored = set.intersection(*(set(ignored_columns(each, names)) for each in models))
        request = request.adding(names, leave_out=sorted(ignored - set(request.always_keep)))
    if is_wary:
        request = request.wary_of(data.table)
    warn_of_input(rankers, data, request)
    return data, request


def warn_of_input(rankers: Sequence[Ranker], data: Dataset, request: RankRequest) -> None:
    """Of columns that would mislead these rankers."""
    origins = [origin_of(ranker) for ranker in rankers]
    if any(origin.learns_from_data for origin in origins):
        # Among candidates, one that is misled by a suspect column loses to one that is not.
        named = [(each.method, each.params) for each in origins if isinstance(each, NamedRanker)]
        warn_of_suspects(data, request, named)
