"""Encoding a user's data for some rankers and models, each of which may declare things of it."""

from collections.abc import Sequence
from typing import Any

from skfrank._models.coercion import predicts_numbers, table_reader
from skfrank._ranking.adapters import NamedRanker
from skfrank._ranking.protocol import Ranker
from skfrank._ranking.provenance import origin_of
from skfrank._scores.cautions import warn_of_suspects, warn_of_weights
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._table import Dataset, encode_dataset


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
) -> tuple[Dataset, RankRequest]:
    """The kinds of the columns and the type of the target are settled here, once."""
    declared = [target_type, *(each.target_type for each in _members(rankers))]
    declared += [getattr(model, "target_type", "auto") for model in models]
    if for_folds:  # a regressor may rank the columns for a classifier, so only the models say
        regressor = any(map(predicts_numbers, models))
    else:
        regressor = any(ranker.predicts_numbers for ranker in rankers)
    data = encode_dataset(
        X,
        y,
        *declared_categorical(categorical_features, rankers, models),
        target_type=next((each for each in declared if each != "auto"), "auto"),
        regressor=regressor,
        groups=groups,
        sample_weight=sample_weight,
        keep_rows=for_folds or any(ranker.names_rows for ranker in rankers),
    )
    request = WHOLE_RANKING.adding(data.table.names, always_keep)
    warn_of_input(rankers, data, request)
    return data, request


def warn_of_input(rankers: Sequence[Ranker], data: Dataset, request: RankRequest) -> None:
    """Of columns and weights that would mislead these rankers."""
    origins = [origin_of(ranker) for ranker in rankers]
    if any(origin.learns_from_data for origin in origins):
        # Among candidates, one that is misled by a suspect column loses to one that is not.
        named = [(each.method, each.params) for each in origins if isinstance(each, NamedRanker)]
        warn_of_suspects(data, request, named)
    for origin in origins:
        if isinstance(origin, NamedRanker) and not origin.is_permuted:
            warn_of_weights(data, origin.method)
