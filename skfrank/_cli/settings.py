"""From the flags to the library's arguments."""

import os
import sys
from argparse import Namespace
from importlib import import_module
from typing import Any

from skfrank._cli.inputs import Input
from skfrank._table import ClassTarget, NumericTarget


def running(arguments: Namespace) -> dict[str, Any]:
    return {"n_jobs": arguments.jobs, "random_state": arguments.seed}


def about(data: Input) -> dict[str, Any]:
    return {"target_type": data.target_type, "always_keep": data.always_keep}


def judging(arguments: Namespace, target_type: str) -> dict[str, Any]:
    cv = arguments.cv
    if arguments.shuffle and cv is not None:
        kind = NumericTarget if target_type == "numeric" else ClassTarget
        cv = kind.splitter(cv, grouped=arguments.groups is not None)
        cv.shuffle = True  # with the seed, as any splitter that has none
    return {"cv": cv, "scoring": arguments.scoring, "prefixes": arguments.prefixes}


def describe_folds(arguments: Namespace) -> list[str]:
    """The kind of cross-validation, and then anything more that shapes its scores."""
    folds = "leave-one-out" if arguments.cv is None else f"{arguments.cv} folds"
    terms = [folds if arguments.groups is None else f"{folds} by group"]
    if arguments.cv is not None and arguments.shuffle:
        terms.append("shuffled")
    elif arguments.cv is not None and arguments.groups is None:
        terms.append("in the file's order")
    if arguments.weights is not None:
        terms.append("weighted")
    return terms


def find_ranker(name: str) -> Any:
    """A name as it is, or what module:function points to. The module may lie in this folder."""
    if ":" not in name:
        return name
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
