"""Several rankers, of which a selector will choose one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from skfrank._base import listing, option, warn
from skfrank._ranking.coercion import as_ranker
from skfrank._ranking.protocol import Ranker
from skfrank._table import Dataset

SAMPLE_ROWS = 2000  # all that ReliefF refers to, and that each tree of the forest sees
# Straight lines, then sets of columns, pairs, neighbourhoods and trees. A tie goes to the first.
AUTO = {
    "f_test": {},
    "forward": {},
    "jmi": {},
    "relieff": {"n_samples": SAMPLE_ROWS},
    "forest": {"max_samples": SAMPLE_ROWS},
}


def is_choice(ranker: Any) -> bool:
    return isinstance(ranker, Mapping) or (isinstance(ranker, str) and ranker == "auto")


class Candidates(Ranker):
    """It ranks nothing itself, but stands for its rankers until one is chosen.

    `is_auto` says that skfrank listed them, so that one may be passed over without a warning.
    """

    def __init__(
        self, given: Any, params: Any, n_jobs: int | None, seed: Any, is_auto: bool = False
    ) -> None:
        if params:
            raise ValueError(
                "ranker_params cannot serve several rankers. Give each its own options, as in "
                '{"relieff": partial(relieff, n_neighbors=5)}.'
            )
        if not given:
            raise ValueError('ranker is an empty dict. Give at least one ranker, or "auto".')
        self.is_auto = is_auto or isinstance(given, str)
        self.label = "auto" if self.is_auto else "the best candidate"
        if isinstance(given, str):
            given = {
                name: as_ranker(name, options, n_jobs=n_jobs, random_state=seed)
                for name, options in AUTO.items()
            }
        self.rankers = {
            str(name): item
            if isinstance(item, Ranker)
            else as_ranker(item, n_jobs=n_jobs, random_state=seed).unfitted()
            for name, item in given.items()
        }

    def members(self) -> list[Ranker]:
        return list(self.rankers.values())

    def able_to_take(self, data: Dataset) -> dict[str, Ranker]:
        able = {name: ranker for name, ranker in self.rankers.items() if ranker.can_take(data)}
        if (
            able
            and not self.is_auto
            and (others := [name for name in self.rankers if name not in able])
        ):
            warn(
                f"Passed over: {listing(others)}, which cannot take this sparse table, its target "
                f"or {option('sample_weight')}."
            )
        return able or self.rankers  # if none can, the first will say why
