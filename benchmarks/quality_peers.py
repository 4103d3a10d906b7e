"""Other libraries' rankings of a raw table, each given the encoding that suits it.

Each returns the positions of the table's columns, best first. Where a column is split into
one-hot parts, it stands where its best part does.
"""

from typing import Any

import lightgbm
import mrmr
import numpy as np
import pandas as pd
import shap
from sklearn import feature_selection as fs
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge, lasso_path

from skfrank import TableEncoder
from skfrank._scores.trees.scores import ONE_BY_ONE, list_sizes

MOST_PICKS = 20


def _one_hot(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    encoder = TableEncoder().fit(X)
    return encoder.transform(X), encoder.source_columns_


def _falling(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-np.nan_to_num(scores, nan=-np.inf), kind="stable")


def f_test(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    Z, sources = _one_hot(X)
    return pd.unique(sources[_falling((fs.f_regression if numeric else fs.f_classif)(Z, y)[0])])


def mutual_information(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    Z = TableEncoder("ordinal", keep_gaps=False).fit_transform(X)
    score = fs.mutual_info_regression if numeric else fs.mutual_info_classif
    is_discrete = np.array([dtype.kind not in "iuf" for dtype in X.dtypes])
    return _falling(score(Z, y, discrete_features=is_discrete, random_state=0))


def forest(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    model = (RandomForestRegressor if numeric else RandomForestClassifier)(random_state=0)
    return _falling(model.fit(TableEncoder("ordinal").fit_transform(X), y).feature_importances_)


def rfe(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    """A fifth of what is left goes in each round, and of the last 50 one at a time."""
    Z, sources = _one_hot(X)
    model: Any = Ridge() if numeric else LogisticRegression(max_iter=1000)
    order, left = np.arange(Z.shape[1]), Z.shape[1]
    while left > 1:
        kept, step = (int(0.8 * left), left) if left > 50 else (1, 1)
        ranks = (
            fs.RFE(model, n_features_to_select=kept, step=step).fit(Z[:, order[:left]], y).ranking_
        )
        order[:left], left = order[:left][np.argsort(ranks, kind="stable")], kept
    return pd.unique(sources[order])


def mrmr_selection(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    Z, sources = _one_hot(X)
    pick = mrmr.mrmr_regression if numeric else mrmr.mrmr_classif
    n_parts = MOST_PICKS if len(sources) == X.shape[1] else 3 * MOST_PICKS
    picked = pick(pd.DataFrame(Z), pd.Series(y), K=n_parts, n_jobs=1, show_progress=False)
    return pd.unique(np.concatenate([sources[picked], f_test(X, y, numeric)]))


def _for_lightgbm(X: pd.DataFrame) -> pd.DataFrame:
    """With native categories and missing values, under names that it takes."""
    Z = TableEncoder("ordinal", max_categories=255).set_output(transform="pandas").fit_transform(X)
    return Z.set_axis([f"x{position}" for position in range(X.shape[1])], axis=1)


def _lightgbm(Z: pd.DataFrame, y: np.ndarray, numeric: bool) -> Any:
    kind = lightgbm.LGBMRegressor if numeric else lightgbm.LGBMClassifier
    return kind(importance_type="gain", n_jobs=1, random_state=0, verbose=-1).fit(Z, y)


def lightgbm_gain(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    return _falling(_lightgbm(_for_lightgbm(X), y, numeric).feature_importances_)


def lightgbm_elimination(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    """By hand, since `RFE` would turn the categories into numbers. The steps are `tree_gain`'s."""
    Z, order = _for_lightgbm(X), np.arange(X.shape[1])
    for size in list_sizes(X.shape[1], ONE_BY_ONE):
        gains = _lightgbm(Z.iloc[:, order[:size]], y, numeric).feature_importances_
        order[:size] = order[:size][_falling(gains)]
    return order


def shap_values(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    """The mean absolute SHAP value of LightGBM, on the training rows."""
    Z = _for_lightgbm(X)
    values = np.abs(shap.TreeExplainer(_lightgbm(Z, y, numeric)).shap_values(Z))
    return _falling(values.reshape(*Z.shape, -1).mean(axis=(0, 2)))


def lasso(X: pd.DataFrame, y: np.ndarray, numeric: bool) -> np.ndarray:
    """In the order in which columns enter the path. Classes are one 0/1 output each."""
    Z, sources = _one_hot(X)
    Z = (Z - Z.mean(axis=0)) / np.maximum(Z.std(axis=0), 1e-12)
    targets = y if numeric else np.squeeze(pd.get_dummies(y, drop_first=len(set(y)) == 2))
    targets = np.asarray(targets, float)
    path = np.abs(lasso_path(Z, targets - targets.mean(axis=0))[1])
    path = path if path.ndim == 2 else path.sum(axis=0)
    entries = np.where(path.any(axis=1), (path > 0).argmax(axis=1), path.shape[1] - 1)
    return pd.unique(sources[np.lexsort((-path[np.arange(len(path)), entries], entries))])


PEERS = {
    "scikit-learn's F-test": f_test,
    "mutual information": mutual_information,
    "forest importances": forest,
    "`RFE`": rfe,
    "mrmr-selection": mrmr_selection,
    "LightGBM's gain": lightgbm_gain,
    "LightGBM's elimination": lightgbm_elimination,
    "SHAP values": shap_values,
    "the lasso": lasso,
}
