"""The kinds of target: classes as codes, and numbers.

Each answers for itself how folds are stratified, which metric is the default, how to guess without
a column, and which numbers a linear model fits. `NumericTarget` has the same methods as
`ClassTarget`, where they are explained. `survival.py` has a third kind.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from sklearn import model_selection
from sklearn.dummy import DummyClassifier, DummyRegressor

from skfrank._base import listing
from skfrank._runtime.jit import as_kernel_array
from skfrank._table.bulk import MOST_WILD, find_bulk


@dataclass(frozen=True, eq=False)
class ClassTarget:
    """Classes as codes.

    Attributes
    ----------
    codes : int64, (rows,)
        Positions in `classes`. After `take_rows` a class may have no row.
    classes : (classes,)
        The labels that occur in the whole table, in the order that settles ties.
    declared : (declared classes,)
        The same with the labels that a categorical y declares and never uses.
    """

    codes: np.ndarray
    classes: np.ndarray
    declared: np.ndarray

    type: ClassVar[str] = "classes"
    default_scoring: ClassVar[str] = "accuracy"
    guesser: ClassVar[Any] = DummyClassifier

    def __post_init__(self) -> None:
        object.__setattr__(self, "codes", as_kernel_array(self.codes, np.int64))

    def __reduce__(self) -> Any:
        return ClassTarget, (self.codes, self.classes, self.declared)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @cached_property
    def counts(self) -> np.ndarray:
        """int64, (classes,): the rows in each class."""
        return np.bincount(self.codes, minlength=self.n_classes).astype(np.int64)

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self.codes]

    @cached_property
    def as_numbers(self) -> np.ndarray:
        """Each row's class as its place among the sorted labels."""
        return np.argsort(np.argsort(self.classes, kind="stable"))[self.codes]

    @property
    def truth(self) -> np.ndarray:
        """What a metric's formula sets the predictions against."""
        return self.as_numbers

    @property
    def varies(self) -> bool:
        """Whether there is anything to tell apart."""
        return bool(np.count_nonzero(self.counts) > 1)

    @property
    def has_tiny_class(self) -> bool:
        """Whether a class has under 5 rows, among the over 10,000 at which boosting splits each."""
        return len(self.codes) > 10_000 and bool(((self.counts > 0) & (self.counts < 5)).any())

    @property
    def balanced_scoring(self) -> str:
        """The default metric where columns are chosen, under which a rare class counts too."""
        return "roc_auc" if self.n_classes == 2 else "roc_auc_ovr"

    @property
    def is_lopsided(self) -> bool:
        """Whether one class has three quarters of the rows."""
        return bool(self.counts.max() >= 0.75 * len(self.codes))

    @property
    def sorted_classes(self) -> np.ndarray:
        return np.sort(self.classes)

    @property
    def strata(self) -> np.ndarray:
        """For each row, the set of rows of which every sample should hold its share."""
        return self.as_numbers

    def levels_of(self, units: np.ndarray) -> np.ndarray:
        """What to sort rows or groups by, before dealing them out: here their rarest class."""
        rarity = np.argsort(np.argsort(np.bincount(self.as_numbers), kind="stable"))
        levels = np.full(units.max() + 1, len(rarity))
        np.minimum.at(levels, units, rarity[self.as_numbers])
        return levels

    def needed_in_every_test(self) -> dict[tuple[str, str], np.ndarray]:
        """Masks of the rows without which a fold cannot be scored, by the words of a message."""
        present = np.flatnonzero(self.counts)
        if len(present) > 2:
            return {}
        subjects = {code: f"The class {listing([self.classes[code]])}" for code in present}
        return {(subjects[code], "of each class"): self.codes == code for code in present}

    def can_test_on(self, rows: np.ndarray) -> bool:
        """ROC AUC needs both of two classes. The metrics of more classes take any rows."""
        return len(rows) > 0 if np.count_nonzero(self.counts) > 2 else self.take_rows(rows).varies

    def outputs(self) -> np.ndarray:
        """(outputs, rows), for least squares: 0 and 1 for each class, or for the first of two."""
        present = np.flatnonzero(self.counts)
        if len(present) == 2:
            present = present[:1]
        return (self.codes == present[:, None]).astype(float)

    def tamed(self) -> ClassTarget:
        """The same, but no few rows can outweigh all the others."""
        return self

    def describe(self) -> str:
        counts = self.counts
        if len(counts) <= 4:
            return ", ".join(map("{} ({:,} rows)".format, self.classes, counts))
        return f"{len(counts):,} classes of {counts.min():,} to {counts.max():,} rows"

    def take_rows(self, rows: np.ndarray) -> ClassTarget:
        return replace(self, codes=self.codes[rows])

    def without_empty_classes(self) -> ClassTarget:
        has_rows = self.counts > 0
        codes = (np.cumsum(has_rows) - 1)[self.codes]
        return ClassTarget(codes, self.classes[has_rows], self.declared)

    def sorted_codes(self) -> np.ndarray:
        """The codes of the classes that have rows, in the order of scikit-learn's `classes_`."""
        order = np.argsort(self.classes, kind="stable")
        return order[self.counts[order] > 0]

    def with_plain_labels(self) -> ClassTarget:
        """The same classes under labels that scikit-learn takes, which sort as these do.

        It refuses intervals, dates as objects, and fractions; they become 0, 1, ...
        """
        if are_plain(self.declared):
            return self
        number_of = {label: number for number, label in enumerate(sorted(self.declared.tolist()))}
        classes, declared = (
            np.array([number_of[label] for label in labels.tolist()])
            for labels in (self.classes, self.declared)
        )
        return ClassTarget(self.codes, classes, declared)

    @staticmethod
    def splitter(n_folds: int, grouped: bool, shuffle: bool = False, seed: Any = None) -> Any:
        """scikit-learn's usual one."""
        kind = model_selection.StratifiedGroupKFold if grouped else model_selection.StratifiedKFold
        return kind(n_folds, shuffle=shuffle, random_state=seed)


