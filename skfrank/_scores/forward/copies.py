"""Columns that only repeat a pick.

Ridge regression would gain from one, since two copies of an input share its penalty.
"""

import numpy as np

from skfrank._base import NOISE


class PickedBlocks:
    """A block is a *copy* if each of its inputs is a linear function of one pick's inputs."""

    def __init__(self) -> None:
        self._lines: np.ndarray | None = None  # orthonormal within each pick
        self._starts: list[int] = []  # of each pick's lines

    def add(self, block: np.ndarray) -> None:
        vectors, sizes, _ = np.linalg.svd(_centred(block).T, full_matrices=False)
        basis = vectors.T[sizes > NOISE * sizes[0]]
        if len(basis):
            self._starts.append(0 if self._lines is None else len(self._lines))
            self._lines = basis if self._lines is None else np.vstack([self._lines, basis])

    def has_copy_of(self, block: np.ndarray) -> bool:
        if self._lines is None:
            return False
        centred = _centred(block)
        explained = np.add.reduceat(((self._lines @ centred.T) ** 2).sum(axis=1), self._starts)
        return bool(explained.max() >= (1 - NOISE) * np.vdot(centred, centred))


def _centred(block: np.ndarray) -> np.ndarray:
    return np.asarray(block - block.mean(axis=1, keepdims=True))
