"""From the flags to the library's arguments."""

from argparse import Namespace
from typing import Any

from skfrank._cli.inputs import Input
from skfrank._cli.prices import as_options


def running(arguments: Namespace) -> dict[str, Any]:
    return {"n_jobs": arguments.jobs, "random_state": arguments.seed}


def about(data: Input) -> dict[str, Any]:
    return {"target_type": data.target_type, "always_keep": data.always_keep}


def grouped(data: Input, with_prices: bool = False) -> dict[str, Any]:
    return as_options(data.sources, data.prices if with_prices else None, data.X.columns)


def time(arguments: Namespace, data: Input) -> Any:
    """The value of `time`, for the table that `data.with_time()` gives."""
    if not arguments.shuffle:
        return None if data.time is None else data.time.name
    if data.time is not None:
        raise ValueError("--time keeps the rows in order, so it cannot go with --shuffle.")
    return False


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those of some flags that were typed. The others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
