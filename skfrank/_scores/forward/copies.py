"""Columns that only repeat a pick.

Ridge regression would gain from one, since two copies of an input share its penalty.
"""

import numpy as np

from skfrank._base import NOISE


class PickedBlocks:
    """A block is a *copy* if each of its inputs is a linear function of one pick's inputs."""

    def __init__(self) -> None:
        self._bases: list[np.ndarray] = []  # orthonormal lines, for each pick

    def add(self, block: np.ndarray) -> None:
        vectors, sizes, _ = np.linalg.svd(_centred(block).T, full_matrices=False)
        self._bases.append(vectors.T[sizes > NOISE * sizes[0]])

    def has_copy_of(self, block: np.ndarray) -> bool:
        centred = _centred(block)
        nearly_all = (1 - NOISE) * np.vdot(centred, centred)
        return any(np.vdot(part := basis @ centred.T, part) >= nearly_all for basis in self._bases)


def _centred(block: np.ndarray) -> np.ndarray:
    return np.asarray(block - block.mean(axis=1, keepdims=True))
