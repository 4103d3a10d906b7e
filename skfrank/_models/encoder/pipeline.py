"""`with_encoder`: a model behind the encoder that suits it."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from skfrank._base import public
from skfrank._base.types import Estimator
from skfrank._models.adapted import adapted
from skfrank._models.boosters import is_linear_booster, library_of
from skfrank._models.encoder.categories import MOST_CODES
from skfrank._models.encoder.estimator import TableEncoder

# Classes are known by package and name, so that no ensemble need be imported.
_READ_CATEGORIES = {
    "sklearn.HistGradientBoostingClassifier",
    "sklearn.HistGradientBoostingRegressor",
    "skfrank.C45Classifier",
}
_TREES = _READ_CATEGORIES | {
    f"sklearn.{family}{job}"
    for family in ("DecisionTree", "RandomForest", "ExtraTrees", "GradientBoosting")
    for job in ("Classifier", "Regressor")
}
_TREES_BY_DEFAULT = {
    f"sklearn.{family}{job}"
    for family in ("AdaBoost", "Bagging")
    for job in ("Classifier", "Regressor")
}


@public
def with_encoder(estimator: Estimator) -> Pipeline:
    """A Pipeline that lets any model take a raw table, with text, dates and missing values.

    Trees and their ensembles get ordinal codes, with the missing values left in if they take them,
    and `HistGradientBoosting` is told which columns are categories. So are LightGBM, XGBoost and
    CatBoost, which also take any labels and names, and get rows for early stopping. Any other model
    gets one-hot columns and standardised numbers.

    Parameters
    ----------
    estimator : classifier or regressor
        It is cloned, so fitting the Pipeline leaves it as it is.

    Returns
    -------
    sklearn.pipeline.Pipeline
        Its steps are "encoder", a `TableEncoder`, and "model".

    See Also
    --------
    TableEncoder : The first step.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from skfrank import with_encoder
    >>> X = [["sun", 30.0], ["sun", None], ["rain", 12.0], ["rain", 15.0]]
    >>> model = with_encoder(LogisticRegression()).fit(X, ["out", "out", "in", "in"])
    >>> model.predict([["fog", 13.0]]).tolist()
    ['in']
    """
    _check_estimator(estimator)
    model = clone(adapted(estimator))
    inner = _innermost(model)
    if library_of(inner) and not is_linear_booster(inner):
        encoder = TableEncoder("ordinal", max_categories=MOST_CODES).set_output(transform="pandas")
        return Pipeline([("encoder", encoder), ("model", model)])
    if not _is_one_of(inner, _TREES | _TREES_BY_DEFAULT):
        return Pipeline([("encoder", TableEncoder()), ("model", model)])
    encoder = TableEncoder("ordinal", keep_gaps=_takes_missing(model) and _takes_missing(inner))
    if _is_one_of(inner, _READ_CATEGORIES):
        _pass_categories(encoder, inner)
    return Pipeline([("encoder", encoder), ("model", model)])


def _check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise TypeError(
            f"with_encoder needs an estimator, but got the class {name}. Make one first: "
            f"with_encoder({name}())."
        )
    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        raise TypeError(
            "with_encoder needs a scikit-learn estimator, with fit and get_params, such as "
            f"LogisticRegression(); got {estimator!r:.80}."
        )


def _is_one_of(model: Any, names: set[str]) -> bool:
    return any(
        f"{kind.__module__.partition('.')[0]}.{kind.__name__}" in names
        for kind in type(model).__mro__
    )


def _innermost(model: Any) -> Any:
    """The model inside any wrappers, such as bagging, a search or a calibrator."""
    parameters = model.get_params(deep=False)
    inner = parameters.get("estimator", parameters.get("regressor"))
    return _innermost(inner) if hasattr(inner, "get_params") else model


def _takes_missing(model: Any) -> bool:
    if not hasattr(model, "__sklearn_tags__"):
        return False
    # A constrained tree or forest refuses NaN, though its tags do not say so.
    is_constrained = getattr(model, "monotonic_cst", None) is not None
    if is_constrained and not _is_one_of(model, _READ_CATEGORIES):
        return False
    return bool(get_tags(model).input_tags.allow_nan)


def _pass_categories(encoder: TableEncoder, model: Any) -> None:
    """Have each column's kind reach the model as a dtype, which holds for any subset of them."""
    encoder.set_output(transform="pandas")
    named = model.categorical_features
    if named is not None and not isinstance(named, str):  # now the encoder meets the raw columns
        encoder.set_params(categorical_features=named)
        model.set_params(categorical_features="from_dtype")
    bins = getattr(model, "max_bins", None)
    if isinstance(bins, int) and 1 < bins <= encoder.max_categories:
        encoder.set_params(max_categories=bins - 1)  # missing values may need a code too
