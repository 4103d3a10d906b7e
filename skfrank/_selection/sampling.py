"""The random draws of the selectors that test against chance. They move whole groups."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skfrank._table import Dataset


def draw_seeds(random_state: Any, count: int) -> list[int]:
    """One for each task, so that no result depends on which worker runs it."""
    return list(check_random_state(random_state).randint(2**31 - 1, size=count).tolist())


class Units:
    """What is independent in a table: its groups, or without groups its rows."""

    def __init__(self, data: Dataset) -> None:
        self.are_rows = not data.is_grouped
        self.of_row = data.units
        self._sizes = np.bincount(self.of_row)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._by_unit = np.argsort(self.of_row, kind="stable")
        self._places = np.argsort(self._by_unit) - self._starts[self.of_row]  # within the unit
        self.first_rows = self._by_unit[self._starts]

    def __len__(self) -> int:
        return len(self._sizes)

    def are_mixed(self, data: Dataset) -> bool:
        """Whether most rows are in one of the user's groups within which the target varies."""
        target = data.target.as_numbers
        differs = target != target[self.first_rows[self.of_row]]
        is_mixed = np.bincount(self.of_row, differs) > 0
        return data.groups is not None and is_mixed[self.of_row].mean() >= 0.5

    def permutations(self, random: np.random.Generator, count: int) -> np.ndarray:
        """(count, rows): each unit takes the rows of another, from the start again if too few."""
        donors = random.permuted(np.tile(np.arange(len(self)), (count, 1)), axis=1)
        if self.are_rows:
            return donors
        donors = donors[:, self.of_row]
        return np.asarray(self._by_unit[self._starts[donors] + self._places % self._sizes[donors]])

    def permutations_within(self, random: np.random.Generator, count: int) -> np.ndarray:
        """(count, rows): each row takes another of its own unit."""
        shuffled = np.argsort(self.of_row + random.random((count, len(self.of_row))), axis=1)
        return np.asarray(shuffled[:, np.argsort(self._by_unit)])

    def half(self, random: np.random.Generator, data: Dataset) -> np.ndarray:
        """The rows of half of the units: for classes, of half of those that start with each."""
        units = random.permutation(len(self))
        units = units[np.argsort(data.target.strata[self.first_rows[units]], kind="stable")]
        return np.flatnonzero(np.isin(self.of_row, units[random.integers(2) :: 2]))
