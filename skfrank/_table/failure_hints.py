"""Why other libraries' estimators fail on a raw table, and what to do about it."""

from collections.abc import Iterator
from contextlib import contextmanager

from skfrank._base import listing
from skfrank._table.dataset import Dataset
from skfrank._table.plain_numbers import dtypes_of, text_columns
from skfrank._table.suspects import already_checked

_SIGNS = ("convert", "nan", "missing", "dtype", "float", "numeric", "str", "cast")


def _obstacles(data: Dataset) -> str:
    table = data.table
    found = {
        "text": text_columns(table),
        "dates": [place for place, dtype in enumerate(dtypes_of(data)) if dtype.kind in "mM"],
        "missing values": list(table.columns_with_missing()),
    }
    return " and ".join(
        f"{what} in {listing(table.names[places], 3)}" for what, places in found.items() if places
    )


@contextmanager
def explaining_failure(who: str, data: Dataset) -> Iterator[None]:
    """Point to the remedy when an estimator that gets the user's columns chokes on them."""
    try:
        with already_checked():  # it may call skfrank on a fold
            yield
    except (ValueError, TypeError) as error:
        cause = str(error).strip().partition("\n")[0]
        about_data = any(sign in cause.lower() for sign in _SIGNS) and "parameter of" not in cause
        if not about_data or not (obstacles := _obstacles(data)):
            error.add_note(f"Raised by {who}, on the columns {listing(data.table.names)}.")
            raise
        raise ValueError(
            f"{who} failed: {cause.rstrip('.')}. It is given the columns as they are, with "
            f"{obstacles}. Wrap an estimator in skfrank.with_encoder, which encodes and imputes, "
            "or use one of skfrank's own methods, which take such tables."
        ) from error