def are_plain(labels: np.ndarray) -> bool:
    """Whether scikit-learn takes these as classes: text, bools or whole numbers."""
    return all(
        isinstance(label, str | int) or (isinstance(label, float) and label.is_integer())
        for label in labels.tolist()
    )


@dataclass(frozen=True, eq=False)
class NumericTarget:
    """A finite number for each row."""

    values: np.ndarray  # float64, (rows,)

    type: ClassVar[str] = "numeric"
    default_scoring: ClassVar[str] = "r2"
    balanced_scoring: ClassVar[str] = "r2"
    guesser: ClassVar[Any] = DummyRegressor
    has_tiny_class: ClassVar[bool] = False
    is_lopsided: ClassVar[bool] = False
    sorted_classes: ClassVar[None] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", as_kernel_array(self.values, np.float64))

    def __reduce__(self) -> Any:
        return NumericTarget, (self.values,)

    @property
    def labels(self) -> np.ndarray:
        return self.values.copy()  # other libraries' code may write to what it is given

    @property
    def as_numbers(self) -> np.ndarray:
        return self.values

    @property
    def truth(self) -> np.ndarray:
        return self.values

    @property
    def varies(self) -> bool:
        return bool((self.values != self.values[:1]).any())

    @property
    def strata(self) -> np.ndarray:
        return np.zeros(len(self.values), np.int64)

    def levels_of(self, units: np.ndarray) -> np.ndarray:
        return np.bincount(units, self.values / np.abs(self.values).max()) / np.bincount(units)

    def needed_in_every_test(self) -> dict[tuple[str, str], np.ndarray]:
        return {}

    def can_test_on(self, rows: np.ndarray) -> bool:
        return self.take_rows(rows).varies

    def outputs(self) -> np.ndarray:
        values = self.tamed().values
        # Scaled exactly, so that squares cannot overflow, and shifted, so that a constant is 0.
        scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
        return np.asarray(scaled - scaled.min())[None]

    def tamed(self) -> NumericTarget:
        """Clipped at its fences, unless so much lies beyond them that it is no mishap or tail."""
        _, _, low, high = find_bulk(np.sort(self.values)[None])
        clipped = np.clip(self.values, low, high)
        return NumericTarget(clipped) if 0 < np.mean(clipped != self.values) <= MOST_WILD else self

    def describe(self) -> str:
        return f"numbers from {self.values.min():g} to {self.values.max():g}"

    def take_rows(self, rows: np.ndarray) -> NumericTarget:
        return NumericTarget(self.values[rows])

    def without_empty_classes(self) -> NumericTarget:
        return self

    def with_plain_labels(self) -> NumericTarget:
        return self

    @staticmethod
    def splitter(n_folds: int, grouped: bool, shuffle: bool = False, seed: Any = None) -> Any:
        kind = model_selection.GroupKFold if grouped else model_selection.KFold
        return kind(n_folds, shuffle=shuffle, random_state=seed)


Target = ClassTarget | NumericTarget
