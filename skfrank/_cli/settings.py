"""From the flags to the library's arguments."""

from argparse import Namespace
from typing import Any

from skfrank._base import muted
from skfrank._cli.inputs import Input
from skfrank._folds import N_FOLDS, deal_folds
from skfrank._table import ClassTarget, NumericTarget, encode_dataset


def running(arguments: Namespace) -> dict[str, Any]:
    return {"n_jobs": arguments.jobs, "random_state": arguments.seed}


def about(data: Input) -> dict[str, Any]:
    return {"target_type": data.target_type, "always_keep": data.always_keep}


def folds(arguments: Namespace, data: Input) -> Any:
    """The value of `cv` for one table."""
    cv = arguments.cv
    if data.time is not None:
        with muted():  # whatever is odd in the target will be said when the work starts
            timed = encode_dataset(
                data.time.to_frame(),
                data.y,
                sample_weight=data.weights,
                target_type=data.target_type,
                groups=data.groups,
                keep_rows=True,
            )
        return deal_folds(timed.with_time(0), cv, arguments.seed).pairs(len(data.y))
    if arguments.shuffle and cv is not None:
        kind = NumericTarget if data.target_type == "numeric" else ClassTarget
        return kind.splitter(cv, arguments.groups is not None, shuffle=True, seed=arguments.seed)
    return cv


def judging(arguments: Namespace) -> dict[str, Any]:
    if arguments.time is not None and arguments.shuffle:
        raise ValueError("--time keeps the rows in order, so it cannot go with --shuffle.")
    return {"scoring": arguments.scoring, "prefixes": arguments.prefixes}


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those of some flags that were typed. The others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def describe_folds(arguments: Namespace) -> list[str]:
    """The kind of cross-validation, and then anything more that shapes its scores."""
    folds = "leave-one-out" if arguments.cv is None else f"{arguments.cv} folds"
    terms = [folds if arguments.groups is None else f"{folds} by group"]
    if arguments.time is not None:
        terms = [f"up to {arguments.cv or N_FOLDS} folds forward in time"]
    elif arguments.cv is not None and arguments.shuffle:
        terms.append("shuffled")
    elif arguments.cv is not None and arguments.groups is None:
        terms.append("in the file's order")
    if arguments.weights is not None:
        terms.append("weighted")
    return terms
