"""What all selectors share: fitting on an encoded table, and slicing the user's."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skfrank._base import Stored
from skfrank._ranking import Ranker, Ranking, as_ranker
from skfrank._ranking.cache import as_memory, cache_key, cached
from skfrank._table import Dataset, encode_dataset, frames
from skfrank._table.fingerprint import digest

RANKER_DOC = """ranker : default="relieff"
        Anything that `rank_features` takes."""
RANKER_PARAMS_DOC = """ranker_params : dict, optional
        The ranker's own options.
    random_state : int, RandomState or None, default=0
        Seeds whatever is random and has no seed of its own."""
COMMON_DOC = """categorical_features : "from_dtype", or names, positions or a mask
        Further columns to treat as categorical. They come out of `transform` as `category`.
    n_jobs : int, optional
        Threads; -1 is one for each core.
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
        Only if X had column names."""


class RankingSelector(Stored, SelectorMixin, BaseEstimator):
    """Keeps the first columns of a ranking."""

    categorical_features: Any
    n_jobs: int | None
    memory: Any

    def _ranker(self) -> Ranker:
        return as_ranker(
            self.ranker, self.ranker_params, n_jobs=self.n_jobs, random_state=self.random_state
        )

    @abstractmethod
    def _select(self, data: Dataset, groups: Any) -> tuple[Ranking, int]:
        """The ranking, and how many of its columns to keep."""

    def _declarations(self) -> list[Any]:
        return [self.categorical_features, self._ranker().categorical_features]

    def _rank(self, ranker: Ranker, data: Dataset, groups: Any = None) -> Ranking:
        memory = as_memory(self.memory) if ranker.learns_from_data else None
        if memory is None:
            return ranker.rank(data, groups)
        key = cache_key(digest(data.table, data.classes), data.named, groups, ranker.identity())
        return Ranking(**cached(memory, key, lambda: ranker.rank(data, groups)._state()))

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the columns of X, and decide which to keep.

        Parameters
        ----------
        X : table of shape (n_samples, n_features)
            An array, a list of rows, a pandas or polars frame, or a sparse matrix.
        y : array-like of shape (n_samples,)
            The classes.

        Returns
        -------
        self
        """
        return self._fit(X, y, None)

    def _fit(self, X: Any, y: Any, groups: Any) -> Self:
        X, declarations = frames.as_container(X), self._declarations()
        data = encode_dataset(X, y, *declarations)
        self._fit_dataset(data, groups)
        validate_data(self, X, skip_check_array=True)
        self._fitted_on_frame = frames.is_frame(X)
        named = {
            p for given in declarations for p in frames.named_categorical(given, data.table.names)
        }
        kept = np.flatnonzero(self._support).tolist()
        self._marked = {
            new: data.table.categories[old] for new, old in enumerate(kept) if old in named
        }
        return self

    def _fit_dataset(self, data: Dataset, groups: Any) -> Self:
        """Enough of `fit` for `get_ranking` and `get_support`, on an encoded table."""
        ranking, count = self._select(data, groups)
        n_columns = data.table.n_columns
        order = np.concatenate([ranking.order, np.setdiff1d(np.arange(n_columns), ranking.order)])
        self._ranking = ranking._state()
        self.scores_ = ranking._scores.copy()
        self.ranking_ = np.argsort(order) + 1
        self._support = self.ranking_ <= count
        self.n_features_ = count
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "ranking_")
        return np.array(self._support)

    def get_ranking(self) -> Ranking:
        """The `Ranking` that `fit` found, of the dropped columns too."""
        check_is_fitted(self, "ranking_")
        return Ranking(**self._ranking)

    def transform(self, X: Any) -> Any:
        """The kept columns, in the input's order.

        Fitted on a frame and given one, it returns a frame with dtypes and index intact.
        """
        kept = self.get_support(indices=True)
        X = frames.as_container(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        X = frames.take_columns(X, kept)
        if frames.is_frame(X) and not self._fitted_on_frame:
            X = frames.to_array(X)
        elif frames.is_frame(X) and self._wanted_output() == "pandas":
            X = frames.to_pandas(X)  # scikit-learn's own conversion makes every column `object`
        return frames.mark_categorical(X, self._marked, self._ranking["columns"][kept])

    def _wanted_output(self) -> str:
        chosen = getattr(self, "_sklearn_output_config", {})  # `set_output` has no public getter
        return str(chosen.get("transform", get_config()["transform_output"]))

    def inverse_transform(self, X: Any) -> Any:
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
        whole = np.zeros((len(X), len(support)), X.dtype)
        whole[:, support] = X
        return whole

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
