"""Choosing the number of features by an honest curve."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from skfrank._base import check_choice
from skfrank._base.types import CV, ModelLike, Prefixes, RankerChoice, Rule, Scoring
from skfrank._curves.result import RULES
from skfrank._engine import Method
from skfrank._ranking import Ranker
from skfrank._selection.base import documented_selector
from skfrank._selection.choosing import ChoosingSelector


@documented_selector
@dataclass(eq=False, repr=False)
class SelectByCurve(ChoosingSelector):
    """Keep as many columns as a model needs, judged without a leak.

    It ranks inside each training fold, scores the model on every prefix, picks k, and then
    ranks on all rows. The score at the chosen k is still the best of many: for an estimate of
    the whole procedure, put the selector in a Pipeline inside `cross_val_score`.

    Parameters
    ----------
    estimator : classifier, regressor or name
    ranker : default="forward"
        Anything that `rank_features` takes. Or "auto", or a dict of rankers by name: each one's
        curve is traced on the same folds, and the one with the highest AURC is used. "auto" tries
        `forward`, `f_test` and `tree_gain`.
    cv : None, int, splitter or (train, test) pairs, default=5
        As in `AURCScorer`.
    {time}
    scoring : str or callable, optional
        By default "accuracy" or "r2". Where one class has three quarters of the rows, ROC AUC.
    rule : {"one_se", "best"}, default="one_se"
        The smallest k within one standard error of the best score, or with the best score.
    prefixes : None, list of int or "log", default=None
        The values of k to try. With several rankers, None is "log" for a model without a shortcut.
    max_features : int, optional
        The largest k to try, unless `always_keep` holds more. By default all columns, or 100 with
        several rankers.
    leave_out : list of names or positions, optional
        Columns that are neither ranked nor kept. Likely identifiers are left out too.
    {ranker_params}
    {random_state}
    {common}
    curve_ : RankingCurve
        The curve that chose `n_features_`.
    ranker_ : str
        The name of the ranker that was used.
    curves_ : dict
        Each ranker's `RankingCurve`, by name.

    See Also
    --------
    SelectFewest : A steadier choice, with no option to set.
    AURCScorer : The curve alone.
    SelectBestN : Keeps a number of columns that you give.

    Examples
    --------
    >>> from skfrank import NaiveBayesClassifier, SelectByCurve
    >>> from skfrank.datasets import load_voting
    >>> selector = SelectByCurve(NaiveBayesClassifier(), "info_gain").fit(*load_voting())
    >>> list(selector.get_feature_names_out())
    ['physician-fee-freeze']
    """

    estimator: ModelLike
    ranker: RankerChoice = "forward"
    _: KW_ONLY
    cv: CV = 5
    scoring: Scoring = None
    rule: Rule = "one_se"
    prefixes: Prefixes = None
    max_features: int | None = None

    def _method(self, ranker: Ranker, **own: Any) -> Method:
        rule = check_choice("rule", self.rule, RULES)
        return super()._method(ranker, rule=rule, prefixes=self.prefixes)

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        if version == 1 and "curve_" in state:
            name = state["_ranking"]["ranker"]
            state |= {"ranker_": name, "curves_": {name: state["curve_"]}}
        return state
