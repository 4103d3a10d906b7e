"""The scikit-learn face of the encoder."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skfrank._base import VersionedPickle, documented
from skfrank._base.types import CategoricalFeatures, ColumnLike, TableLike
from skfrank._models.base import FEATURES_IN_DOC, all_or_nothing
from skfrank._models.encoder.encoding import (
    Encoding,
    apply_encoding,
    count_codes,
    learn_encoding,
    output_names,
)
from skfrank._table import encode_like, encode_table, frames


class _FloatOutput(VersionedPickle, TransformerMixin, BaseEstimator):
    """scikit-learn wraps this `transform` for `set_output`, so a subclass sees the container."""

    _encoding: Encoding
    _categories: dict[int, np.ndarray]
    _times: dict[int, str] | None
    _names: np.ndarray | None

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        # Nothing said which columns held times before format 3, or kept their labels before 5.
        return {"_times": None, "_names": None} | state if "_categories" in state else state

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        X = frames.as_container(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        if self._names is not None:
            frames.check_labels(X, self._names)
        table = encode_like(X, self._categories, self._times, "TableEncoder")
        return apply_encoding(self._encoding, table)


@documented(features_in=FEATURES_IN_DOC)
@dataclass(eq=False, repr=False)
class TableEncoder(_FloatOutput):
    """Turn any table into floats: text, categories, bools, dates and missing values included.

    Each column is encoded by itself, into one or more neighbouring outputs. Dates are their
    seconds. A column with no known value gives zeros. `with_encoder` sets one up for a model.

    Parameters
    ----------
    categories : {"onehot", "ordinal"}, default="onehot"
        "onehot" suits linear models and distances. Numbers are standardised, and a missing value
        becomes the mean. A category is a column of 0 and 1. A column that had missing values in
        `fit` also gets an indicator of them.
        "ordinal" suits trees, and gives one output a column. A category is a code below 255, and
        of `category` dtype under `set_output(transform="pandas")`. Numbers stay as they are,
        unless float32 would lose them: then they are shifted and scaled.
    max_categories : int, default=50
        The most outputs or codes for a column's categories. If it has more, the rarest share the
        last one with any that `fit` never met. Otherwise those are all zeros if one-hot, and
        missing values if ordinal.
    keep_gaps : bool, default=True
        Whether "ordinal" leaves missing values as NaN. If not, they get a value of their own, or a
        typical one in a column that had none in `fit`. "onehot" always fills them.
    {categorical_features}

    Attributes
    ----------
    source_columns_ : ndarray of shape (n_features_out,)
        The position in X of the column that each output comes from.
    {features_in}

    See Also
    --------
    with_encoder : A model behind the encoder that suits it.

    Examples
    --------
    >>> import pandas as pd
    >>> from skfrank import TableEncoder
    >>> X = pd.DataFrame({"sky": ["sun", "rain", "sun"], "wind": [2.0, None, 6.0]})
    >>> encoder = TableEncoder().set_output(transform="pandas")
    >>> encoder.fit_transform(X)
       sky_rain  sky_sun  wind  wind_missing
    0       0.0      1.0  -1.0           0.0
    1       1.0      0.0   0.0           1.0
    2       0.0      1.0   1.0           0.0
    >>> encoder.source_columns_
    array([0, 0, 1, 1])
    """

    categories: Literal["onehot", "ordinal"] = "onehot"
    _: KW_ONLY
    max_categories: int = 50
    keep_gaps: bool = True
    categorical_features: CategoricalFeatures = "from_dtype"

    @documented()
    def fit(self, X: TableLike, y: ColumnLike | None = None) -> Self:
        """Learn each column's categories, or its scale.

        Parameters
        ----------
        {X}
        y : ignored

        Returns
        -------
        self
        """
        X = frames.as_container(X)
        table = encode_table(X, self.categorical_features)
        encoding = learn_encoding(table, self)
        with all_or_nothing(self):
            validate_data(self, X, skip_check_array=True)
            self._encoding, self._categories, self._times = encoding, table.categories, table.times
            self._names = table.names
            self.source_columns_ = encoding["sources"].copy()
        return self

    def transform(self, X: TableLike) -> Any:
        """X as float64 of shape (n_samples, n_features_out), or as `set_output` says."""
        out = super().transform(X)
        if isinstance(out, pd.DataFrame):
            ordered = frames.ordered_columns(X)
            for position, n_codes in count_codes(self._encoding).items():
                codes = np.nan_to_num(out.iloc[:, position].to_numpy(), nan=-1).astype(np.int64)
                # The pool of rare categories has no place in their order.
                is_ordered = position in ordered and n_codes < self.max_categories
                column = pd.Categorical.from_codes(codes, np.arange(n_codes), is_ordered)
                out.isetitem(position, column)
        return out

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> np.ndarray:
        """The outputs' names, such as "wind", "wind_missing", "sky_sun" and "sky_other"."""
        # The mixin checks `input_features` as every scikit-learn transformer does.
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        found = output_names(self._encoding, [str(name) for name in names], self._categories)
        return np.array(found, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "source_columns_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags
