"""What all selectors share: fitting on an encoded table, and slicing the user's."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skfrank._base import VersionedPickle, documented, warn
from skfrank._base.types import (
    CategoricalFeatures,
    ColumnLike,
    Columns,
    MemoryLike,
    TableLike,
    TargetType,
)
from skfrank._engine import Problem
from skfrank._folds.searches import check_groups_arrive
from skfrank._models.adapted import adapted
from skfrank._models.base import all_or_nothing
from skfrank._ranking import Ranker, Ranking, RankingRecord, as_ranker
from skfrank._ranking.inputs import declared_categorical, encode_for, warn_of_input
from skfrank._ranking.protocol import Order, Selection, SelectorParts
from skfrank._ranking.provenance import for_users
from skfrank._ranking.trained import check_not_fitted
from skfrank._runtime.sklearn_internals import output_container
from skfrank._scores.grouping import GroupOptions
from skfrank._scores.request import RankRequest
from skfrank._table import Dataset, frames
from skfrank._table.suspects import already_checked

documented_selector = documented(
    common="""{always_keep}
    {target_type}
    categorical_features : "from_dtype", or names, positions or a mask
        Further columns to treat as categorical. They come out of `transform` as `category`.
    n_jobs : int, optional
        Cores to use; -1 is all. Folds, permutations, rounds and halves go to joblib's workers, and
        the rest to threads. The result does not depend on it.
    memory : str, Path or joblib.Memory, optional
        Where to cache the scores, so that a search ranks once for each fold.

    Attributes
    ----------
    scores_, ranking_ : ndarray of shape (n_features_in_,)
        Each column's score and rank (1 is best), in the input's order.
    n_features_ : int
        How many columns are kept.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.""",
    n_features="""n_features : int or float, default=5
        How many columns to keep. A float in (0, 1] is a share, rounded up.""",
    bins="""bins : "mdl" or int, default="mdl"
        Cut numeric columns by Fayyad and Irani's rule, or into bins of equal frequency.""",
)


class Cut(NamedTuple):
    """Where a selector cuts a ranking."""

    ranking: RankingRecord
    kept: np.ndarray  # positions
    # What `fit` shows besides. In the folds of a curve, nobody reads them.
    attributes: Mapping[str, Any] = MappingProxyType({})
    caution: str = ""

    def as_selection(self, request: RankRequest) -> Selection:
        ranking = self.ranking.led_by(request)
        kept = np.union1d(self.kept, ranking.order[: ranking.n_always_kept])
        return Selection(ranking, ranking.mask(kept))


