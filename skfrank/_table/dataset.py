"""`Dataset`: a table with its target, groups and weights. It holds no request."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import pandas as pd

from skfrank._base import DataWarning, counted, listing, option, warn
from skfrank._table import frames, per_row
from skfrank._table.encode import encode_table
from skfrank._table.survival import SurvivalTarget, read_outcomes, why_constant
from skfrank._table.table import Table
from skfrank._table.target_type import Hint
from skfrank._table.targets import ClassTarget, NumericTarget, Target


class ConstantTargetError(ValueError):
    """There is only one class, or one number, so nothing can be ranked."""


@dataclass(frozen=True, eq=False)
class Source:
    """The user's X. Marking columns takes long on a wide table, and few methods ask for it."""

    given: Any
    marked: dict[int, np.ndarray] = field(default_factory=dict)  # as `Table.categories`

    @cached_property
    def X(self) -> Any:
        if not self.marked:
            return self.given
        return frames.mark_categorical(self.given, self.marked, frames.column_names(self.given))

    @cached_property
    def ordered(self) -> set[str]:
        """The names of the categories that declare an order."""
        return set(frames.column_names(self.given)[frames.ordered_columns(self.given)])


@dataclass(frozen=True, eq=False)
class Dataset:
    """skfrank's methods read `table` and `target`; other libraries' are given `X` and `y`."""

    table: Table
    target: Target
    named: bool  # whether the user named the columns
    source: Source
    y_dtype: Any = None  # None unless the user's y was a pandas Series or Categorical
    groups: np.ndarray | None = None  # (rows,), under the user's own labels
    weights: np.ndarray | None = None  # float64, (rows,)
    rows: np.ndarray | None = None  # slices of `source`, put off until someone asks for `X`
    columns: np.ndarray | None = None
    time: np.ndarray | None = None  # float64, (rows,), if folds must go forward in it
    time_name: str | None = None  # of the column that it comes from
    # What `examine_rows` has found.
    is_examined: bool = False
    copies: np.ndarray | None = None  # int64, (rows,): a code that copies of a row share
    follows: bool = False  # whether each row follows the one before: in `time`, or as they stand
    spells: np.ndarray | None = None  # int64, (rows,): runs of one class, if columns drift too

    @property
    def X(self) -> Any:
        """The user's columns as they came, but `category` where `categorical_features` says."""
        X = self.source.X
        X = X if self.columns is None else frames.take_columns(X, self.columns)
        return X if self.rows is None else frames.take_rows(X, self.rows)

    @property
    def y(self) -> Any:
        """The target: a Series beside X's index if the user's was one, otherwise an array."""
        if self.y_dtype is None:
            return self.target.labels
        X = self.source.X
        index = X.index if isinstance(X, pd.DataFrame) else None
        if index is not None and self.rows is not None:
            index = index[self.rows]
        return pd.Series(self.target.labels, index=index, dtype=self.y_dtype)

    @property
    def classes(self) -> ClassTarget:
        """The target, for code that only classes reach."""
        assert isinstance(self.target, ClassTarget)
        return self.target

    @property
    def is_numeric(self) -> bool:
        """Whether rankers and models read the target as numbers, as they do a survival time."""
        return isinstance(self.target, NumericTarget)

    @property
    def is_survival(self) -> bool:
        return isinstance(self.target, SurvivalTarget)

    @property
    def survival(self) -> SurvivalTarget:
        """The target, for code that only a survival time reaches."""
        assert isinstance(self.target, SurvivalTarget)
        return self.target

    @property
    def group_codes(self) -> np.ndarray | None:
        """Of the groups, or else of the sets of copies. They sort as the user's labels do."""
        labels = self.copies if self.groups is None else self.groups.astype(object)
        return None if labels is None else pd.factorize(labels, sort=True)[0]

    @property
    def is_grouped(self) -> bool:
        return self.groups is not None or self.copies is not None

    @property
    def units(self) -> np.ndarray:
        """For each row, a code for what a fold takes whole: its group, or else the row itself."""
        codes = self.group_codes
        return np.arange(self.table.n_rows) if codes is None else codes

    @property
    def weighted_rows(self) -> np.ndarray:
        """All but those of weight 0."""
        if self.weights is None:
            return np.arange(self.table.n_rows)
        return np.flatnonzero(self.weights)

    def take_rows(self, rows: np.ndarray) -> Dataset:
        return replace(
            self,
            table=self.table.take_rows(rows),
            target=self.target.take_rows(rows),
            groups=None if self.groups is None else self.groups[rows],
            weights=None if self.weights is None else self.weights[rows],
            rows=rows if self.rows is None else self.rows[rows],
            time=None if self.time is None else self.time[rows],
            copies=None if self.copies is None else self.copies[rows],
            spells=None if self.spells is None else self.spells[rows],
        )

    def take_columns(self, columns: np.ndarray) -> Dataset:
        return replace(
            self,
            table=self.table.take_columns(columns),
            columns=columns if self.columns is None else self.columns[columns],
        )

    def dense(self, method: str) -> Dataset:
        return replace(self, table=self.table.dense(method))

    def with_time(self, column: int) -> Dataset:
        """The same data, ordered in time by one of its columns."""
        table = self.table.take_columns(np.array([column])).dense(option("time"))
        name = f"{option('time')}: the column {listing(table.names)}"
        if table.categories:
            raise ValueError(
                f"{name} holds text or categories, which have no order in time. Give it as dates "
                "(see pandas.to_datetime) or as numbers."
            )
        if n_missing := int(np.isnan(table.values).sum()):
            raise ValueError(
                f"{name} has {counted(n_missing, 'missing value')}. Fill them in, or drop those "
                "rows."
            )
        return replace(self, time=table.values[0], time_name=table.names[0])

    def with_target_of(self, rows: np.ndarray) -> Dataset:
        """The same table, where each row has the target and the weight of one of `rows`."""
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, target=self.target.take_rows(rows), weights=weights)

    def without_weightless_rows(self) -> Dataset:
        if self.weights is None or self.weights.all():
            return self
        return self.take_rows(np.flatnonzero(self.weights))

    def without_copies(self) -> Dataset:
        """The first row of each set of copies."""
        if self.copies is None:
            return self
        data = self.without_weightless_rows()
        firsts = np.sort(np.unique(data.units, return_index=True)[1])
        return replace(data.take_rows(firsts), copies=None)

    def with_X(self, X: Any) -> Dataset:
        """The same rows with other columns, such as a transformer's output."""
        X = frames.as_container(X)
        whole = replace(self, rows=None, columns=None)
        return replace(whole, table=encode_table(X), named=frames.has_names(X), source=Source(X))

    def with_plain_labels(self) -> Dataset:
        """The same data, with classes that scikit-learn's estimators and metrics take."""
        target = self.target.with_plain_labels()
        if target is self.target or not isinstance(target, ClassTarget):
            return self
        return replace(self, target=target, y_dtype=pd.CategoricalDtype(target.declared))

    def with_tamed_target(self) -> Dataset:
        """See the targets' `tamed`. A row of weight 0 has no say in what is wild."""
        target = self.target.take_rows(self.weighted_rows)
        tamed = target.tamed()
        if tamed is target:
            return self
        values = self.target.labels
        values[self.weighted_rows] = tamed.labels
        y_dtype = None if self.y_dtype is None else values.dtype
        return replace(self, target=NumericTarget(values), y_dtype=y_dtype)

    def with_residuals_of(self, train: np.ndarray) -> Dataset:
        """A survival target as the numbers that a model would learn from these rows; others 0."""
        values = np.zeros(self.table.n_rows)
        values[train] = self.target.take_rows(train).as_numbers
        return replace(self, target=NumericTarget(values))

    def with_class_numbers(self) -> Dataset:
        """Classes as their places among the sorted labels, which scikit-learn fits far faster."""
        if self.is_numeric:
            return self
        numbers = np.arange(self.classes.n_classes)
        return replace(
            self, target=ClassTarget(self.target.as_numbers, numbers, numbers), y_dtype=None
        )

    def declared(self, method: str) -> tuple[Any, pd.Series]:
        """X and y with every category and class declared, so that any fold knows them all."""
        table, target = self.table.dense(method), self.target
        frame = pd.DataFrame(table.values.T, columns=list(table.names))
        for position, categories in table.categories.items():
            codes = np.nan_to_num(table.values[position], nan=-1).astype(np.int64)
            is_ordered = table.names[position] in self.source.ordered
            frame.isetitem(position, pd.Categorical.from_codes(codes, list(categories), is_ordered))
        y = pd.Series(target.labels)
        if isinstance(target, ClassTarget):
            y = pd.Series(pd.Categorical(target.labels, categories=target.declared))
        return (frame if self.named or table.categories else table.values.T), y

    @cached_property
    def digest(self) -> str:
        """Changes with anything here that a ranker or a model could tell apart."""
        given = self.source.given
        # Of the user's own X, other libraries see the dtypes and the index besides the values.
        index = given.index if isinstance(given, pd.DataFrame) else None
        source = frames.dtype_names(self.source.X), frames.column_names(given), index
        held = [getattr(self, each.name) for each in fields(self) if each.name != "source"]
        return str(joblib.hash([source, held]))


