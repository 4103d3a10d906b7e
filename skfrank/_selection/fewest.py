"""Keeping the fewest columns that hold the score. `_engine/choose.py` has the method."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from skfrank._base import check_count
from skfrank._base.types import CV, ColumnGroups, ModelLike, Prices, RankerChoice, Scoring
from skfrank._engine import Allowance, Choice, Method, Problem
from skfrank._folds import N_FOLDS, is_count
from skfrank._ranking import Ranker
from skfrank._ranking.candidates import as_candidates
from skfrank._scores.cautions import warn_of_oddities
from skfrank._selection.base import Cut, documented_selector
from skfrank._selection.choosing import ChoosingSelector
from skfrank._table.odd_values import stray_labels


@documented_selector
@dataclass(eq=False, repr=False)
class SelectFewest(ChoosingSelector):
    """Keep the fewest columns that hold a model's score. The list hardly depends on the seed.

    With no option, the list holds the score of all columns for trees and for linear models. It
    traces each candidate ranker's curve on repeated folds, ranking inside each one, and stays with
    `forward` unless another is clearly better. It keeps the smallest k within the allowed drop, and
    prunes what the other columns make needless. Likely identifiers are left out with a warning,
    unless they are in `always_keep`.

    Parameters
    ----------
    estimator : classifier, regressor or name, default="blend"
        The model that the columns are for. "blend" is boosted trees and ridge together. A model
        without a shortcut is tried on one repeat of the folds, in at most about 300 fits.
    ranker : optional
        By default "auto", which chooses among `forward`, `f_test` and `tree_gain`. Otherwise as in
        `SelectByCurve`. Of several, it stays with "forward", or without that name with the first.
    {fewest}
    cv : int, splitter or (train, test) pairs, optional
        A number of folds, by default 5. They are shuffled, and repeated to make 15; 20 on few
        rows, and fewer on many. A splitter is used as it is given.
    leave_out : list of names or positions, optional
        Columns that are neither ranked nor kept.
    {ranker_params}
    {random_state}
    {common}
    chosen_ : ndarray of shape (n_features_in_,)
        Each column's share of the folds that kept it, by their own rankings.
    kept_groups_ : list
        The names of the kept groups, and of the kept columns that stand alone, best first.
    price_ : float
        What they cost together.
    curve_ : RankingCurve
        The winning ranker's, before smoothing. Pruned columns stand after the kept ones in it. It
        takes no heed of prices.
    ranker_ : str
        The name of the ranker that was used.
    curves_ : dict
        Each ranker's `RankingCurve`, by name. One that fell behind early has fewer folds or points.

    See Also
    --------
    feature_report : The same choice, with an honest score and a reason for each column.
    SelectByCurve : One set of folds, and the one-standard-error rule.

    Examples
    --------
    >>> from skfrank import SelectFewest
    >>> from skfrank.datasets import load_voting
    >>> list(SelectFewest().fit(*load_voting()).get_feature_names_out())
    ['physician-fee-freeze', 'synfuels-corporation-cutback']
    """

    estimator: ModelLike = "blend"
    ranker: RankerChoice | None = None
    _: KW_ONLY
    tolerance: float = 0.02
    max_drop: float | None = None
    min_features: int = 1
    max_features: int | None = None
    column_groups: ColumnGroups | None = None
    prices: Prices | None = None
    budget: float | None = None
    scoring: Scoring = None
    cv: CV = None

    _takes_groups = True

    def _ranker(self) -> Ranker:
        given = "auto" if self.ranker is None else self.ranker
        return as_candidates(given, self.ranker_params, self.n_jobs, self.random_state)

    def _method(self, ranker: Ranker, **own: Any) -> Method:
        least = check_count("min_features", self.min_features)
        if self.max_features is not None and check_count("max_features", self.max_features) < least:
            raise ValueError(
                f"min_features={least} is more than max_features={self.max_features}. Lower the "
                "one, or raise the other."
            )
        rule = Allowance(self.tolerance, self.max_drop)
        return super()._method(ranker, rule=rule, min_features=least)

    def _as_cut(self, choice: Choice) -> Cut:
        cut = super()._as_cut(choice)
        own = {
            "chosen_": choice.chosen,
            "kept_groups_": list(choice.groups),
            "price_": choice.price,
        }
        return cut._replace(attributes={**cut.attributes, **own})

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        if "_support" not in state:
            return state
        order, names = state["_ranking"]["order"], state["_ranking"]["columns"]
        return state | {"kept_groups_": list(names[order[state["_support"][order]]]), "price_": 0.0}

    def _warn_of_input(self, ranker: Ranker, problem: Problem) -> None:
        """Also of a class that is too small for the folds."""
        super()._warn_of_input(ranker, problem)
        if not is_count(self.cv):
            return
        data = problem.data
        misspelt = stray_labels(data)  # any fit has warned of those
        small = stray_labels(data, self.cv or N_FOLDS)  # type: ignore[arg-type]
        warn_of_oddities(data, [each for each in small if each not in misspelt])

    # The report calls the engine itself, and needs these two. Plain names would be public.

    def __skfrank_method__(self) -> Method:
        return self._method(self._ranker())

    def __skfrank_keep__(self, problem: Problem, choice: Choice) -> None:
        self._keep(problem, self._as_cut(choice))
