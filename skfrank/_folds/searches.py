"""A search's `groups` go to its splitter alone, unless metadata routing is on.

Folds that a selector or a scorer deals inside it would then mix the groups, and score noise near 1.
"""

from collections.abc import Mapping
from typing import Any

from sklearn import get_config

from skfrank._base import is_ours
from skfrank._folds.dealing import is_count
from skfrank._runtime.sklearn_internals import searches_under_way

_ROUTING = "sklearn.set_config(enable_metadata_routing=True)"


def check_groups_arrive(selector: str | None) -> None:
    """`selector` names the caller, if it splits or shuffles the rows that it is fitted on."""
    if get_config()["enable_metadata_routing"]:
        return
    for search in searches_under_way():
        if search.split_params.get("groups") is None:
            continue
        scorers = (
            search.scoring.values() if isinstance(search.scoring, Mapping) else [search.scoring]
        )
        if any(map(_deals_folds, scorers)) and "groups" not in search.score_params:
            raise ValueError(
                "The search has groups, but does not hand them to AURCScorer, whose own folds "
                f"would mix them. Call {_ROUTING} first."
            )
        if selector and not any(key.endswith("groups") for key in search.fit_params):
            raise ValueError(
                f"The search has groups, but does not hand them to {selector}, which would mix "
                f"them. Call {_ROUTING} first, or also pass them to that step's fit, as in "
                "selector__groups=groups."
            )


def _deals_folds(scorer: Any) -> bool:
    return is_ours(scorer) and is_count(scorer.cv)
