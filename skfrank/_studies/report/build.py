"""`feature_report`: choose the columns, judge the choice, and look the columns over."""

import sys
from numbers import Integral
from typing import Any

import numpy as np
import sklearn
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import (
    DataWarning,
    __version__,
    check_count,
    counted,
    documented,
    listing,
    muted,
    option,
    public,
    suggestion,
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
from skfrank._curves.setup import CurveSetup
from skfrank._display import page
from skfrank._models.by_name import ModelByName
from skfrank._models.coercion import name_of
from skfrank._models.estimators import seeded
from skfrank._models.metadata import fit_metadata, passing
from skfrank._ranking.inputs import encode_for
from skfrank._ranking.protocol import selector_parts
from skfrank._ranking.provenance import origin_of
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import more_cores
from skfrank._scores.request import WHOLE_RANKING, RankRequest
from skfrank._selection import FilteredLearner, SelectByCurve
from skfrank._selection.learner import FilteredPipeline
from skfrank._selection.sampling import draw_seeds
from skfrank._studies.report import judging
from skfrank._studies.report.findings import find_qvalues, look_over, missing_shares_of
from skfrank._studies.report.recipe import describe, rebuilding_code
from skfrank._studies.report.result import Report
from skfrank._studies.report.summary import Summary
from skfrank._table import Dataset, frames
from skfrank._table.suspects import already_checked, likely_identifiers
from skfrank._table.targets import are_plain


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
    groups: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    target_type: TargetType = "auto",
    categorical_features: CategoricalFeatures = "from_dtype",
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Report:
    """Which columns to keep, why, and what that costs in score.

    `SelectByCurve` chooses the ranker and the columns. The whole choice is then made again inside
    each fold, and judged on rows that it has not seen. Likely identifiers are left out, unless
    they are in `always_keep`.

    Parameters
    ----------
    {X}
    {y}
    estimator : classifier, regressor or name, default="ridge"
    ranker : default="auto"
        As in `SelectByCurve`, but not a ranking that was made earlier.
    scoring : str or callable, optional
        By default ROC AUC for two classes, balanced accuracy for more, and R² for numbers.
    cv : int, splitter, (train, test) pairs or None, default=5
        A number of folds shuffles the rows, with the seed. For rows in order of time, pass
        `TimeSeriesSplit()`. A splitter also makes the folds inside each fold.
    max_features : int or None, default=30
        The most columns to keep, unless `always_keep` holds more.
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
    SelectByCurve : The choice alone, in about a sixth of the time.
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
    X, selector = frames.as_container(X), SelectByCurve(estimator, ranker, random_state=seed)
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
    names, usable = whole.table.names, _without_identifiers(whole, request)
    data = whole if len(usable) == len(names) else whole.take_columns(usable)
    scoring = judging.default_scoring(data) if scoring is None else scoring
    outer = cv
    if isinstance(cv, Integral):
        outer = judging.shuffled_folds(check_count("cv", cv, minimum=2), data, seed)
    setup = CurveSetup.of(
        data,
        request.for_columns(usable),
        cv=outer,
        scoring=scoring,
        prefixes=None,
        n_jobs=n_jobs,
        seed=seed,
    )
    setup.check_model(estimator)
    if max_features is not None:
        max_features = max(check_count("max_features", max_features), request.n_required)
    selector.set_params(
        cv=judging.inner_splitter(cv, data, setup.folds, seed),
        scoring=scoring,
        max_features=max_features,
        leave_out=np.delete(names, usable).tolist() or None,
        always_keep=names[request.always_keep].tolist() or None,
        target_type=data.target.type,
        categorical_features=names[frames.named_categorical(categorical_features, names)].tolist()
        or "from_dtype",
        n_jobs=n_jobs,
    )
    return _run(selector, setup, whole, usable, X, y)


def _encode(selector: SelectByCurve, X: Any, y: Any, **about: Any) -> tuple[Dataset, RankRequest]:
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


def _without_identifiers(data: Dataset, request: RankRequest) -> np.ndarray:
    found = request.optional(likely_identifiers(data.table))
    names, keep = data.table.names[found], option("always_keep")
    if len(found) == data.table.n_columns:
        raise ValueError(
            f"Every column is likely an identifier ({listing(names)}), so there is nothing to "
            f"choose. If one is meant, name it in {keep}."
        )
    if len(found):
        warn(
            f"Left out, as likely identifiers: {listing(names, 10)}. {keep} brings one back.",
            DataWarning,
        )
    return np.delete(np.arange(data.table.n_columns), found)


def _fit(selector: SelectByCurve, data: Dataset, X: Any, y: Any) -> tuple[Pipeline, list[str]]:
    """The final model, and the names of the arguments that its `fit` took beside X and y."""
    estimator = selector.estimator
    if not isinstance(estimator, str):
        estimator = seeded(estimator, selector.random_state)
    model = FilteredLearner(estimator, clone(selector))
    if (
        not isinstance(estimator, str)
        and not data.is_numeric
        and not are_plain(data.classes.classes)
    ):
        model = FilteredPipeline([model.steps[0], ("classifier", ModelByName(estimator))])
    metadata = fit_metadata(model, data.groups, data.weights)
    parts = selector_parts(model["selector"])
    assert parts is not None
    parts.fit(data, WHOLE_RANKING, store=True)
    # The last step takes raw rows later, so it learns from raw rows. Encoding has warned of them.
    rest = type(model)([("selector", FrozenEstimator(model["selector"])), model.steps[-1]])
    rest_metadata = fit_metadata(rest, data.groups, data.weights)
    with muted(), passing(rest_metadata):
        rest.fit(X, y, **rest_metadata)
    return model, list(metadata)


def _run(
    selector: SelectByCurve, setup: CurveSetup, whole: Dataset, usable: np.ndarray, X: Any, y: Any
) -> Report:
    """`setup` holds the `usable` columns of `whole`."""
    data, estimator, names = setup.data, selector.estimator, whole.table.names
    every, on_terminal = [np.arange(len(usable))], sys.stderr is not None and sys.stderr.isatty()
    advice = [suggestion("ranker", "forward"), more_cores(setup.n_jobs)]
    with track_progress(
        [1] * (len(setup.folds) + 2), "The report", advice, on_terminal
    ) as progress:
        model, fit_arguments = _fit(selector, whole, X, y)
        progress.step()
        by_fold = judging.choose_in_folds(selector, setup, progress)
        scores = [judging.score_of(estimator, setup, columns) for columns in (by_fold, every)]
        other, boosting = "boosting", scores
        if name_of(estimator) != "boosting":
            other = judging.second_opinion(data)
            boosting = [judging.score_if_possible(other, setup, each) for each in (by_fold, every)]
        chance = judging.chance_score(setup, estimator)
        qvalues = find_qvalues(data, setup.seed, setup.n_jobs)
        fitted = model["selector"]
        findings = look_over(
            data, setup.request, np.argsort(fitted.ranking_[usable]), fitted.n_features_
        )
        progress.step()
    if findings.leaks.any():
        warn(
            f"Possible leak: {listing(data.table.names[findings.leaks], 10)} alone nearly decides "
            "the target. Drop any column that is not known at the time of predicting.",
            DataWarning,
        )

    def spread(values: Any, filler: Any) -> np.ndarray:
        result = np.full(len(names), filler, object if isinstance(filler, str) else float)
        result[usable] = values
        return result

    summary = Summary(
        names=names,
        kept=fitted.get_support(),
        ranks=fitted.ranking_.copy(),
        chosen=spread(np.bincount(np.concatenate(by_fold), minlength=len(usable)), 0)
        / len(by_fold),
        qvalues=spread(qvalues.values, np.nan),
        gaps=missing_shares_of(whole.table),
        notes=spread(
            ["; ".join(each) for each in findings.notes], "likely an identifier: left out"
        ),
        leaks=data.table.names[findings.leaks].tolist(),
        identifiers=np.delete(names, usable).tolist(),
        telling_gaps=data.table.names[findings.telling_gaps].tolist(),
        scoring=setup.metric.name,
        score=scores[0],
        all_columns=scores[1],
        chance=chance,
        chance_error=judging.chance_error(setup),
        boosting_kept=boosting[0],
        boosting_all=boosting[1],
        fold_sizes=list(map(len, by_fold)),
        n_distinct_folds=len(setup.folds) / setup.folds.repeats,
        model_name=name_of(estimator),
        ranker=fitted.ranker_,
        curves={
            name: {"k": c.k, "scores": c.scores, "std_errors": c.std_errors, "aurc": c.aurc()}
            for name, c in fitted.curves_.items()
        },
        curve_all_columns=fitted.curve_.all_columns_score,
        test=qvalues.test,
        bounded_to=qvalues.bounded_to,
        settings=_settings(selector, setup, whole, getattr(y, "name", None), other),
        code=rebuilding_code(selector, data, fit_arguments),
    )
    return Report(model, summary)


def _settings(
    selector: SelectByCurve, setup: CurveSetup, data: Dataset, target: Any, boosting: Any
) -> dict[str, str]:
    if data.is_numeric:
        kind = f"numbers from {data.target.as_numbers.min():g} to {data.target.as_numbers.max():g}"
    else:
        counts = data.classes.counts
        kind = f"{len(counts):,} classes of {counts.min():,} to {counts.max():,} rows"
        if len(counts) <= 4:
            kind = ", ".join(map("{} ({:,} rows)".format, data.classes.classes, counts))
    folds = f"{len(setup.folds):,}; inside each, {describe(selector.cv)}"
    settings = {
        "table": f"{counted(data.table.n_rows, 'row')}, {counted(data.table.n_columns, 'column')}",
        "target": kind if target is None else f"{target}: {kind}",
        "groups": "" if data.groups is None else f"{len(set(data.groups.tolist())):,}, kept whole",
        "weights": "" if data.weights is None else "for the rankers, the models and the score",
        "model": describe(selector.estimator),
        "ranker": describe(selector.ranker),
        "boosting": "" if isinstance(boosting, str) else describe(boosting["model"]),
        "score": setup.metric.name,
        "folds": folds,
        "most columns": "" if selector.max_features is None else str(selector.max_features),
        "seed": str(setup.seed),
        "versions": f"skfrank {__version__}, scikit-learn {sklearn.__version__}",
    }
    return {name: text for name, text in settings.items() if text}
