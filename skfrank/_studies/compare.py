"""Setting up a study: every data set x model x ranker."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

from sklearn.pipeline import Pipeline

from skfrank._base import documented, listing, option, public
from skfrank._base.types import (
    CV,
    CategoricalFeatures,
    ColumnLike,
    Columns,
    MemoryLike,
    ModelLike,
    PerDataSet,
    Prefixes,
    RankerLike,
    Rerank,
    Scoring,
    Seed,
    TableLike,
    TargetType,
    Time,
)
from skfrank._curves.prefixes import check_prefixes
from skfrank._curves.setup import CurveSetup, check_rerank, count_baselines
from skfrank._folds import lasting
from skfrank._models.coercion import check_model, name_of
from skfrank._models.names import default_models
from skfrank._ranking import Ranking, as_ranker
from skfrank._ranking.cache import Cache
from skfrank._ranking.inputs import encode_for
from skfrank._runtime.threads import count_threads
from skfrank._studies.comparison import Comparison
from skfrank._studies.stages import Study

PAPER_RANKERS = ("chi_squared", "info_gain", "relieff", "soap")


def _named(given: Any, parameter: str, name_of: Callable[[Any], str]) -> dict[str, Any]:
    if isinstance(given, Mapping):
        pairs = [(str(name), item) for name, item in given.items()]
    else:
        is_one = isinstance(given, str | Ranking | Pipeline) or hasattr(given, "fit")
        items = [given] if is_one or not isinstance(given, Iterable) else given
        items = sorted(items, key=name_of) if isinstance(items, set | frozenset) else items
        pairs = [(name_of(item), item) for item in items]
    if not pairs:
        raise ValueError(f"{parameter} is empty. Give at least one.")
    named: dict[str, Any] = {}
    for name, item in pairs:
        free = (f"{name}-{number}" if number > 1 else name for number in range(1, len(pairs) + 2))
        named[next(option for option in free if option not in named)] = item
    return named


def _as_tables(data: Any) -> dict[str, Any]:
    tables = _named(data, "data", str) if isinstance(data, Mapping) else {"data": data}
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in tables.values()):
        raise ValueError("data must be the pair (X, y), or a dict of such pairs by name.")
    return tables


def _for_table(setting: Any, name: str, tables: Mapping[str, Any], parameter: str) -> Any:
    """A setting that may be given for each data set, as a dict by name."""
    if not isinstance(setting, Mapping):
        return setting
    setting = {str(key): value for key, value in setting.items()}
    if unknown := [key for key in setting if key not in tables]:
        raise ValueError(f"{parameter} names {listing(unknown)}, but data has {listing(tables)}.")
    return setting.get(name)


@public
@documented()
def compare_rankings(
    data: PerDataSet[tuple[TableLike, ColumnLike]],
    rankers: RankerLike | Iterable[RankerLike] | Mapping[str, RankerLike] = PAPER_RANKERS,
    estimators: ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike] | None = None,
    *,
    cv: PerDataSet[CV] = None,
    time: PerDataSet[Time] = None,
    scoring: Scoring = None,
    rerank: Rerank = "auto",
    prefixes: Prefixes = None,
    groups: PerDataSet[ColumnLike | None] = None,
    sample_weight: PerDataSet[ColumnLike | None] = None,
    always_keep: PerDataSet[Columns | None] = None,
    target_type: PerDataSet[TargetType] = "auto",
    baselines: bool | int = False,
    memory: MemoryLike = None,
    progress: bool = False,
    categorical_features: PerDataSet[CategoricalFeatures] = "from_dtype",
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Comparison:
    """Trace the curve of every ranker with every model on every data set.

    The curves of one data set share their folds, and each ranking is computed once.

    Parameters
    ----------
    data : (X, y), or dict of them by name
    rankers : list, or dict by name
        Anything that `rank_features` takes; by default the four of Ruiz et al. (2005), less SOAP
        if there are weights.
    estimators : list, or dict by name, optional
        Classifiers, regressors or names. By default "c45", "nb" and "nn" for classes, and "ridge"
        and "nn" for numbers, less "nn" if there are weights.
    cv, time, scoring, rerank, prefixes, baselines
        As in `AURCScorer`. A k past a table's last column stands for all of its columns. `cv`
        and `time` may be dicts by data set. For the paper's protocol, pass `rerank=False`.
    groups : array-like, or dict of them by data set, optional
        Rows of one group never stand on both sides of a fold.
    sample_weight, always_keep, target_type : or dict of them by data set
        As in `rank_features`. Weights also reach the models and the metric. All data sets must
        have one type of target.
    memory : str, Path or joblib.Memory, optional
        Where to keep each finished ranking and curve, so that an interrupted study resumes.
        Whatever depends on changed data or settings is computed again.
    progress : bool, default=False
        Show progress bars.
    categorical_features : "from_dtype", names, positions, a mask, or dict of them by data set
        Columns to treat as categorical beside text, category and bool ones.
    n_jobs : int, optional
        joblib workers, which take a curve each.
    {random_state}

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from skfrank import compare_rankings
    >>> from skfrank.datasets import load_glass2
    >>> study = compare_rankings({"glass2": load_glass2()}, ["relieff", "soap"], ["nn"])
    >>> study.table().loc["glass2", "nn"].round(2).to_dict()
    {'relieff': 0.8, 'soap': 0.78}
    """
    tables, cv, rerank = _as_tables(data), lasting(cv), check_rerank(rerank)
    count_threads(n_jobs)
    prefixes, n_random = check_prefixes(prefixes, None), count_baselines(baselines)
    weighted = any(
        _for_table(sample_weight, name, tables, "sample_weight") is not None for name in tables
    )
    if rankers is PAPER_RANKERS and weighted:
        rankers = [name for name in rankers if name != "soap"]
    named = _named(rankers, "rankers", lambda ranker: as_ranker(ranker).label)
    models = {} if estimators is None else _named(estimators, "estimators", name_of)
    for model in models.values():
        check_model(model, "Each of estimators")
    # With only one curve to trace, the workers go inside it.
    outer, inner = (1, n_jobs) if len(tables) == len(named) == len(models) == 1 else (n_jobs, None)
    methods = {
        name: as_ranker(item, n_jobs=inner, random_state=random_state)
        for name, item in named.items()
    }

    def set_up(name: str) -> CurveSetup:
        def own(parameter: str, setting: Any, default: Any = None) -> Any:
            value = _for_table(setting, name, tables, parameter)
            return default if value is None else value

        encoded, request = encode_for(
            list(methods.values()),
            list(models.values()),
            *tables[name],
            categorical_features=own("categorical_features", categorical_features),
            target_type=own("target_type", target_type, "auto"),
            groups=own("groups", groups),
            sample_weight=own("sample_weight", sample_weight),
            for_folds=True,
            always_keep=own("always_keep", always_keep),
            scoring=scoring,
            is_wary=bool(rerank),
        )
        # A k past a table's last column stands for all of its columns.
        fitting = prefixes
        if isinstance(prefixes, list):
            fitting = [min(k, encoded.table.n_columns) for k in prefixes]
        return CurveSetup.of(
            encoded,
            request,
            cv=own("cv", cv),
            time=own("time", time),
            rerank=rerank,
            scoring=scoring,
            prefixes=fitting,
            n_jobs=inner,
            seed=random_state,
        )

    setups = {}
    for name in tables:
        try:
            setups[name] = set_up(name)
        except ValueError as error:
            if len(tables) == 1:
                raise
            raise ValueError(f"Data set {name!r}: {error}") from error
    kind = _common_target_type(setups)
    models = models or {name: name for name in default_models(kind, weighted)}
    for setup, model in product(setups.values(), models.values()):
        setup.check_model(model)

    study = Study(setups, methods, models, rerank, Cache(memory), outer, progress)
    found = study.rank()
    for name, setup in setups.items():
        if any(found[name, ranker].optimistic for ranker in methods):
            setup.warn_if_wide(f" of {name!r}" if len(tables) > 1 else "")
    curves = study.trace(found)
    if n_random:
        study.add_baselines(curves, n_random)
    return Comparison(curves)


def _common_target_type(setups: Mapping[str, CurveSetup]) -> str:
    types = {name: setup.data.target.type for name, setup in setups.items()}
    other, kind = min(types.values()), max(types.values())
    if other != kind:
        named = listing(name for name in types if types[name] == kind)
        raise ValueError(
            f"The target is {kind} in {named}, and {other} in the other data sets, so their "
            f"scores cannot be compared. Run two studies, or set {option('target_type')}."
        )
    return kind
