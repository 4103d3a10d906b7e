"""What a call's models, metric and rankers say of the type of its target."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sklearn.metrics import get_scorer

from skfrank._models.coercion import hint_of
from skfrank._ranking.protocol import Ranker
from skfrank._runtime.sklearn_internals import scorer_parts
from skfrank._table.target_type import Hint


def target_hint(
    rankers: Sequence[Ranker], models: Sequence[Any], scoring: Any, only_ranks: bool = False
) -> Hint:
    """The models have the first word, and the rankers the last, if they agree."""
    members = [member for ranker in rankers for member in ranker.members()]
    said = [*map(hint_of, models), _hint_of_metric(scoring)]
    ranked = {member.hint for member in members}
    if len(ranked) == 1:
        # A regressor may rank the columns for a classifier, so beside a model it settles nothing.
        said += [hint for hint in ranked if hint != "numeric" or only_ranks]
    if only_ranks and all(member.takes_any_target for member in members):
        said.append("scores classes")  # no result depends on it, so there is nothing to ask
    return next(filter(None, said), None)


def _hint_of_metric(scoring: Any) -> Hint:
    with suppress(ValueError, TypeError):  # `Metric` will say what is wrong with it
        parts = scorer_parts(get_scorer(scoring))
        home = getattr(parts and parts.function, "__module__", "")
        if home.startswith("sklearn.metrics"):
            return "numeric" if home.endswith("regression") else "classes"
    return None
