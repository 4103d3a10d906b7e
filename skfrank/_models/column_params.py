"""Parameters that name columns, such as monotone constraints, and how they follow a selection."""

import copy
from ast import literal_eval
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skfrank._base import counted
from skfrank._models.boosters import library_of, params_of, with_params
from skfrank._models.column_settings import SCIKIT_LEARN, Setting
from skfrank._models.estimators import is_a, is_sampler, is_selector
from skfrank._table import frames

_WORDS = "auto", "from_dtype", "pairwise", "no_interactions", ""  # which name no column
# Beside the boosting libraries' models, those that have such parameters.
_KINDS = "BaseHistGradientBoosting", "BaseDecisionTree", "BaseForest", "TableEncoder"
# Steps whose output depends on which columns come, and is not one for each.
_MIXERS = "ColumnTransformer", "OneHotEncoder", "TableEncoder", "SimpleImputer"


class NoColumnsError(Exception):
    """A `ColumnTransformer` would pass on none of the columns."""


def map_inner(model: Any, change: Callable[[Any], Any]) -> Any:
    """A shallow copy with `change` applied to each estimator inside; itself if none changes."""

    def changed(value: Any) -> Any:
        if type(value) in (list, tuple):
            items = list(map(changed, value))
            is_same = all(a is b for a, b in zip(items, value, strict=True))
            return value if is_same else type(value)(items)
        return change(value) if hasattr(value, "fit") and not isinstance(value, type) else value

    if isinstance(model, FrozenEstimator) or not hasattr(model, "get_params"):
        return model
    params = model.get_params(deep=False)
    new = {name: other for name, value in params.items() if (other := changed(value)) is not value}
    return _with(model, new)


def _with(model: Any, params: dict[str, Any]) -> Any:
    if not params:
        return model
    if library_of(model):
        return with_params(model, params)
    return copy.copy(model).set_params(**params)


def _own_column_params(model: Any) -> dict[str, Any]:
    if is_a(model, "ColumnTransformer"):
        lists = [columns for _, _, columns in model.transformers if not callable(columns)]
        return {"transformers": model.transformers} if lists else {}
    settings = _settings_of(model)
    return {
        name: value
        for name, value in (model.get_params(deep=False) if settings else {}).items()
        if name in settings
        and value is not None
        and value is not False
        and not (isinstance(value, str) and value in _WORDS)
    }


def _settings_of(model: Any) -> dict[str, Setting]:
    if library := library_of(model):
        return library.settings
    return SCIKIT_LEARN if is_a(model, *_KINDS) else {}


def parts_of(model: Any) -> list[Any]:
    """A model, and every estimator anywhere inside it."""
    found = [model]

    def visit(inner: Any) -> Any:
        found.extend(parts_of(inner))
        return inner

    map_inner(model, visit)
    return found


def column_params(model: Any) -> list[str]:
    """The names of those that are set, in any part of a model."""
    return [name for part in parts_of(model) for name in _own_column_params(part)]


def narrowed(model: Any, columns: np.ndarray, names: np.ndarray) -> Any:
    """A model that was set up for a table with these `names`, for only `columns`, in that order."""
    if isinstance(model, Pipeline):
        return _narrowed_pipeline(model, columns, names)
    if is_a(model, "ColumnTransformer") and _own_column_params(model):
        return _with(model, {"transformers": _transformers(model, columns, names)})
    model = _with(model, as_positions(model, columns, names))
    return map_inner(model, lambda inner: narrowed(inner, columns, names))


def _refusal(parameter: str, where: str) -> ValueError:
    return ValueError(
        f"The parameter {parameter} of {where} names columns, and cannot follow them as columns "
        "are dropped or reordered. Leave it out while the columns are chosen."
    )


def _narrowed_pipeline(model: Pipeline, columns: np.ndarray, names: np.ndarray) -> Any:
    steps, mixer = list(model.steps), None  # `mixer` is a step that has moved the columns
    for place, (name, step) in enumerate(model.steps):
        if not hasattr(step, "fit") or is_sampler(step):
            continue
        if mixer is None or (is_selector(mixer) and is_a(model, "FilteredPipeline")):
            steps[place] = name, narrowed(step, columns, names)
        elif stuck := column_params(step):
            raise _refusal(stuck[0], f"the step {name!r}, behind a {type(mixer).__name__},")
        if _keeps_columns(step):
            continue
        if not (is_selector(step) or is_a(step, *_MIXERS)):
            break  # later steps speak of new columns, such as principal components
        mixer = step
    is_same = all(a[1] is b[1] for a, b in zip(steps, model.steps, strict=True))
    return model if is_same else _with(model, {"steps": steps})


