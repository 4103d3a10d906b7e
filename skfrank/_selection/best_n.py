"""Selectors that keep a given number of columns."""

from typing import Any

from skfrank._base import documented
from skfrank._ranking import Ranker, Ranking, as_ranker, count_features
from skfrank._selection.base import COMMON_DOC, RANKER_DOC, RANKER_PARAMS_DOC, RankingSelector
from skfrank._table import Dataset

_documented = documented(
    ranker=RANKER_DOC,
    ranker_params=RANKER_PARAMS_DOC,
    common=COMMON_DOC,
    n_features="""n_features : int or float, default=5
        How many columns to keep. A float in (0, 1] is a share, rounded up.""",
    bins="""bins : "mdl" or int, default="mdl"
        Cut numeric columns by Fayyad and Irani's rule, or into bins of equal frequency.""",
)


class _BestN(RankingSelector):
    n_features: int | float

    def _select(self, data: Dataset, groups: Any) -> tuple[Ranking, int]:
        count_features(self.n_features, 2**62)  # a bad value should not wait for the ranking
        ranker = self._ranker()
        ranking = ranker.with_fingerprint(self._rank(ranker, data), data)
        return ranking, count_features(self.n_features, len(ranking))


class _BestNByCounts(_BestN):
    _measure: str

    def __init__(
        self,
        n_features: int | float = 5,
        *,
        bins: int | str = "mdl",
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        memory: Any = None,
    ) -> None:
        self.n_features = n_features
        self.bins = bins
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    def _ranker(self) -> Ranker:
        return as_ranker(self._measure, {"bins": self.bins}, n_jobs=self.n_jobs)


@_documented
class SelectBestN(_BestN):
    """Keep the best columns of any ranking.

    Parameters
    ----------
    {ranker}
    {n_features}
    {ranker_params}
    {common}

    Examples
    --------
    >>> from skfrank import SelectBestN
    >>> from skfrank.datasets import load_glass2
    >>> list(SelectBestN("gain_ratio", 2).fit_transform(*load_glass2()).columns)
    ['Mg', 'Ca']
    """

    def __init__(
        self,
        ranker: Any = "relieff",
        n_features: int | float = 5,
        *,
        ranker_params: dict[str, Any] | None = None,
        random_state: Any = 0,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        memory: Any = None,
    ) -> None:
        self.ranker = ranker
        self.n_features = n_features
        self.ranker_params = ranker_params
        self.random_state = random_state
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory


@_documented
class ChiSquaredSelector(_BestNByCounts):
    """Keep the columns with the highest `chi_squared`.

    Parameters
    ----------
    {n_features}
    {bins}
    {common}

    Examples
    --------
    >>> from skfrank import ChiSquaredSelector
    >>> from skfrank.datasets import load_glass2
    >>> list(ChiSquaredSelector(2).fit_transform(*load_glass2()).columns)
    ['RI', 'Ca']
    """

    _measure = "chi_squared"


@_documented
class InfoGainSelector(_BestNByCounts):
    """Keep the columns with the highest `info_gain`.

    Parameters
    ----------
    {n_features}
    {bins}
    {common}

    Examples
    --------
    >>> from skfrank import InfoGainSelector
    >>> from skfrank.datasets import load_glass2
    >>> list(InfoGainSelector(2).fit_transform(*load_glass2()).columns)
    ['RI', 'Ca']
    """

    _measure = "info_gain"


@_documented
class ReliefFSelector(_BestN):
    """Keep the columns with the highest `relieff`.

    Parameters
    ----------
    {n_features}
    n_neighbors : int, default=10
        Neighbours from each class.
    n_samples : int, optional
        Score from this many random rows, not from all.
    random_state : int, RandomState or None, default=0
        Draws those rows.
    {common}

    Examples
    --------
    >>> from skfrank import ReliefFSelector
    >>> from skfrank.datasets import load_glass2
    >>> list(ReliefFSelector(2).fit_transform(*load_glass2()).columns)
    ['Mg', 'K']
    """

    def __init__(
        self,
        n_features: int | float = 5,
        *,
        n_neighbors: int = 10,
        n_samples: int | None = None,
        random_state: Any = 0,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        memory: Any = None,
    ) -> None:
        self.n_features = n_features
        self.n_neighbors = n_neighbors
        self.n_samples = n_samples
        self.random_state = random_state
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    def _ranker(self) -> Ranker:
        options = {"n_neighbors": self.n_neighbors, "n_samples": self.n_samples}
        return as_ranker("relieff", options, n_jobs=self.n_jobs, random_state=self.random_state)


@_documented
class SOAPSelector(_BestN):
    """Keep the columns with the highest `soap`.

    Parameters
    ----------
    {n_features}
    ties : {"commonest", "first"}, default="commonest"
        Which class stands for a group of equal values where classes tie; see `soap`.
    {common}

    Examples
    --------
    >>> from skfrank import SOAPSelector
    >>> from skfrank.datasets import load_glass2
    >>> list(SOAPSelector(2).fit_transform(*load_glass2()).columns)
    ['RI', 'Ca']
    """

    def __init__(
        self,
        n_features: int | float = 5,
        *,
        ties: str = "commonest",
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        memory: Any = None,
    ) -> None:
        self.n_features = n_features
        self.ties = ties
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.memory = memory

    def _ranker(self) -> Ranker:
        return as_ranker("soap", {"ties": self.ties}, n_jobs=self.n_jobs)
