"""A linear model's score for a column: the standard deviation of what it adds to the prediction.

A coefficient alone depends on the column's units. And for a column that an encoder has split, such
as a category, adding up the coefficients would favour many categories, whatever they say.
"""

from typing import Any

import numpy as np
from scipy import sparse


def standard_deviations(X: Any) -> np.ndarray:
    """Of each column of an array or a sparse matrix."""
    if not sparse.issparse(X):
        return np.asarray(np.nanstd(np.asarray(X, np.float64), axis=0))
    X = sparse.csr_array(X, dtype=np.float64)
    return np.asarray(np.sqrt(np.maximum(X.power(2).mean(axis=0) - X.mean(axis=0) ** 2, 0)))


def block_scores(
    model: Any,
    X: Any,
    sources: np.ndarray,
    y: np.ndarray | None,
    weights: np.ndarray | None,
) -> np.ndarray:
    """Each source column's score, summed over the model's outputs.

    X holds rows as the model gets them. With their `y`, a block loses the variance that its
    further inputs would earn from noise alone.
    """
    coefficients = model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_
    coefficients = np.atleast_2d(coefficients)
    scores = np.bincount(sources, np.abs(coefficients).sum(axis=0) * standard_deviations(X))
    if len(scores) == len(sources) or sparse.issparse(X) or sparse.issparse(model.coef_):
        return scores
    inputs = np.asarray(X, np.float64)
    noise = 0.0 if y is None else _noise_variance(model, X, y, weights)
    for column in np.flatnonzero(np.bincount(sources) > 1):
        block = inputs[:, sources == column]
        variances = np.var(block @ coefficients[:, sources == column].T, axis=0)
        # One-hot inputs add up to 1, so one of them is no degree of freedom.
        n_free = block.shape[1] - (np.ptp(block.sum(axis=1)) < 1e-9)
        scores[column] = np.sqrt(np.maximum(variances - (n_free - 1) * noise, 0)).sum()
    return scores


def _noise_variance(model: Any, X: Any, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """(outputs,): the variance of a useless input's contribution, by the sandwich formula."""
    linear = np.asarray(X, np.float64) @ np.atleast_2d(model.coef_).T
    if not hasattr(model, "classes_"):
        truth, fitted = y[:, None], np.reshape(model.predict(X), (-1, 1))
    else:
        truth = (y[:, None] == model.classes_)[:, -linear.shape[1] :].astype(float)
        if hasattr(model, "predict_proba"):
            fitted = model.predict_proba(X)[:, -linear.shape[1] :]
        else:
            fitted = (np.clip(linear + model.intercept_, -1, 1) + 1) / 2
    linear -= linear.mean(axis=0)
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    with np.errstate(divide="ignore", invalid="ignore"):  # every coefficient may be 0
        slopes = (linear * fitted).sum(axis=0) / (linear**2).sum(axis=0)
        return np.asarray(np.nan_to_num(shares**2 @ (truth - fitted) ** 2 / slopes**2, posinf=0))
