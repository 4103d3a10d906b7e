"""The blend's linear part: ridge, on any subset of its inputs.

For classes, ridge fits codes of the classes, and Bayes's rule with normal errors turns its outputs
into probabilities. That is penalised linear discriminant analysis (Hastie, Buja and Tibshirani
1995), in which a middle class is not masked by its neighbours.
"""

import numpy as np
from scipy.linalg import lapack

PENALTY = 10.0
LEAST_ERROR = 1e-3  # of a code's variance, so that classes that lie apart keep finite odds
MOST_IN_GRAM = 600  # inputs whose products are kept, though the rows are fewer


class Ridge:
    """`inputs` are centred, and `targets` are the number, or 0 and 1 for each class."""

    def __init__(self, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> None:
        self._total = weights.sum()
        self._means = targets @ weights / self._total
        self._codes = np.ones((1, 1)) if len(targets) == 1 else _class_codes(self._means)
        roots = np.sqrt(weights)
        self._outputs = self._codes.T @ (targets - self._means[:, None]) * roots
        inputs = inputs * roots
        self._crosses = inputs @ self._outputs.T
        self._has_gram = len(inputs) <= max(len(weights), MOST_IN_GRAM)
        self._products = inputs @ inputs.T if self._has_gram else inputs

    def fit(self, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slopes (outputs, inputs) and the intercepts: of the number, or of the log odds."""
        slopes, n_fitted = self._solve(which)
        if len(self._means) == 1:  # a number; or one class, whose odds do not matter
            return slopes.T, self._means
        explained = slopes.T @ self._crosses[which] + PENALTY * slopes.T @ slopes
        errors = np.eye(len(explained)) - explained / self._total
        # On new rows they are larger, by about this much (generalised cross-validation).
        errors /= max(1 - (n_fitted + 1) / self._outputs.shape[1], 1e-6) ** 2
        sizes, directions = np.linalg.eigh(errors)
        precisions = 1 / np.clip(sizes, LEAST_ERROR, 1.0)
        codes = self._codes @ directions
        intercepts = np.log(self._means) - codes**2 @ (precisions - 1) / 2
        return codes * precisions @ (slopes @ directions).T, intercepts

    def _solve(self, which: np.ndarray) -> tuple[np.ndarray, float]:
        """The slopes (inputs, codes), and how many parameters they amount to."""
        if not len(which):
            return self._crosses[which], 0.0
        if self._has_gram:
            inverse = _penalised_inverse(self._products[which[:, None], which])
            slopes = inverse @ self._crosses[which]
        elif len(which) <= self._outputs.shape[1]:
            inverse = _penalised_inverse(self._products[which] @ self._products[which].T)
            slopes = inverse @ self._crosses[which]
        else:  # with more inputs than rows, the rows' products are the smaller matrix
            inputs = self._products[which]
            inverse = _penalised_inverse(inputs.T @ inputs)
            slopes = inputs @ (inverse @ self._outputs.T)
        return slopes, len(inverse) - PENALTY * inverse.trace()


def _class_codes(shares: np.ndarray) -> np.ndarray:
    """(classes, classes - 1): numbers for the classes, with means 0, variances 1 and no link."""
    roots = np.sqrt(shares)
    return np.asarray(np.linalg.qr(roots[:, None], mode="complete")[0][:, 1:] / roots[:, None])


def _penalised_inverse(products: np.ndarray) -> np.ndarray:
    products.flat[:: len(products) + 1] += PENALTY
    factor, _ = lapack.dpotrf(products.T, lower=True, overwrite_a=True)
    whitening, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
    return np.asarray(whitening.T @ whitening)
