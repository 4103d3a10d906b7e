"""What the fitted model does with each kept column, while the others stay as they are.

Some real rows are given other rows' cells in one column, or in two, and the model predicts them.
The mean prediction by a column's bins is its partial dependence (Friedman 2001).
"""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skfrank._models.concordance import risk_of
from skfrank._studies.report.profiles import MOST_BARS, Outcomes, Profile, cut_column
from skfrank._table import Dataset, frames

FEWEST_ROWS, MOST_ROWS = 30, 400  # that stand for the table
MOST_CELLS = 20_000_000  # that are predicted from, for all columns together
CALIBRATION_ROWS = 5000
N_PAIRED = 10  # the first so many columns are searched for pairs
# Two columns act together if what they do only jointly is this much of the variance:
OF_THE_WEAKER, OF_ALL = 0.3, 0.03  # that the weaker causes, and of the predictions


class Responses:
    def __init__(self, model: Pipeline, data: Dataset, kept: np.ndarray, seed: int) -> None:
        """`data` is the whole table, and `kept` are best first."""
        self.outcomes = Outcomes.of(data.without_weightless_rows())
        self._data, self._kept, self._random = data, kept, np.random.default_rng(seed)
        self._model, self._X = model[-1], model[0].transform(data.source.given)
        self._places = np.argsort(np.argsort(kept))  # in `_X`, which has the table's order
        n_rows = np.clip(MOST_CELLS // (MOST_BARS * len(kept) ** 2), FEWEST_ROWS, MOST_ROWS)
        self._rows = self._typical(data.weighted_rows, data.target.as_numbers, int(n_rows))
        self._calibration = None
        if not data.is_numeric and not hasattr(self._model, "predict_proba"):
            self._calibration = self._calibrate()

    def profile(self, place: int) -> Profile:
        rows = self._data.weighted_rows
        table = self._data.table.take_columns(self._kept[[place]]).dense("The report")
        bins = cut_column(table.take_rows(rows))
        members = [rows[bins.of_row == number] for number in range(len(bins.labels))]
        donors = [self._typical(each, table.values[0], len(self._rows)) for each in members]
        predicted = self._predict([{}, *({place: each} for each in donors)])
        means = predicted.mean(axis=2)
        spreads = predicted[:, 0].std(axis=1)
        return Profile(bins, np.bincount(bins.of_row), means[:, 1:], means[:, 0], spreads)

    def partners(self) -> np.ndarray:
        """For each kept column, the place of the one with which it acts most; or -1."""
        partners, places = np.full(len(self._kept), -1), range(len(self._kept))[:N_PAIRED]
        pairs = np.array(list(combinations(places, 2)))
        if not len(pairs):
            return partners
        donors = {place: self._random.permutation(self._rows) for place in places}
        swaps = [(), *((place,) for place in places), *pairs]
        predicted = self._predict([{place: donors[place] for place in each} for each in swaps])
        strengths = _joint_shares(predicted, pairs)
        if not self._data.is_numeric:  # effects that add up as odds do not as probabilities
            strengths = np.minimum(strengths, _joint_shares(_log_odds(predicted), pairs))
        for at in np.argsort(strengths, kind="stable"):
            if strengths[at] > 0:
                partners[pairs[at]] = pairs[at, ::-1]
        return partners

    def _typical(self, rows: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
        """So many of these rows, spread evenly over their values by weight, in a random order."""
        rows = self._random.permutation(rows)
        rows = rows[np.argsort(values[rows], kind="stable")]
        weights = np.ones(len(rows)) if self._data.weights is None else self._data.weights[rows]
        ends = np.cumsum(weights / weights.max())
        middles = (np.arange(count) + 0.5) * ends[-1] / count
        return self._random.permutation(rows[ends.searchsorted(middles)])

    def _predict(self, swaps: list[dict[int, np.ndarray]]) -> np.ndarray:
        """(outcomes, swaps, rows). A swap says from which rows some places take their cells."""
        rows = np.tile(self._rows, (len(self._kept), len(swaps), 1))
        for number, swap in enumerate(swaps):
            for place, donors in swap.items():
                rows[self._places[place], number] = donors
        X = frames.take_cells(self._X, rows.reshape(len(rows), -1))
        if self._data.is_survival:
            predicted = risk_of(self._model, X)[None]
        elif self._data.is_numeric:
            predicted = np.reshape(self._model.predict(X), (1, -1))
        elif self._calibration is None:
            predicted = self.outcomes.shares(self._model.predict_proba(X), self._model.classes_)
        else:
            labels = self._data.classes.classes[self._calibration.classes_]
            shares = self._calibration.predict_proba(self._leanings(X))
            predicted = self.outcomes.shares(shares, labels)
        return np.asarray(predicted, float).reshape(-1, len(swaps), len(self._rows))

    def _calibrate(self) -> Pipeline:
        """Probabilities for a model that has none, by Platt's logistic curve."""
        target = self._data.classes
        rows = self._typical(self._data.weighted_rows, target.codes, CALIBRATION_ROWS)
        # One row of each class too, as the rarest may have been passed over.
        rows = np.append(rows, np.unique(target.codes, return_index=True)[1])
        curve = Pipeline([("scale", StandardScaler()), ("fit", LogisticRegression(max_iter=1000))])
        return curve.fit(self._leanings(frames.take_rows(self._X, rows)), target.codes[rows])

    def _leanings(self, X: Any) -> np.ndarray:
        if hasattr(self._model, "decision_function"):
            return np.reshape(self._model.decision_function(X), (X.shape[0], -1))
        return np.asarray(self._model.predict(X))[:, None] == self._model.classes_


def _log_odds(shares: np.ndarray) -> np.ndarray:
    if len(shares) == 1:
        shares = np.concatenate([shares, 1 - shares])
    # A forest's 0 only says that no tree voted for the class.
    logs = np.log(np.maximum(shares, 0.001 if shares.min() <= 0 else 1e-300))
    return np.asarray(logs - logs.mean(axis=0))


def _joint_shares(predicted: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each pair, the share of the variance that only both explain; 0 if that is slight.

    `predicted` is for the rows as they are, with each column swapped, and with each pair swapped.
    """
    predicted = predicted / (np.abs(predicted).max() or 1)
    plain, singles, doubles = np.split(predicted, [1, -len(pairs)], axis=1)
    own = ((singles - plain) ** 2).mean(axis=(0, 2)) / 2
    left_over = doubles - singles[:, pairs[:, 0]] - singles[:, pairs[:, 1]] + plain
    joint = (left_over**2).mean(axis=(0, 2)) / 4
    whole = plain.var(axis=2).mean()
    is_strong = joint > np.maximum(OF_THE_WEAKER * own[pairs].min(axis=1), OF_ALL * whole)
    return np.asarray(np.where(is_strong, joint, 0) / (whole or 1))
