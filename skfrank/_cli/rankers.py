"""From --ranker and --ranker-option to a ranker."""

import os
import sys
from argparse import Namespace
from importlib import import_module
from inspect import signature
from typing import Any

import skfrank  # which imports a selector only when it is asked for, so `rank` starts sooner
from skfrank._base import listing
from skfrank._scores.registry import RANKERS

SUBSET_SELECTORS = {"cfs": "CFSSelector", "fcbf": "FCBFSelector"}


def with_options(name: str, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The values of `ranker` and `ranker_params`."""
    if name == "auto" and options:
        raise ValueError("--ranker-option needs one ranker. Name it with --ranker.")
    if name in SUBSET_SELECTORS:
        return getattr(skfrank, SUBSET_SELECTORS[name])().set_params(**options), {}
    ranker = _imported(name) if ":" in name else name
    if options and callable(ranker):
        try:
            signature(ranker).bind_partial(**options)
        except TypeError as error:
            raise ValueError(f"--ranker-option does not suit {name}: {error}.") from None
    return ranker, options


def find_ranker(name: str, options: dict[str, Any]) -> Any:
    """The same as one object, for where there is no `ranker_params`."""
    ranker, params = with_options(name, options)
    return skfrank.SelectBestN(ranker, 1.0, ranker_params=params) if params else ranker


def options_by_ranker(names: list[str], arguments: Namespace) -> dict[str, dict[str, Any]]:
    """Of several rankers, each of skfrank's scores gets those options that it has."""
    options = dict(arguments.ranker_option)
    if len(names) == 1:
        return {names[0]: options}
    found = {}
    for name in names:
        known = RANKERS[name].options if name in RANKERS else []
        found[name] = {key: value for key, value in options.items() if key in known}
    if unused := [key for key in options if not any(key in each for each in found.values())]:
        raise ValueError(
            f"--ranker-option: no score among these rankers has the option {listing(unused)}. For "
            "a model, a selector or a function, give that one ranker alone."
        )
    return found


def _imported(name: str) -> Any:
    """What module:function points to. The module may lie in this folder."""
    module, _, attribute = name.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found = getattr(import_module(module), attribute, None)
    except (ImportError, SyntaxError, TypeError, ValueError) as error:
        raise ValueError(
            f"The ranker {name} cannot be imported: {error}. Give module:function, such as "
            "my_rankers:score for my_rankers.py in this folder."
        ) from error
    if not callable(found) and not hasattr(found, "fit"):
        raise ValueError(f"The module {module} has no function or estimator {attribute!r}.")
    return found() if isinstance(found, type) else found
