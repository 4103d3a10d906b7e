"""`feature_report`: from the user's arguments to a selector and its folds."""

from numbers import Integral
from typing import Any

import numpy as np

from skfrank._base import (
    check_count,
    documented,
    public,
    warn,
)
from skfrank._base.types import (
    CV,
    CategoricalFeatures,
    ColumnLike,
    Columns,
    ModelLike,
    RankerChoice,
    Scoring,
    Seed,
    TableLike,
    TargetType,
)
from skfrank._curves.metrics.metric import balanced_scoring
from skfrank._curves.setup import CurveSetup
from skfrank._display import page
from skfrank._models.adapted import adapted
from skfrank._ranking.inputs import encode_for
from skfrank._ranking.protocol import selector_parts
from skfrank._ranking.provenance import origin_of
from skfrank._scores.request import RankRequest
from skfrank._selection import SelectFewest
from skfrank._selection.fewest.left_out import time_column, without_identifiers, without_time
from skfrank._selection.fewest.selector import check_allowance
from skfrank._selection.sampling import draw_seeds
from skfrank._studies.report.folds import inner_cv, outer_folds
from skfrank._studies.report.result import Report
from skfrank._studies.report.run import run_report
from skfrank._table import Dataset, frames
from skfrank._table.suspects import already_checked


@public
@documented()
def feature_report(
    X: TableLike,
    y: ColumnLike,
    estimator: ModelLike = "ridge",
    *,
    ranker: RankerChoice = "auto",
    scoring: Scoring = None,
    cv: CV = 5,
    max_features: int | None = 30,
    always_keep: Columns | None = None,
    tolerance: float = 0.03,
    max_drop: float | None = None,
    time: str | int | None = None,
    groups: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    target_type: TargetType = "auto",
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Report:
    """Which columns to keep, why, and what that costs in score.

    `SelectFewest` chooses the ranker and the columns. The whole choice is then made again inside
    each fold, and judged on rows that it has not seen. Likely identifiers are left out, unless
    they are in `always_keep`.

    Parameters
    ----------
    {X}
    {y}
    estimator : classifier, regressor or name, default="ridge"
    ranker : default="auto"
        "auto" chooses among `forward`, `f_test` and `tree_gain`. Otherwise as in `SelectFewest`,
        but not a ranking that was made earlier.
    scoring : str or callable, optional
        By default ROC AUC for two classes, balanced accuracy for more, and R² for numbers.
    cv : int, splitter, (train, test) pairs or None, default=5
        A number of folds shuffles the rows, with the seed; a small table may get fewer. A splitter
        also makes the folds inside each fold, if it can split their rows.
    max_features : int or None, default=30
        The most columns to keep, unless `always_keep` holds more.
    {always_keep}
    tolerance : float, default=0.03
        The share of the lead over chance that may be given up for a shorter list.
    max_drop : float, optional
        The same in the metric's own units, in place of `tolerance`.
    time : name or position, optional
        A column of dates or numbers. Every fold, inner ones too, then trains on earlier rows and
        tests on later ones. Equal times stay together, and the column is no feature.
    {groups}
    {sample_weight}
    {target_type}
    {categorical_features}
    n_jobs : int, optional
        joblib workers, which take a fold each. The result does not depend on it.
    {random_state}

    Returns
    -------
    Report

    See Also
    --------
    SelectFewest : The choice alone, in about a sixth of the time.
    SelectByFDR : Every column that is related to the target, needed or not.

    Examples
    --------
    >>> from skfrank import feature_report
    >>> from skfrank.datasets import load_voting
    >>> report = feature_report(*load_voting(), ranker="f_test")
    >>> report.kept[0], report.chance_score
    ('physician-fee-freeze', 0.5)
    """
    seed = (
        int(random_state) if isinstance(random_state, Integral) else draw_seeds(random_state, 1)[0]
    )
    check_allowance(tolerance, max_drop)
    is_auto = isinstance(ranker, str) and ranker == "auto"
    X = frames.as_container(X)
    estimator = adapted(estimator)
    selector = SelectFewest(estimator, None if is_auto else adapted(ranker), random_state=seed)
    whole, request = _encode(
        selector,
        X,
        y,
        categorical_features=categorical_features,
        target_type=target_type,
        groups=groups,
        sample_weight=sample_weight,
        always_keep=always_keep,
    )
    names, timeless = whole.table.names, without_time(whole, request, time)
    if time is not None:
        whole = whole.with_time(time_column(whole, time))
    request = without_identifiers(whole, timeless)
    usable = request.columns_in_use(len(names))
    data = whole if len(usable) == len(names) else whole.take_columns(usable)
    scoring = balanced_scoring(data) if scoring is None else scoring
    setup = CurveSetup.of(
        data,
        request.for_columns(usable),
        cv=outer_folds(cv, data, seed),
        scoring=scoring,
        prefixes=None,
        n_jobs=n_jobs,
        seed=seed,
    )
    setup.check_model(estimator)
    selector.set_params(
        tolerance=tolerance,
        max_drop=max_drop,
        max_features=None if max_features is None else check_count("max_features", max_features),
        scoring=scoring,
        cv=inner_cv(cv, data, setup.folds, seed),
        leave_out=names[np.setdiff1d(request.leave_out, timeless.leave_out)].tolist() or None,
        time=None if time is None else names[timeless.leave_out[0]],
        always_keep=names[request.always_keep].tolist() or None,
        target_type=data.target.type,
        categorical_features=names[frames.named_categorical(categorical_features, names)].tolist()
        or "from_dtype",
        n_jobs=n_jobs,
    )
    return run_report(selector, setup, whole, usable, y)


def _encode(selector: SelectFewest, X: Any, y: Any, **about: Any) -> tuple[Dataset, RankRequest]:
    parts = selector_parts(selector)
    assert parts is not None
    if any(origin_of(each).is_fixed for each in parts.ranker.members()):
        raise ValueError(
            "ranker is a Ranking, a fixed order or a frozen estimator, which cannot be made again "
            "inside each fold. Pass the ranker that made it."
        )
    try:
        page.check_installed()
    except ImportError as error:  # the rest of the report is of use without the page
        warn(str(error))
    with already_checked():  # the report has its own words for suspect columns
        return encode_for([parts.ranker], parts.models, X, y, for_folds=True, **about)
