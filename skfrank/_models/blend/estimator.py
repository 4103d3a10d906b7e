"""The blend as estimators. Users get them by the name "blend", so only pickles name the classes."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils import check_random_state

from skfrank._base.types import CategoricalFeatures, ColumnLike, Seed, TableLike
from skfrank._folds.dealing import N_FOLDS, shuffled_folds
from skfrank._models.base import Predictions, TableModel, WeightedClassifier
from skfrank._models.blend.encoding import Encoding
from skfrank._models.blend.parts import (
    HeldOut,
    Line,
    Outcomes,
    Training,
    Trees,
    best_share,
    mixed,
)
from skfrank._table import Dataset, Table, Target, per_row
from skfrank._table.dataset import Source

ENOUGH_TESTS = 2000  # held-out rows, after which no further fold is needed to choose the share


@dataclass(eq=False, repr=False, kw_only=True)
class Blend(TableModel):
    """Boosted trees and ridge. Cross-validation chooses the trees' share, `tree_share_`."""

    categorical_features: CategoricalFeatures = "from_dtype"
    random_state: Seed = None

    def seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _check_parameters(self) -> None:
        check_random_state(self.random_state)

    def _fit_table(self, table: Table, target: Target, weights: np.ndarray | None = None) -> None:
        seed = self.seed()
        data = Dataset(table, target, False, Source(None), weights=weights)
        self.tree_share_ = _choose_share(data, seed)
        training = Training(data, np.arange(table.n_rows), seed)
        self._encoding = training.encoding._asdict()
        self._outcomes = training.outcomes._asdict()
        self._line = training.fit_line(np.arange(len(training.encoding.sources)))._asdict()
        self._trees = training.fit_trees(np.arange(table.n_columns))._asdict()

    def _predict(self, table: Table) -> np.ndarray:
        """As `Outcomes.predict`."""
        bins, inputs = Encoding(**self._encoding).encode(table)
        outcomes = Outcomes(**self._outcomes)
        by_ridge = outcomes.predict(Line(**self._line).outputs(inputs))
        by_trees = outcomes.predict(Trees(**self._trees).outputs(bins))
        return mixed(by_ridge, by_trees, self.tree_share_)


def _choose_share(data: Dataset, seed: int) -> float:
    if not data.target.varies:
        return 0.0
    every = np.arange(data.table.n_columns)
    tests: list[np.ndarray] = []
    by_ridge, by_trees = [], []
    for train, test in shuffled_folds(data, N_FOLDS, np.random.default_rng(seed)):
        if len(train) and len(test) and sum(map(len, tests)) < ENOUGH_TESTS:
            held_out = HeldOut(data, train, test, seed)
            tests.append(test)
            by_ridge.append(held_out.by_ridge(every))
            by_trees.append(held_out.by_trees(every))
    return best_share(data, np.concatenate(tests), np.hstack(by_ridge), np.hstack(by_trees))


class BlendClassifier(Blend, WeightedClassifier):
    def _predict_table(self, table: Table, proba: bool) -> Predictions:
        shares = np.empty((1, table.n_rows, len(self._labels)))
        shares[0][:, self._class_order] = self._predict(table).T
        return Predictions(shares.argmax(axis=2), shares)


class BlendRegressor(RegressorMixin, Blend):
    __metadata_request__fit: ClassVar = {"sample_weight": True}

    def fit(self, X: TableLike, y: ColumnLike, *, sample_weight: ColumnLike | None = None) -> Self:
        return self._fit(X, y, sample_weight)

    def predict(self, X: TableLike) -> np.ndarray:
        return np.asarray(self._predict(self._encode(X))[0])

    def _learn(self, table: Table, y: pd.Series, weights: np.ndarray | None) -> None:
        self._fit_table(table, per_row.encode_target(y, "numeric"), weights)
