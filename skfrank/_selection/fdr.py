"""Keeping the columns that pass a permutation test, with a bound on the share of false picks."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skfrank._base import check_probability, listing, option
from skfrank._base.types import Columns, RankerLike, Seed
from skfrank._ranking import Ranker, RankingRecord
from skfrank._ranking.adapters import FunctionRanker, NamedRanker
from skfrank._ranking.cache import Cache
from skfrank._ranking.record import qvalues_of
from skfrank._runtime.threads import count_threads
from skfrank._scores.anova.adjusted import find_covariates, with_known_covariates
from skfrank._scores.anova.scores import score_adjusted
from skfrank._scores.registry import RANKERS
from skfrank._scores.request import RankRequest
from skfrank._selection.base import Cut, documented_selector
from skfrank._selection.permutation_test import groups_to_remove, is_f_test, permutation_pvalues
from skfrank._selection.sampling import draw_seeds
from skfrank._selection.shuffling import ShufflingSelector
from skfrank._table import Dataset


@documented_selector
@dataclass(eq=False, repr=False)
class SelectByFDR(ShufflingSelector):
    """Keep the columns that beat chance, so that on average at most a share `alpha` are false.

    It permutes y, scores each column again, and applies Benjamini and Hochberg's rule to the
    p-values. That needs no assumption on how the values are distributed, but the rows must be
    independent. If they are not, give `fit` their `groups`. Groups with one value of y are permuted
    whole. Where y varies within most groups, as before and after, the test is within them: for
    pairs, it is a paired test. It may keep nothing.

    Parameters
    ----------
    ranker : default="f_test"
        A score that judges each column by itself: `f_test`, `soap`, a contingency score, or a
        function such as `f_classif`.
    alpha : float, default=0.05
        The false discovery rate.
    adjust_for : list of names or positions, optional
        Covariates, such as age or batch. Each other column is tested for what it says beyond them.
        They are kept, and not tested. It needs `f_test`. `always_keep` adjusts for nothing.
        Rows in which a covariate is missing are left out.
    {ranker_params}
    {time_of_a_test}
    {random_state}
    {common}
    pvalues_, qvalues_ : ndarray of shape (n_features_in_,)
        A column is kept if its q-value is at most `alpha`. Its test stops there, so the figures
        of a kept column are upper bounds.

    See Also
    --------
    SelectAboveNoise : Takes any ranker, and so finds interactions, but promises no error rate.

    Examples
    --------
    >>> from skfrank import SelectByFDR
    >>> from skfrank.datasets import load_glass2
    >>> list(SelectByFDR("info_gain").fit_transform(*load_glass2()).columns)
    ['RI', 'Mg', 'Al', 'K', 'Ca']
    """

    ranker: RankerLike = "f_test"
    alpha: float = 0.05
    _: KW_ONLY
    adjust_for: Columns | None = None
    ranker_params: dict[str, Any] | None = None
    random_state: Seed = 0

    @property
    def pvalues_(self) -> np.ndarray:
        check_is_fitted(self, "ranking_")
        return np.array(self._ranking["pvalues"])

    @property
    def qvalues_(self) -> np.ndarray:
        return qvalues_of(self.pvalues_)

    def _ranker(self) -> Ranker:
        ranker = super()._ranker()
        ranker.is_permuted = True
        return ranker

    def _own_request(self, data: Dataset, request: RankRequest) -> RankRequest:
        request = super()._own_request(data, request)
        return request.adding(data.table.names, self._covariates(data).tolist())

    def _covariates(self, data: Dataset) -> np.ndarray:
        return find_covariates(data, self.adjust_for)

    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        alpha = check_probability("alpha", self.alpha)
        count_threads(self.n_jobs)
        _check_ranker(ranker)
        data, (seed,) = data.without_weightless_rows(), draw_seeds(self.random_state, 1)
        covariates = self._covariates(data)
        data = with_known_covariates(data, covariates)
        groups, identifiers = groups_to_remove(data), request.optional(request.identifiers)
        if len(covariates) and not is_f_test(ranker):
            raise ValueError(
                f"{option('adjust_for')} needs f_test, and {ranker.label} cannot adjust. "
                f"Pass {option('ranker', 'f_test')}."
            )

        def test() -> RankingRecord:
            if is_f_test(ranker) and (len(covariates) or groups is not None):
                scores = score_adjusted(data, covariates, groups).values
                ranking = RankingRecord.of(scores, data, ranker.label)
                ranking = ranking.with_last(identifiers).led_by(request)
            elif (ranking := ranker.rank(data, request)).order_only:
                raise _refuse(ranker)
            pvalues = permutation_pvalues(ranker, data, covariates, alpha, seed, self.n_jobs)
            pvalues[identifiers] = np.nan
            return replace(ranking, pvalues=pvalues)

        settings = ["permutation test", ranker.identity(), alpha, seed, covariates.tolist()]
        ranking = Cache(self.memory).run(test, data, request, *settings)
        assert ranking.pvalues is not None
        stays = (qvalues_of(ranking.pvalues) <= alpha)[ranking.order]
        stays[: ranking.n_always_kept] = True
        # A high score need not be a rare one, so those that pass go first.
        order = ranking.order[np.argsort(~stays, kind="stable")]
        return Cut(replace(ranking, order=order), order[: stays.sum()])


def _check_ranker(ranker: Ranker) -> None:
    is_ours = isinstance(ranker, NamedRanker) and ranker.method.single_column
    if not is_ours and not isinstance(ranker, FunctionRanker):
        raise _refuse(ranker)
    if is_ours and ranker.params.get("adjust_for") is not None:  # type: ignore[attr-defined]
        raise ValueError("Give adjust_for to SelectByFDR itself, which must permute differently.")


def _refuse(ranker: Ranker) -> ValueError:
    names = listing((name for name, method in RANKERS.items() if method.single_column), 20)
    return ValueError(
        f"SelectByFDR needs a ranker that scores each column by itself, which {ranker.label} does "
        f"not. Use one of {names}, or a function such as f_classif. SelectAboveNoise takes any "
        "ranker."
    )
