"""A ridge model that grows by a block at a time, and knows its leave-one-out error.

With every row multiplied by the root of its weight, let A = I - QᵀQ be the matrix that turns the
targets Y into the residuals R = YA. Leaving row i out, its residual is Rᵢ / Aᵢᵢ. At first Q is
one line, for the intercept, which has no penalty. A block B adds the lines U = L⁻¹BA to Q, where
LLᵀ = penalty I + BABᵀ, and so takes (YUᵀ)U from R. No rows x rows matrix is needed.

As in a block, the last axis of every array is the table's rows.
"""

from collections.abc import Callable

import numpy as np

from skfrank._scores.forward.trial import LEAST_DIAGONAL, Pick, Trial, try_blocks
from skfrank._scores.weights import in_safe_range
from skfrank._table import Target

PENALTY = 30.0  # less overfits wide tables; more favours columns that repeat each other


class GrowingRidge:
    """`error` is the weighted sum of squared leave-one-out residuals, over all outputs."""

    def __init__(self, target: Target, weights: np.ndarray | None) -> None:
        outputs, weights = target.outputs(), in_safe_range(weights)
        # Weights have a mean of 1, so that their unit does not change the penalty.
        self._roots = None if weights is None else np.sqrt(weights / weights.mean())
        n_rows = outputs.shape[1]
        self._lines = self._weighted(np.full((1, n_rows), n_rows**-0.5))  # Q
        self._diagonal = 1 - self._lines[0] ** 2  # of A
        outputs = self._weighted(outputs)
        outputs -= outputs @ self._lines.T * self._lines
        self._residuals = np.ascontiguousarray(outputs)
        self._measure()
        no_lines = np.empty((0, n_rows))
        self._no_pick = self._last_pick = Pick(no_lines, np.empty((len(outputs), 0)), no_lines)
        self._n_added = 0
        self._remembered: dict[int, tuple[int, Trial]] = {}  # by key, with the blocks added then

    def errors_with(
        self, make_blocks: Callable[[], np.ndarray], is_open: np.ndarray, key: int | None = None
    ) -> np.ndarray:
        """The error if each open one of some blocks, (columns, width, rows), alone were added.

        Blocks with a `key` of their own take as much memory again, and less time at the next pick.
        """
        if key in self._remembered and self._remembered[key][0] == self._n_added - 1:
            trial, pick = self._remembered[key][1], self._last_pick
        else:
            trial, pick = self._trial(self._weighted(make_blocks())), self._no_pick
        if key is not None:
            self._remembered[key] = self._n_added, trial
        return try_blocks(trial, pick, self._residuals, self._diagonal, is_open)

    def add(self, block: np.ndarray) -> None:
        block = self._weighted(block)
        (unexplained,), (gram,), (crosses,) = self._trial(block[None])
        whitening = np.linalg.inv(np.linalg.cholesky(gram))
        lines, effects = whitening @ unexplained, crosses @ whitening.T
        self._diagonal = self._diagonal - np.einsum("ir,ir->r", lines, lines)
        self._residuals -= effects @ lines
        self._measure()
        self._n_added, self._last_pick = self._n_added + 1, Pick(lines, effects, whitening @ block)
        self._lines = np.concatenate([self._lines, lines])
        if len(self._lines) > 1.5 * block.shape[1]:
            # As many lines as rows give the same QᵀQ, so later picks cost no more.
            self._lines = np.asarray(np.linalg.qr(self._lines, mode="r"))

    def _trial(self, blocks: np.ndarray) -> Trial:
        unexplained = _times(_times(blocks, self._lines.T), self._lines)
        np.subtract(blocks, unexplained, out=unexplained)
        grams = unexplained @ blocks.transpose(0, 2, 1) + PENALTY * np.eye(blocks.shape[1])
        crosses = _times(blocks, self._residuals.T).transpose(0, 2, 1)
        return Trial(unexplained, grams, np.ascontiguousarray(crosses))

    def _weighted(self, values: np.ndarray) -> np.ndarray:
        return values if self._roots is None else values * self._roots

    def _measure(self) -> None:
        squares = np.einsum("or,or->r", self._residuals, self._residuals)
        self.error = float((squares / np.maximum(self._diagonal, LEAST_DIAGONAL) ** 2).sum())


def _times(stack: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`stack @ matrix` as one product, which is much faster than one for each column."""
    return (stack.reshape(-1, stack.shape[2]) @ matrix).reshape(*stack.shape[:2], -1)
