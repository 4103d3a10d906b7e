"""Whether rankers differ over many data sets (Demšar 2006; Benavoli et al. 2016)."""

import math
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from skfrank._base import VersionedPickle, warn
from skfrank._display.html import notebook_table

FEWEST_DATASETS = 5
_DECIMALS = 10  # areas that differ past this differ by rounding, and must tie


@dataclass(frozen=True, eq=False, repr=False)
class FriedmanResult(VersionedPickle):
    """One model's entry in `Comparison.friedman()`.

    Attributes
    ----------
    mean_ranks : pandas.Series
        Each ranker's mean rank by AURC over the data sets; 1 is best.
    statistic, p_value : float
        The Friedman test of the hypothesis that all rankers do equally well.
    pairwise : pandas.DataFrame
        Exact two-sided Wilcoxon signed-rank p-values for each pair, after Holm's correction. With a
        `control`, only its pairs are tested and corrected for, and the others are NaN.
    n_datasets : int
    control : str or None

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from skfrank import compare_rankings
    >>> data = {seed: make_classification(random_state=seed) for seed in range(8)}
    >>> study = compare_rankings(data, ["info_gain", "random"], ["nb"], cv=5)
    >>> study.friedman()["nb"].mean_ranks.idxmin()
    'info_gain'
    """

    mean_ranks: pd.Series
    statistic: float
    p_value: float
    pairwise: pd.DataFrame
    n_datasets: int
    control: str | None = field(default=None, kw_only=True)

    def _parts(self) -> tuple[str, pd.DataFrame, str]:
        heading = (
            f"Friedman test on {self.n_datasets} data sets: "
            f"statistic {self.statistic:.3f}, p = {self.p_value:.3g}"
        )
        tested = self.pairwise if self.control is None else self.pairwise[[self.control]]
        frame = pd.concat([self.mean_ranks, tested], axis=1)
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


def _wilcoxon(differences: np.ndarray) -> float:
    """The exact two-sided p-value. With ties SciPy approximates it, and comes out too low."""
    differences = differences[differences != 0]
    ranks = (2 * stats.rankdata(np.abs(differences))).astype(np.int64)  # doubled: ties give halves
    chances = np.zeros(ranks.sum() + 1)  # of each sum of ranks, if the signs are random
    chances[0] = 1.0
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def friedman(table: pd.DataFrame, control: str | None) -> FriedmanResult:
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
    elif n_rankers == 2:  # Friedman's test is then the sign test, whose exact tail is at hand
        wins = (ranks == 1).sum(axis=0)
        statistic = stats.chisquare(wins).statistic
        p_value = stats.binomtest(int(wins[0]), int(wins.sum())).pvalue
    else:
        statistic, p_value = stats.friedmanchisquare(*ranks.T)
    pairs = combinations(range(n_rankers), 2)
    first, second = np.array(
        [pair for pair in pairs if control is None or control in table.columns[list(pair)]]
    ).T
    differences = (areas[:, first] - areas[:, second]).round(_DECIMALS).T
    raw = np.array([_wilcoxon(each) for each in differences])
    pairwise = np.where(np.eye(n_rankers), 1.0, np.nan)
    pairwise[first, second] = pairwise[second, first] = _holm(raw)
    names = table.columns
    return FriedmanResult(
        pd.Series(ranks.mean(axis=0), names, name="mean rank"),
        float(statistic),
        float(p_value),
        pd.DataFrame(pairwise, names, names),
        n_datasets,
        control=control,
    )


def _datasets_needed(n_pairs: int, alpha: float) -> int:
    """Even a ranker that wins on every data set has a p-value of 2 / 2^n before the correction."""
    return math.floor(math.log2(2 * n_pairs / alpha)) + 1


def warn_if_powerless(n_datasets: int, n_rankers: int, alpha: float, control: str | None) -> None:
    with_control = _datasets_needed(n_rankers - 1, alpha)
    needed = _datasets_needed(math.comb(n_rankers, 2), alpha) if control is None else with_control
    if n_datasets >= needed:
        return
    remedy = f"Use at least {needed} data sets, or fewer rankers."
    if with_control < needed:
        remedy += f" A test against one ranker only, with control=, needs {with_control}."
    warn(
        f"With {n_datasets} data sets and {n_rankers} rankers, no pair can reach significance at "
        f"{alpha:g}, so the bar joins them all whatever they score. {remedy}"
    )
