"""The parameters that every selector has."""

from dataclasses import dataclass

from skfrank._base.types import CategoricalFeatures, Columns, MemoryLike, TargetType
from skfrank._selection.base import RankingSelector


@dataclass(eq=False, repr=False, kw_only=True)  # scikit-learn needs its own hash and repr
class StandardSelector(RankingSelector):
    """A subclass is a dataclass too, and its `__init__` takes these beside its own fields."""

    always_keep: Columns | None = None
    target_type: TargetType = "auto"
    categorical_features: CategoricalFeatures = "from_dtype"
    n_jobs: int | None = None
    memory: MemoryLike = None
