"""Setting up a study: every data set x classifier x ranker."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from sklearn.pipeline import Pipeline

from skfrank._base import check_choice, listing, public
from skfrank._curves import setup
from skfrank._curves.folds import draw_folds, lasting
from skfrank._curves.metrics import Metric
from skfrank._models.bayes.estimator import NaiveBayesClassifier
from skfrank._models.c45 import C45Classifier
from skfrank._models.neighbors.estimator import NearestNeighborClassifier
from skfrank._ranking import Ranking, as_ranker
from skfrank._ranking.cache import as_memory
from skfrank._runtime.threads import count_threads
from skfrank._studies.comparison import Comparison
from skfrank._studies.stages import Study
from skfrank._table import encode_dataset

CLASSIFIERS = {"c45": C45Classifier, "nb": NaiveBayesClassifier, "nn": NearestNeighborClassifier}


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


def _as_classifier(estimator: Any) -> Any:
    if isinstance(estimator, str):
        return CLASSIFIERS[check_choice("An estimator's name", estimator, CLASSIFIERS)]()
    setup.check_classifier(estimator, "Each of estimators")
    return estimator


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
def compare_rankings(
    data: Any,
    rankers: Any = ("chi_squared", "info_gain", "relieff", "soap"),
    estimators: Any = None,
    *,
    cv: Any = None,
    scoring: Any = "accuracy",
    rerank: bool = False,
    prefixes: Any = None,
    groups: Any = None,
    baselines: bool | int = False,
    memory: Any = None,
    progress: bool = False,
    categorical_features: Any = "from_dtype",
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Comparison:
    """Trace the curve of every ranker with every classifier on every data set.

    The curves of one data set share their folds, and each ranking is computed once.

    Parameters
    ----------
    data : (X, y), or dict of them by name
    rankers : list, or dict by name
        Anything that `rank_features` takes; by default the four of Ruiz et al. (2005).
    estimators : list, or dict by name, optional
        Classifiers, or the names "c45", "nb" and "nn", which are the default.
    cv, scoring, rerank, prefixes, baselines
        As in `AURCScorer`. A k past a table's last column stands for all of its columns.
    groups : array-like, or dict of them by data set, optional
        Rows of one group never stand on both sides of a fold.
    memory : str, Path or joblib.Memory, optional
        Where to keep each finished ranking and curve, so that an interrupted study resumes.
        Whatever depends on changed data or settings is computed again.
    progress : bool, default=False
        Show progress bars.
    categorical_features : "from_dtype", names, positions, a mask, or dict of them by data set
        Columns to treat as categorical beside text, category and bool ones.
    n_jobs : int, optional
        joblib workers, which take a curve each.
    random_state : int, RandomState or None, default=0
        Seeds whatever is random and has no seed of its own.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from skfrank import compare_rankings
    >>> from skfrank.datasets import load_glass2
    >>> study = compare_rankings({"glass2": load_glass2()}, ["relieff", "soap"], ["nn"])
    >>> study.table().loc["glass2", "nn"].round(4).to_dict()
    {'relieff': 0.8037, 'soap': 0.7891}
    """
    tables, seed, cv = _as_tables(data), random_state, lasting(cv)
    count_threads(n_jobs)
    named = _named(rankers, "rankers", lambda ranker: as_ranker(ranker).label)
    estimators = CLASSIFIERS.keys() if estimators is None else estimators
    classifiers = {
        name: _as_classifier(estimator)
        for name, estimator in _named(estimators, "estimators", setup.name_of).items()
    }
    # With only one curve to trace, the workers go inside it.
    outer, inner = (
        (1, n_jobs) if len(tables) == len(named) == len(classifiers) == 1 else (n_jobs, None)
    )
    methods = {
        name: as_ranker(item, n_jobs=inner, random_state=seed) for name, item in named.items()
    }
    prefixes, n_random = setup.check_prefixes(prefixes, None), setup.count_baselines(baselines)
    declared = [method.categorical_features for method in methods.values()]
    declared += map(setup.declared_by, classifiers.values())

    benches = {}
    for name, (X, y) in tables.items():
        own_kinds = _for_table(categorical_features, name, tables, "categorical_features")
        own_groups = _for_table(groups, name, tables, "groups")
        try:
            encoded = encode_dataset(X, y, own_kinds, *declared)
            folds = draw_folds(cv, encoded, own_groups, seed)
        except ValueError as error:
            if len(tables) == 1:
                raise
            raise ValueError(f"Data set {name!r}: {error}") from error
        metric = Metric(scoring, encoded.classes)
        benches[name] = setup.CurveSetup(encoded, folds, metric, prefixes, n_jobs=inner, seed=seed)
        benches[name].warn_of_metric()

    study = Study(benches, methods, classifiers, rerank, as_memory(memory), outer, progress)
    found = study.rank()
    for name, bench in benches.items():
        if any(found[name, ranker].optimistic for ranker in methods):
            setup.warn_if_wide(bench.data, f" of {name!r}" if len(tables) > 1 else "")
    curves = study.trace(found)
    if n_random:
        study.add_baselines(curves, n_random)
    return Comparison(curves)
