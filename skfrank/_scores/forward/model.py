"""A ridge model that grows by a block at a time, and knows its leave-one-out error.

With every row multiplied by the root of its weight, let A = I - QᵀQ be the matrix that turns the
targets Y into the residuals R = YA. Leaving row i out, its residual is Rᵢ / Aᵢᵢ. At first Q is
one line, for the intercept, which has no penalty. A block B adds the lines U = L⁻¹BA to Q, where
LLᵀ = penalty I + BABᵀ, and so takes (YUᵀ)U from R. No rows x rows matrix is needed.

As in a block, the last axis of every array is the table's rows.
"""

import numpy as np

from skfrank._scores.weights import in_safe_range
from skfrank._table import ClassTarget, Target

PENALTY = 30.0  # less overfits wide tables; more favours columns that repeat each other
_LEAST_DIAGONAL = 1e-12  # for a row with nearly all the weight, rounding can leave 0 or less


class GrowingRidge:
    """`error` is the weighted sum of squared leave-one-out residuals, over all outputs."""

    def __init__(self, target: Target, weights: np.ndarray | None) -> None:
        outputs, weights = _outputs(target), in_safe_range(weights)
        # Weights have a mean of 1, so that their unit does not change the penalty.
        self._roots = None if weights is None else np.sqrt(weights / weights.mean())
        n_rows = outputs.shape[1]
        self._lines = self._weighted(np.full((1, n_rows), n_rows**-0.5))  # Q
        self._diagonal = 1 - self._lines[0] ** 2  # of A
        outputs = self._weighted(outputs)
        outputs -= outputs @ self._lines.T * self._lines
        self._set_residuals(outputs)
        self._n_added, self._newest_lines = 0, self._lines
        self._remembered: dict[int, tuple[int, np.ndarray]] = {}  # key: (blocks added then, BA)

    def errors_with(self, blocks: np.ndarray, key: int | None = None) -> np.ndarray:
        """The error if each of `blocks`, (columns, width, rows), alone were added.

        Blocks with a `key` of their own take as much memory again, and less time at the next pick.
        """
        lines, effects = self._solve(blocks, key)
        width, n_outputs = effects.shape[1:]
        if n_outputs <= width:
            residuals = self._residuals - np.einsum("cio,cir->cor", effects, lines)
            squares = _row_products(residuals, residuals)
        else:
            # The same squares multiplied out, which spares a table of columns x classes x rows.
            change = effects @ effects.transpose(0, 2, 1) @ lines
            change -= _times(2 * effects, self._residuals)
            squares = self._squares + _row_products(lines, change)
        return _held_out_error(squares, self._diagonal - _row_products(lines, lines))

    def add(self, block: np.ndarray) -> None:
        (lines,), (effects,) = self._solve(block[None])
        self._diagonal = self._diagonal - (lines**2).sum(axis=0)
        self._set_residuals(self._residuals - effects.T @ lines)
        self._n_added, self._newest_lines = self._n_added + 1, lines
        self._lines = np.concatenate([self._lines, lines])
        if len(self._lines) > 1.5 * block.shape[1]:
            # As many lines as rows give the same QᵀQ, so later picks cost no more.
            self._lines = np.asarray(np.linalg.qr(self._lines, mode="r"))

    def _solve(self, blocks: np.ndarray, key: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """U and UYᵀ for each block."""
        blocks = self._weighted(blocks)
        unexplained = self._unexplained(blocks, key)
        grams = unexplained @ blocks.transpose(0, 2, 1) + PENALTY * np.eye(blocks.shape[1])
        whitening = _inverse_factors(grams)
        return whitening @ unexplained, whitening @ _times(blocks, self._residuals.T)

    def _unexplained(self, blocks: np.ndarray, key: int | None) -> np.ndarray:
        """BA. If it is known from before the last pick, only that pick's lines are taken off."""
        before, lines = blocks, self._lines
        if key in self._remembered and self._remembered[key][0] == self._n_added - 1:
            before, lines = self._remembered[key][1], self._newest_lines
        unexplained = _times(_times(blocks, lines.T), lines)
        np.subtract(before, unexplained, out=unexplained)
        if key is not None:
            self._remembered[key] = self._n_added, unexplained
        return unexplained

    def _weighted(self, values: np.ndarray) -> np.ndarray:
        return values if self._roots is None else values * self._roots

    def _set_residuals(self, residuals: np.ndarray) -> None:
        self._residuals, self._squares = residuals, np.einsum("or,or->r", residuals, residuals)
        self.error = float(_held_out_error(self._squares, self._diagonal))


def _outputs(target: Target) -> np.ndarray:
    """(outputs, rows): the number, or 0 and 1 for each class."""
    if isinstance(target, ClassTarget):
        present = np.flatnonzero(target.counts)
        # The second of two classes has the same errors as the first.
        return (target.codes == present[: 1 if len(present) == 2 else None, None]).astype(float)
    # Scaled exactly, so that squares cannot overflow, and shifted, so that a constant is 0.
    scaled = np.ldexp(target.values, -np.frexp(np.abs(target.values).max())[1])
    return np.asarray(scaled - scaled.min())[None]


def _inverse_factors(grams: np.ndarray) -> np.ndarray:
    """L⁻¹ for each matrix LLᵀ. For many small ones, calling LAPACK costs more than the sums."""
    width = grams.shape[1]
    if len(grams) < 16 * width**2:
        return np.asarray(np.linalg.inv(np.linalg.cholesky(grams)))
    # Gaussian elimination that turns LLᵀ into Lᵀ turns the identity beside it into L⁻¹.
    both = np.zeros((width, 2 * width, len(grams)))
    both[:, :width], both[:, width:] = grams.transpose(1, 2, 0), np.eye(width)[:, :, None]
    for line in range(width):
        both[line] /= np.sqrt(both[line, line])
        both[line + 1 :] -= both[line, line + 1 : width, None] * both[line]
    return np.ascontiguousarray(both[:, width:].transpose(2, 0, 1))


def _times(stack: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`stack @ matrix` as one product, which is much faster than one for each column."""
    return (stack.reshape(-1, stack.shape[2]) @ matrix).reshape(*stack.shape[:2], -1)


def _row_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("cir,cir->cr", first, second))


def _held_out_error(squares: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    return np.asarray((squares / np.maximum(diagonal, _LEAST_DIAGONAL) ** 2).sum(axis=-1))
