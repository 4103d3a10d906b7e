"""The two types of target: classes as codes, and numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from sklearn import model_selection

from skfrank._runtime.jit import as_kernel_array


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
    def varies(self) -> bool:
        """Whether there is anything to tell apart."""
        return bool(np.count_nonzero(self.counts) > 1)

    @property
    def has_tiny_class(self) -> bool:
        """Whether a class has under 5 rows, among the over 10,000 at which boosting splits each."""
        return len(self.codes) > 10_000 and bool(((self.counts > 0) & (self.counts < 5)).any())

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
    def splitter(n_folds: int, grouped: bool) -> Any:
        if grouped:
            return model_selection.StratifiedGroupKFold(n_folds)
        return model_selection.StratifiedKFold(n_folds)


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
    has_tiny_class: ClassVar[bool] = False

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
    def varies(self) -> bool:
        return bool((self.values != self.values[:1]).any())

    def take_rows(self, rows: np.ndarray) -> NumericTarget:
        return NumericTarget(self.values[rows])

    def with_plain_labels(self) -> NumericTarget:
        return self

    @staticmethod
    def splitter(n_folds: int, grouped: bool) -> Any:
        return model_selection.GroupKFold(n_folds) if grouped else model_selection.KFold(n_folds)


Target = ClassTarget | NumericTarget