def encode_dataset(
    X: Any,
    y: Any,
    *declarations: Any,
    target_type: Any = "auto",
    hint: Hint = None,
    groups: Any = None,
    sample_weight: Any = None,
    keep_rows: bool = False,
) -> Dataset:
    """Encode a user's data for ranking. Each declaration is a value of `categorical_features`.

    Rows of weight 0 are dropped, unless `keep_rows`: folds count on their positions.
    """
    X = frames.as_container(X)
    names, n_rows = frames.column_names(X), X.shape[0]
    outcomes = None if y is None else read_outcomes(y, target_type)
    # Until the rows are settled, their positions stand for the outcomes.
    series = per_row.read_y(y if outcomes is None else np.arange(len(outcomes)), n_rows)
    per_row.check_same_order(X, y=y, groups=groups, sample_weight=sample_weight)
    groups, weights = (
        per_row.read_groups(groups, n_rows),
        per_row.read_weights(sample_weight, n_rows),
    )
    if weights is not None and not keep_rows:
        groups = None if groups is None else groups[weights > 0]
        X, series, weights = per_row.drop_weightless_rows(X, series, weights)
    named = sorted({p for given in declarations for p in frames.named_categorical(given, names)})
    table = encode_table(X, named, warn_of_names=False)
    if outcomes is None:
        target = per_row.encode_target(series, target_type, hint)
    else:
        target = SurvivalTarget(outcomes[series.to_numpy()], weights)
    _check_varies(target if weights is None else target.take_rows(np.flatnonzero(weights)))
    if len(empty := table.empty_columns()):
        warn(
            f"Every value is missing in {'columns' if len(empty) > 1 else 'column'} "
            f"{listing(names[empty])}. An empty column scores 0; drop it, or check how the table "
            "was read.",
            DataWarning,
        )
    source = Source(X, {position: table.categories[position] for position in named})
    y_dtype = None
    if isinstance(y, pd.Series | pd.Categorical):
        # Labels are kept plain unless they are a category, whose order settles ties.
        is_ordered = isinstance(y.dtype, pd.CategoricalDtype) and isinstance(target, ClassTarget)
        y_dtype = y.dtype if is_ordered else target.labels.dtype
    return Dataset(table, target, frames.has_names(X), source, y_dtype, groups, weights)


def _check_varies(target: Target) -> None:
    if target.varies:
        return
    if isinstance(target, SurvivalTarget):
        raise ConstantTargetError(why_constant(target))
    only = target.labels[:1].tolist()[0]
    if isinstance(target, ClassTarget):
        raise ConstantTargetError(
            f"y has only one class, {only!r}, so there is nothing to tell apart. Pass rows of at "
            "least two classes."
        )
    raise ConstantTargetError(
        f"y is constant: it is {only:g} in every row (n_samples={len(target.values)}), so there is "
        "nothing to explain. Pass rows in which the target varies."
    )