def _keeps_columns(step: Any) -> bool:
    if is_a(step, "TableEncoder"):
        return bool(step.categories == "ordinal")
    if is_a(step, "SimpleImputer"):
        return not step.add_indicator
    return isinstance(step, OneToOneFeatureMixin)


def as_positions(model: Any, columns: np.ndarray, names: np.ndarray) -> dict[str, Any]:
    """A model's own parameters that name columns, as plain lists that speak of `columns`."""
    found: dict[str, Any] = {}
    for name, value in _own_column_params(model).items():
        form, default = _settings_of(model)[name]
        if form == "refused":
            raise ValueError(
                f"The parameter {name} of {type(model).__name__} {default}. Leave it out."
            )
        value = _parsed(name, value) if isinstance(value, str) else value
        if form in ("each", "order"):
            found[name] = _for_each(name, value, default, names, columns)
        elif form == "groups":
            value = value if all(map(np.iterable, value)) else [value]
            groups = [_moved(name, group, names, columns) for group in value]
            found[name] = [group for group in groups if group] or None
        else:
            empty = None if library_of(model) else "from_dtype"
            found[name] = _moved(name, value, names, columns) or empty
    return found


def ignored_columns(model: Any, names: np.ndarray) -> list[int]:
    """Those that CatBoost, alone or at the end of a Pipeline, is told never to read."""
    if "ignored_features" not in column_params(model):
        return []
    last = parts_of(narrowed(model, np.arange(len(names)), names))[-1]
    return list(params_of(last).get("ignored_features", ()))


def _parsed(parameter: str, text: str) -> Any:
    """The libraries' spellings: "(1,0,-1)", "[0,1],[2]", "a:1,3:-1" and "name:a,b"."""
    if text.startswith("name:"):
        return text.removeprefix("name:").split(",")
    try:
        if ":" in text:
            pairs = (item.rpartition(":") for item in text.strip("()").split(","))
            return {int(key) if key.isdigit() else key: literal_eval(end) for key, _, end in pairs}
        return literal_eval(f"[{text}]" if text[0].isdigit() or text[0] == "-" else text)
    except (SyntaxError, ValueError):
        raise ValueError(f"{parameter}={text!r} cannot be read. Give it as a list.") from None


def _for_each(
    parameter: str, value: Any, default: Any, names: np.ndarray, columns: np.ndarray
) -> list[Any]:
    if isinstance(value, Mapping):
        places = frames.find_columns(list(value), names, parameter).tolist()
        given = dict(zip(places, value.values(), strict=True))
        return [given.get(column, default) for column in columns.tolist()]
    value = np.atleast_1d(value)
    if len(value) != len(names):
        raise ValueError(
            f"{parameter} has {counted(len(value), 'value')}, but X has "
            f"{counted(len(names), 'column')}. Give one for each column of the whole table."
        )
    return list(value[columns].tolist())


def _moved(parameter: str, value: Any, names: np.ndarray, columns: np.ndarray) -> list[int]:
    """Where those of some columns, by name, position or mask, that are among `columns` stand."""
    value = list(value) if np.iterable(value) else [value]
    if len(value) == len(names) and all(isinstance(item, bool | np.bool_) for item in value):
        value = np.flatnonzero(value).tolist()
    value = [
        item + len(names) if not isinstance(item, str) and item < 0 else item for item in value
    ]
    places = pd.Index(columns).get_indexer(frames.find_columns(value, names, parameter))
    return list(places[places >= 0].tolist())


def _transformers(model: Any, columns: np.ndarray, names: np.ndarray) -> list[Any]:
    found, n_listed, has_output = [], 0, False
    for name, step, listed in model.transformers:
        if stuck := column_params(step):
            raise _refusal(stuck[0], f"the transformer {name!r}")
        if callable(listed):  # it looks at whatever columns come
            found.append((name, step, listed))
            has_output = True
            continue
        if isinstance(listed, slice):
            is_named = isinstance(listed.start, str) or isinstance(listed.stop, str)
            every = pd.Series(range(len(names)), names)
            listed = (every.loc if is_named else every.iloc)[listed].tolist()
        is_one = isinstance(listed, str) or not np.iterable(listed)
        places = _moved(f"The transformer {name!r}", [listed] if is_one else listed, names, columns)
        # One column that is not in a list is passed as a vector, as text needs.
        found.append((name, step, places[0] if is_one and places else places))
        n_listed, has_output = n_listed + len(places), has_output or bool(places and step != "drop")
    if not has_output and (model.remainder == "drop" or n_listed >= len(columns)):
        raise NoColumnsError
    return found
