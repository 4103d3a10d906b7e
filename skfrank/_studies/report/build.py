"""`feature_report`: from the user's arguments to a selector and its folds."""

from numbers import Integral

from skfrank._base import documented, public, warn
from skfrank._base.types import (
    CV,
    CategoricalFeatures,
    ColumnGroups,
    ColumnLike,
    Columns,
    ModelLike,
    Prices,
    RankerChoice,
    Scoring,
    Seed,
    TableLike,
    TargetType,
    Time,
)
from skfrank._curves.judge import Judge
from skfrank._curves.metrics.default import choice_scoring
from skfrank._curves.setup import CurveSetup
from skfrank._display import page
from skfrank._engine import prepare
from skfrank._folds.dealing import inner_cv
from skfrank._models.adapted import adapted
from skfrank._models.by_name import step_for
from skfrank._models.coercion import check_model
from skfrank._ranking.inputs import encode_for
from skfrank._ranking.provenance import origin_of
from skfrank._ranking.trained import check_not_fitted
from skfrank._scores.grouping import GroupOptions
from skfrank._selection import SelectFewest
from skfrank._selection.sampling import draw_seeds
from skfrank._studies.report.result import Report
from skfrank._studies.report.run import run_report
from skfrank._table import frames
from skfrank._table.suspects import already_checked


@public
@documented()
def feature_report(
    X: TableLike,
    y: ColumnLike,
    estimator: ModelLike = "blend",
    *,
    ranker: RankerChoice = "auto",
    scoring: Scoring = None,
    cv: CV = 5,
    min_features: int = 1,
    max_features: int | None = None,
    always_keep: Columns | None = None,
    tolerance: float = 0.02,
    max_drop: float | None = None,
    column_groups: ColumnGroups | None = None,
    prices: Prices | None = None,
    budget: float | None = None,
    time: Time = None,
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
    estimator : classifier, regressor or name, default="blend"
    ranker : default="auto"
        As in `SelectFewest`, but not a ranking that was made earlier.
    {fewest}
    cv : int, splitter, (train, test) pairs or None, default=5
        A number of folds shuffles the rows, with the seed; a small table may get fewer. A splitter
        also makes the folds inside each fold, if it can split their rows.
    {always_keep}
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
    is_number = isinstance(random_state, Integral)
    seed = int(random_state) if is_number else draw_seeds(random_state, 1)[0]  # type: ignore[arg-type]
    estimator = adapted(estimator)
    check_not_fitted(ranker)
    check_model(estimator)
    selector = SelectFewest(
        estimator,
        None if isinstance(ranker, str) and ranker == "auto" else adapted(ranker),
        tolerance=tolerance,
        max_drop=max_drop,
        min_features=min_features,
        max_features=max_features,
        scoring=scoring,
        n_jobs=n_jobs,
        random_state=seed,
    )
    rankers = selector.__skfrank_method__().ranker
    if any(origin_of(each).is_fixed for each in rankers.members()):
        raise ValueError(
            "ranker is a Ranking, a fixed order or a frozen estimator, which cannot be made again "
            "inside each fold. Pass the ranker that made it."
        )
    try:
        page.check_installed()
    except ImportError as error:  # the rest of the report is of use without the page
        warn(str(error))

    with already_checked():  # the report has its own words for suspect columns
        data, request = encode_for(
            [rankers],
            [estimator],
            frames.as_container(X),
            y,
            categorical_features=categorical_features,
            target_type=target_type,
            groups=groups,
            sample_weight=sample_weight,
            for_folds=True,
            always_keep=always_keep,
            grouped=GroupOptions(column_groups, prices, budget),
            scoring=scoring,
        )
    problem = prepare(data, request, time=time, cv=cv)
    scoring = choice_scoring(scoring, estimator, data)
    outer = CurveSetup.of(
        *problem.narrowed(), cv=cv, purpose="report", scoring=scoring, n_jobs=n_jobs, seed=seed
    )
    outer.check_model(estimator)

    # The page's code builds this selector, so it spells out all that has been settled.
    names = data.table.names
    dated = problem.data.time_name
    marked = names[frames.named_categorical(categorical_features, names)]
    selector.set_params(
        cv=inner_cv(outer.data, cv, outer.folds, seed),
        leave_out=[name for name in names[problem.request.leave_out] if name != dated] or None,
        time=time if time is None or time is False else dated,
        always_keep=names[request.always_keep].tolist() or None,
        target_type=data.target.type,
        categorical_features=marked.tolist() or "from_dtype",
    )
    if request.grouping is not None:
        selector.set_params(**request.grouping.as_parameters(names))
    model = step_for(estimator) if isinstance(estimator, str) else estimator  # as in `report.model`
    return run_report(selector, problem, Judge(model, outer), y)
