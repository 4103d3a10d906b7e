"""Whether rankers differ over many data sets (Demšar 2006; Benavoli et al. 2016)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from skfrank._base import Stored
from skfrank._display.html import notebook_table

FEWEST_DATASETS = 5
_DECIMALS = 10  # areas that differ past this differ by rounding, and must tie


@dataclass(frozen=True, eq=False, repr=False)
class FriedmanResult(Stored):
    """One classifier's entry in `Comparison.friedman()`.

    Attributes
    ----------
    mean_ranks : pandas.Series
        Each ranker's mean rank by AURC over the data sets; 1 is best.
    statistic, p_value : float
        The Friedman test of the hypothesis that all rankers do equally well.
    pairwise : pandas.DataFrame
        Two-sided Wilcoxon signed-rank p-values for each pair, after Holm's correction.
    n_datasets : int

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from skfrank import compare_rankings
    >>> data = {seed: make_classification(random_state=seed) for seed in range(8)}
    >>> study = compare_rankings(data, ["info_gain", "random"], ["nb"], cv=5, rerank=True)
    >>> study.friedman()["nb"].mean_ranks.idxmin()
    'info_gain'
    """

    mean_ranks: pd.Series
    statistic: float
    p_value: float
    pairwise: pd.DataFrame
    n_datasets: int

    def _parts(self) -> tuple[str, pd.DataFrame, str]:
        heading = (
            f"Friedman test on {self.n_datasets} data sets: "
            f"statistic {self.statistic:.3f}, p = {self.p_value:.3g}"
        )
        frame = pd.concat([self.mean_ranks, self.pairwise], axis=1)
        return heading, frame, "Beside the mean ranks: Wilcoxon p-values after Holm's correction."

    def __repr__(self) -> str:
        heading, frame, key = self._parts()
        return f"{heading}\n{frame.to_string(float_format='{:.4f}'.format)}\n{key}"

    def _repr_html_(self) -> str:
        return notebook_table(*self._parts())


def _holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def friedman(table: pd.DataFrame) -> FriedmanResult:
    """From AURCs with a row for each data set and a column for each ranker."""
    n_datasets, n_rankers = table.shape
    if n_rankers < 2:
        raise ValueError("A test of significance needs at least 2 rankers; this study has 1.")
    if n_datasets < FEWEST_DATASETS:
        raise ValueError(
            f"Too few data sets for the Friedman test: it needs at least {FEWEST_DATASETS}, and "
            f"this study has {n_datasets}. Add data sets; folds of one are not independent and "
            "cannot stand in. On a single table, compare the curves' error bands."
        )
    areas = table.to_numpy()
    ranks = stats.rankdata(-areas.round(_DECIMALS), axis=1)
    if not np.ptp(ranks, axis=1).any():
        statistic, p_value = 0.0, 1.0
    elif (
        n_rankers == 2
    ):  # SciPy wants three; for two, Friedman's is this test of wins against losses
        statistic, p_value = stats.chisquare((ranks == 1).sum(axis=0))
    else:
        statistic, p_value = stats.friedmanchisquare(*ranks.T)
    first, second = np.array(list(combinations(range(n_rankers), 2))).T
    gaps = (areas[:, first] - areas[:, second]).round(_DECIMALS).T
    raw = np.array([stats.wilcoxon(gap).pvalue if gap.any() else 1.0 for gap in gaps])
    pairwise = np.ones((n_rankers, n_rankers))
    pairwise[first, second] = pairwise[second, first] = _holm(raw)
    names = table.columns
    return FriedmanResult(
        pd.Series(ranks.mean(axis=0), names, name="mean rank"),
        float(statistic),
        float(p_value),
        pd.DataFrame(pairwise, names, names),
        n_datasets,
    )