@dataclass(eq=False, repr=False, kw_only=True)  # scikit-learn needs its own hash and repr
class RankingSelector(VersionedPickle, SelectorMixin, BaseEstimator):
    """Keeps some columns by a ranking. A subclass says how to rank, and which to keep.

    It is a dataclass too, and its `__init__` takes these parameters beside its own fields.
    """

    always_keep: Columns | None = None
    target_type: TargetType = "auto"
    categorical_features: CategoricalFeatures = "from_dtype"
    n_jobs: int | None = None
    memory: MemoryLike = None

    # Asked for by default, so that with metadata routing on neither is silently left out.
    __metadata_request__fit: ClassVar[dict[str, Any]] = {"groups": True, "sample_weight": True}
    _takes_groups: ClassVar[bool] = False  # of columns

    def _ranker(self) -> Ranker:
        return as_ranker(
            self.ranker, self.ranker_params, n_jobs=self.n_jobs, random_state=self.random_state
        )

    def _models(self) -> list[Any]:
        """Those that it cross-validates."""
        return []

    def _mixes_rows(self) -> bool:
        """Whether it splits or shuffles the rows, and so must know their groups."""
        return False

    @abstractmethod
    def _cut(self, ranker: Ranker, data: Dataset, request: RankRequest) -> Cut:
        """Rank, and choose. `_fit_dataset` sees to the columns that must stay."""

    def _warn_of_input(self, ranker: Ranker, problem: Problem) -> None:
        warn_of_input([ranker], *problem)

    def _warn_of_choice(self, ranking: RankingRecord, support: np.ndarray) -> None:
        """Say so if something other than merit chose. It is not asked in the folds of a curve."""

    def _own_request(self, data: Dataset, request: RankRequest) -> RankRequest:
        """A caller's request, with this selector's own groups and the columns that must stay."""
        if request.has_wide_groups and not self._takes_groups:
            raise ValueError(
                f"{type(self).__name__} keeps single columns, so it cannot keep groups whole. Use "
                "SelectBestN or SelectFewest."
            )
        grouping = GroupOptions.of(self).read(data) or request.grouping
        return request.in_groups(grouping).adding(data.table.names, self.always_keep)

    def _prepare(self, data: Dataset, request: RankRequest) -> Problem:
        return Problem(data, self._own_request(data, request))

    def _fit_dataset(self, data: Dataset, request: RankRequest) -> Selection:
        """As `fit`, for curves and studies, but it leaves the selector unchanged."""
        data, request = self._prepare(data, request)
        return self._cut(self._ranker(), data, request).as_selection(request)

    def _keep(self, problem: Problem, cut: Cut) -> None:
        """Become fitted."""
        ranker = self._ranker()
        ranking, support = cut.as_selection(problem.request)
        with all_or_nothing(self):
            for name, value in cut.attributes.items():
                setattr(self, name, value)
            if cut.caution:
                warn(cut.caution)
            self._warn_of_choice(ranking, support)
            ranking = for_users(ranking, ranker, problem.data)
            self._store(ranking, support, ranker, problem.data)

    def _store(
        self, ranking: RankingRecord, support: np.ndarray, ranker: Ranker, data: Dataset
    ) -> None:
        self._ranking = ranking.as_dict()
        self.scores_ = ranking.scores.copy()
        self.ranking_ = ranking.ranks()
        self.ranking_[ranking.order] = ranking.places + 1  # a group's columns share its rank
        self._support, self.n_features_ = support, int(support.sum())
        validate_data(self, data.source.given, skip_check_array=True)
        self._fitted_on_frame = frames.is_frame(data.source.given)
        declared = declared_categorical(self.categorical_features, [ranker], self._models())
        named = {p for given in declared for p in frames.named_categorical(given, data.table.names)}
        kept = np.flatnonzero(support).tolist()
        self._marked = {
            new: data.table.categories[old] for new, old in enumerate(kept) if old in named
        }

    def _rank_held_out(self, data: Dataset, request: RankRequest) -> tuple[list[Order], int] | None:
        """See `SelectorParts`."""
        return None

    def __skfrank_selector__(self) -> SelectorParts:
        """How curves and studies use a selector. A plain name would be public."""
        fitted = None
        if self.__sklearn_is_fitted__():
            fitted = Selection(RankingRecord(**self._ranking), self._support)
        return SelectorParts(
            self._ranker(), self._models(), fitted, self._fit_dataset, self._rank_held_out
        )

    def __sklearn_clone__(self) -> Any:
        # A search clones before its workers start, so this is where an error reaches the user.
        check_groups_arrive(type(self).__name__ if self._mixes_rows() else None)
        check_not_fitted(getattr(self, "ranker", None))
        try:
            return super().__sklearn_clone__()
        except RuntimeError:  # a CatBoost model with a list among its parameters cannot be cloned
            return BaseEstimator.__sklearn_clone__(adapted(self))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "ranking_")

    @documented()
    def fit(
        self,
        X: TableLike,
        y: ColumnLike,
        *,
        groups: ColumnLike | None = None,
        sample_weight: ColumnLike | None = None,
    ) -> Self:
        """Rank the columns of X, and decide which to keep.

        Parameters
        ----------
        {X}
        {y}
        groups : array-like of shape (n_samples,), optional
            Rows that belong together. Folds and permutations keep them whole, and a ranker that
            takes them is given them.
        {sample_weight}

        Returns
        -------
        self
        """
        X, ranker, models = frames.as_container(X), self._ranker(), self._models()
        with already_checked():  # the warnings wait until it is known which columns are left out
            data, request = encode_for(
                [ranker],
                models,
                X,
                y,
                categorical_features=self.categorical_features,
                target_type=self.target_type,
                groups=groups,
                sample_weight=sample_weight,
                for_folds=bool(models),
                scoring=getattr(self, "scoring", None),
            )
        problem = self._prepare(data, request)
        self._warn_of_input(ranker, problem)
        validate_data(BaseEstimator(), X, skip_check_array=True)  # bad names, before any work
        self._keep(problem, self._cut(ranker, *problem))
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "ranking_")
        return np.array(self._support)

    def get_ranking(self) -> Ranking:
        """The `Ranking` that `fit` found, of the dropped columns too."""
        check_is_fitted(self, "ranking_")
        return Ranking(RankingRecord(**self._ranking))

    def transform(self, X: TableLike) -> Any:
        """The kept columns, in the input's order.

        Fitted on a frame and given one, it returns a frame with dtypes and index intact.
        """
        kept = self.get_support(indices=True)
        X = frames.as_container(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        frames.check_labels(X, self._ranking["columns"])
        if not len(kept):
            warn(  # in scikit-learn's words, which users' filters know
                "No features were selected: either the data is too noisy or the selection test "
                "too strict."
            )
        X = frames.take_columns(X, kept)
        if frames.is_frame(X) and not self._fitted_on_frame:
            X = frames.to_array(X)
        elif frames.is_frame(X) and output_container(self) == "pandas":
            X = frames.to_pandas(X)  # scikit-learn's own conversion makes every column `object`
        X = frames.mark_categorical(X, self._marked, self._ranking["columns"][kept])
        if output_container(self) != "polars":
            return X
        if not len(kept) and frames.is_frame(X):  # scikit-learn's checks then expect no row either
            return np.empty((0, 0))
        return frames.spell_categories(X)

    def inverse_transform(self, X: TableLike) -> Any:
        """An array of the original width, with zeros in the dropped columns."""
        if sparse.issparse(X):
            return super().inverse_transform(X)
        support, X = self.get_support(), frames.as_container(X)
        X = frames.to_array(X) if frames.is_frame(X) else X
        if X.shape[1] != support.sum():
            raise ValueError(
                f"X has {X.shape[1]} columns, but {type(self).__name__} keeps {support.sum()}. "
                "Pass what transform returned."
            )
        return frames.padded_with_zeros(X, support)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
