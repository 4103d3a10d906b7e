"""What it takes to repeat a report: its settings, and the lines of Python for its model."""

from typing import Any

import pandas as pd
import sklearn

from skfrank._base import __version__, counted
from skfrank._curves.setup import CurveSetup
from skfrank._folds import N_FOLDS, is_count
from skfrank._models.adapted import unset_seeds
from skfrank._models.coercion import model_for
from skfrank._models.estimators import has_method
from skfrank._scores.grouping import GroupOptions
from skfrank._selection import SelectFewest
from skfrank._table import Dataset

_OPTIONS = (
    "ranker", "tolerance", "max_drop", "min_features", "max_features", "scoring", "cv",
    "leave_out", "time", "always_keep", "target_type", "categorical_features", "random_state",
    *GroupOptions._fields,
)  # fmt: skip


def describe_settings(
    selector: SelectFewest, setup: CurveSetup, data: Dataset, target: Any, boosting: Any
) -> dict[str, str]:
    kind = data.target.describe()
    inside = f"{selector.cv or N_FOLDS} folds" if is_count(selector.cv) else describe(selector.cv)
    folds = setup.folds.description
    if selector.time is False:
        folds += ", as you asked"
    elif folds.endswith("shuffled folds"):  # any other description gives its own reason
        folds += ", since no sign was found that rows repeat or depend on each other"
    folds += f"; inside each, {inside}"
    settings = {
        "table": f"{counted(data.table.n_rows, 'row')}, {counted(data.table.n_columns, 'column')}",
        "target": kind if target is None else f"{target}: {kind}",
        "groups": "" if data.groups is None else f"{len(set(data.groups.tolist())):,}, kept whole",
        "weights": "" if data.weights is None else "for the rankers, the models and the score",
        "model": describe(selector.estimator),
        "ranker": "forward, f_test or tree_gain"
        if selector.ranker is None
        else describe(selector.ranker),
        "boosting": "" if boosting is None else describe(boosting["model"]),
        "score": setup.metric.name,
        "folds": folds,
        "most columns": "" if selector.max_features is None else str(selector.max_features),
        "seed": str(setup.seed),
        "versions": f"skfrank {__version__}, scikit-learn {sklearn.__version__}",
    }
    return {name: text for name, text in settings.items() if text}


def rebuilding_code(selector: SelectFewest, data: Dataset, fit_arguments: list[str]) -> list[str]:
    """They start from X and y. What cannot be spelled out is left as a variable, with a comment."""
    imports, comments = ["from skfrank import FilteredLearner, SelectFewest"], []

    def spelled(name: str) -> str:
        value = getattr(selector, name)
        if _is_literal(value):
            return repr(value)
        if type(value) is type(data.target.splitter(2, data.groups is not None)) and _is_literal(
            value.random_state
        ):
            kind, shuffling = type(value).__name__, f"True, random_state={value.random_state}"
            imports.insert(0, f"from sklearn.model_selection import {kind}")
            return f"{kind}({value.n_splits}, shuffle={shuffling if value.shuffle else False})"
        comments.append(f"# {name} is what you passed: {describe(value)}")
        return name

    estimator, defaults = spelled("estimator"), SelectFewest().get_params()
    options = [name for name in _OPTIONS if getattr(selector, name) != defaults[name]]
    arguments = [estimator, *(f"{name}={spelled(name)}" for name in options)]
    has_odd_labels = data.target.with_plain_labels() is not data.target
    if has_odd_labels and not isinstance(selector.estimator, str):
        comments.append("y = [str(label) for label in y]  # as scikit-learn takes no such labels")
    return [
        *imports,
        "",
        *comments,
        *_seeding_code(selector),
        "# The model that was scored. It makes the choice again, and takes the whole table.",
        "selector = SelectFewest(",
        *(f"    {argument}," for argument in arguments),
        ")",
        f"model = FilteredLearner({estimator}, selector).fit(X, y{_keywords(fit_arguments)})",
        "",
        *_short_model_code(selector, data),
    ]


def _seeding_code(selector: SelectFewest) -> list[str]:
    """The report has seeded the user's model, if they had not."""
    seeds = [f"{name}={selector.random_state}" for name in unset_seeds(selector.estimator)]
    return [f"estimator.set_params({', '.join(seeds)})"] if seeds else []


def _short_model_code(selector: SelectFewest, data: Dataset) -> list[str]:
    kept = selector.get_support(indices=True)
    columns = data.table.names[kept] if data.named else kept
    short = "X[columns]"
    if data.source.marked:  # the selector tells the model which columns are categories
        short = "model[0].transform(X)"
    elif not data.named:
        is_pandas = isinstance(data.source.given, pd.DataFrame)
        short = "X.iloc[:, columns]" if is_pandas else "X[:, columns]"
    has_proba = has_method(model_for(selector.estimator, data, 0), "predict_proba")
    return [
        "# Its last step is the same model, and needs only the kept columns, in this order.",
        "columns = [",
        *_filled([f"{column!r}," for column in columns.tolist()]),
        "]",
        "short_model = model[-1]",
        f"short_model.{'predict_proba' if has_proba else 'predict'}({short})",
    ]


def _filled(items: list[str]) -> list[str]:
    """Indented lines, none of which breaks an item."""
    lines = ["   "]
    for item in items:
        if lines[-1].strip() and len(lines[-1]) + len(item) > 88:
            lines.append("   ")
        lines[-1] += f" {item}"
    return lines


def _keywords(keys: Any) -> str:
    return "".join(f", {key}={key.rpartition('__')[2]}" for key in keys)


def describe(value: Any) -> str:
    """A setting, on one line."""
    if isinstance(value, dict):
        return ", ".join(map(str, value))
    text = value if isinstance(value, str) else getattr(value, "__name__", None) or repr(value)
    text = " ".join(text.split())
    return text if len(text) <= 200 else f"{text[:200]}…"


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_is_literal, value))
    if type(value) is dict:
        return _is_literal(list(value.items()))
    return type(value) in (str, int, float, bool, type(None))
