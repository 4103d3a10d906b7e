"""The lines of Python that rebuild a report's model."""

from typing import Any

from skfrank._selection import SelectByCurve
from skfrank._table import Dataset

_OPTIONS = (
    "cv", "scoring", "max_features", "leave_out", "always_keep", "target_type",
    "categorical_features", "random_state",
)  # fmt: skip


def rebuilding_code(selector: SelectByCurve, data: Dataset, fit_arguments: list[str]) -> list[str]:
    """They start from X and y. What cannot be spelled out is left as a variable, with a comment."""
    imports, comments = ["from skfrank import FilteredLearner, SelectByCurve"], []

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

    estimator = spelled("estimator")
    defaults = SelectByCurve("ridge").get_params()
    arguments = [estimator, spelled("ranker")] + [
        f"{name}={spelled(name)}" for name in _OPTIONS if getattr(selector, name) != defaults[name]
    ]
    metadata = "".join(f", {key}={key.rpartition('__')[2]}" for key in fit_arguments)
    return [
        *imports,
        "",
        *comments,
        "selector = SelectByCurve(",
        *(f"    {argument}," for argument in arguments),
        ")",
        f"model = FilteredLearner({estimator}, selector).fit(X, y{metadata})",
    ]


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
