"""The log-rank test of each column: Cox's score test, adjusted for any covariates.

Permuting a survival target takes for granted that censoring is alike in all rows. Where a column
bears on the censoring, it does not hold its level. This test does, but only with enough events.
So a column must pass both.
"""

import numpy as np
from scipy import sparse, special

from skfrank._scores.anova.blocks import column_blocks
from skfrank._table import Dataset

COLUMNS_AT_ONCE = 32
MOST_STEPS = 25  # of Newton's method
PENALTY = 0.01  # keeps the fit finite where a covariate's level has no event
_NIL = 1e-10  # of the largest variance


class _RiskSets:
    """Cox's model of some covariates. Lines are (lines, rows), and ties are taken as by Breslow."""

    def __init__(self, data: Dataset, covariates: np.ndarray, strata: np.ndarray) -> None:
        target, n_rows = data.survival, data.table.n_rows
        self._events = target.events
        self.weights = (
            np.ones(n_rows) if data.weights is None else data.weights / data.weights.mean()
        )
        # A moment is a time in one stratum. They are in order, stratum by stratum.
        moments, self._moments = np.unique(
            np.column_stack([strata, target.times]), axis=0, return_inverse=True
        )
        self._moments = self._moments.ravel()
        self._firsts = moments[:, 0].searchsorted(moments[:, 0])
        self._ends = moments[:, 0].searchsorted(moments[:, 0], "right")
        self._adding = sparse.csr_array((np.ones(n_rows), (np.arange(n_rows), self._moments)))
        self.covariates = self._lines_of(data, covariates)
        self._fit()

    def _lines_of(self, data: Dataset, covariates: np.ndarray) -> np.ndarray:
        table = data.table.take_columns(covariates).dense("The log-rank test")
        lines = column_blocks(table, self.weights, np.arange(len(covariates))).lines
        spreads = lines.std(axis=1)
        return np.asarray(lines[spreads > 0] / spreads[spreads > 0, None])

    def _fit(self) -> None:
        lines, slopes = self.covariates, np.zeros(len(self.covariates))
        for _ in range(MOST_STEPS):
            self._risks = np.exp(np.clip(slopes @ lines, -15, 15))
            self._at_risk = self._over_risk_sets(self.weights * self._risks)
            self._hazards = (self.weights * self._events) @ self._adding / self._at_risk
            self._information = self.covariances(lines, lines, 1) + PENALTY * np.eye(len(lines))
            gradient = self.scores(lines).sum(axis=1) - PENALTY * slopes
            step = np.linalg.solve(self._information, gradient)
            if (largest := np.abs(step).max(initial=0)) < 1e-8:
                break
            slopes += step / max(1, largest)

    def _over_risk_sets(self, lines: np.ndarray) -> np.ndarray:
        """At each moment, the sum over the rows of its stratum that last that long."""
        sums = np.asarray(lines @ self._adding)
        later = np.cumsum(sums[..., ::-1], axis=-1)[..., ::-1]
        later = np.concatenate([later, np.zeros_like(later[..., :1])], axis=-1)
        return np.asarray(later[..., :-1] - later[..., self._ends])

    def _until_each_row(self, by_moment: np.ndarray) -> np.ndarray:
        """For each row, the sum over the moments at which it was at risk."""
        sums = np.cumsum(by_moment, axis=-1)
        return np.asarray(sums - (sums - by_moment)[..., self._firsts])[..., self._moments]

    def _means(self, lines: np.ndarray) -> np.ndarray:
        return np.asarray(self._over_risk_sets(lines * self.weights * self._risks) / self._at_risk)

    def scores(self, lines: np.ndarray) -> np.ndarray:
        """What each row adds to the score: how far its line lay from the mean of those at risk."""
        means = self._means(lines)
        expected = lines * self._until_each_row(self._hazards)
        expected -= self._until_each_row(means * self._hazards)
        observed = (lines - means[:, self._moments]) * self._events
        return np.asarray(self.weights * (observed - self._risks * expected))

    def covariances(self, first: np.ndarray, second: np.ndarray, power: int) -> np.ndarray:
        """Of the scores, by the model: with the weights' `power` 2. With 1, the information."""
        weights = self.weights**power * self._risks
        total = (first * weights * self._until_each_row(self._hazards)) @ second.T
        means, others = self._means(first) * self._hazards, self._means(second)
        total -= means @ self._over_risk_sets(second * weights).T
        total -= (self._over_risk_sets(first * weights) * self._hazards) @ others.T
        return np.asarray(total + (means * self._over_risk_sets(weights)) @ others.T)

    def without_covariates(self, lines: np.ndarray) -> np.ndarray:
        slopes = np.linalg.solve(self._information, self.covariances(self.covariates, lines, 1))
        return np.asarray(lines - slopes.T @ self.covariates)


def log_rank_pvalues(
    data: Dataset, covariates: np.ndarray, strata: np.ndarray | None
) -> np.ndarray:
    """All 0 unless the target is a survival time, so that they can be a floor for any p-values.

    Of the model's variance and the rows' own, or the groups', the one with the larger p counts.
    """
    n_rows, n_columns = data.table.n_rows, data.table.n_columns
    if not data.is_survival:
        return np.zeros(n_columns)
    units = data.units if strata is None else np.arange(n_rows)
    by_unit = sparse.csr_array((np.ones(n_rows), (np.arange(n_rows), units)))
    model = _RiskSets(data, covariates, np.zeros(n_rows) if strata is None else strata)
    pvalues = np.ones(n_columns)
    for first in range(0, n_columns, COLUMNS_AT_ONCE):
        some = np.arange(first, min(first + COLUMNS_AT_ONCE, n_columns))
        table = data.table.take_columns(some).dense("The log-rank test")
        lines, owners = column_blocks(table, model.weights)
        lines = model.without_covariates(lines)
        scores = np.asarray(model.scores(lines) @ by_unit)
        totals, variances = (
            scores.sum(axis=1),
            (model.covariances(lines, lines, 2), scores @ scores.T),
        )
        for column in np.unique(owners).tolist():
            own = np.flatnonzero(owners == column)
            pvalues[first + column] = max(
                _pvalue(totals[own], each[np.ix_(own, own)]) for each in variances
            )
    return pvalues


def _pvalue(totals: np.ndarray, variance: np.ndarray) -> float:
    sizes, directions = np.linalg.eigh(variance)
    is_used = sizes > _NIL * max(sizes.max(), _NIL)
    if not is_used.any():
        return 1.0
    statistic = ((totals @ directions[:, is_used]) ** 2 / sizes[is_used]).sum()
    return float(special.chdtrc(is_used.sum(), statistic))
