"""The types of public parameters. They name no library, so that `skfrank --help` stays quick."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

T = TypeVar("T")


class HasShape(Protocol):
    """An array, a frame, a series or a sparse matrix."""

    @property
    def shape(self) -> Any: ...


class HasArray(Protocol):
    def __array__(self) -> Any: ...


class Estimator(Protocol):
    @property
    def fit(self) -> Callable[..., Any]: ...


class Splitter(Protocol):
    @property
    def split(self) -> Callable[..., Any]: ...

    @property
    def get_n_splits(self) -> Callable[..., Any]: ...


class RandomState(Protocol):
    @property
    def randint(self) -> Callable[..., Any]: ...


class Memory(Protocol):
    @property
    def cache(self) -> Callable[..., Any]: ...


# The registry's names, in its order.
ScoreName: TypeAlias = Literal[
    "chi_squared",
    "info_gain",
    "gain_ratio",
    "symmetrical_uncertainty",
    "gini_gain",
    "f_test",
    "soap",
    "relieff",
    "multisurf",
    "mrmr",
    "jmi",
    "cmim",
    "forward",
    "tree_gain",
    "lasso",
    "elastic_net",
    "random",
]
RankingModelName: TypeAlias = Literal["ridge", "logistic", "forest", "boosting"]
ModelName: TypeAlias = Literal["c45", "nb", "nn", "blend", RankingModelName]

TableLike: TypeAlias = HasShape | Sequence[Sequence[Any]]
ColumnLike: TypeAlias = HasShape | HasArray | Sequence[Any]  # one value for each row
Columns: TypeAlias = Iterable[str | int]  # by name or by position
CategoricalFeatures: TypeAlias = Literal["from_dtype"] | Columns | None
TargetType: TypeAlias = Literal["auto", "classes", "numeric", "survival"]

# The iterable is a `Ranking`, or an order of columns.
RankerLike: TypeAlias = (
    ScoreName | RankingModelName | Callable[..., Any] | Estimator | Iterable[Any]
)
RankerChoice: TypeAlias = RankerLike | Literal["auto"] | Mapping[str, RankerLike]
ModelLike: TypeAlias = ModelName | Estimator

CV: TypeAlias = int | Splitter | Iterable[tuple[Any, Any]] | None
Scoring: TypeAlias = str | Callable[..., Any] | None
Prefixes: TypeAlias = Literal["log"] | Iterable[int] | None
Rerank: TypeAlias = Literal["auto"] | bool
Time: TypeAlias = str | int | Literal[False] | None
Rule: TypeAlias = Literal["best", "one_se"]
Bins: TypeAlias = Literal["mdl"] | int
Seed: TypeAlias = int | RandomState | None
MemoryLike: TypeAlias = str | os.PathLike[str] | Memory | None
PerDataSet: TypeAlias = T | Mapping[Any, T]
ColumnGroups: TypeAlias = Mapping[Any, Columns] | Callable[[str], Any]
Prices: TypeAlias = Mapping[Any, float]
