"""The text of parameters that many docstrings share."""

import inspect
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Each is indented as it would stand in a docstring.
SHARED = {
    "X": """X : table of shape (n_samples, n_features)
        An array, a list of rows, a pandas or polars frame, or a sparse matrix.""",
    "y": """y : array-like of shape (n_samples,)
        The target: classes or numbers; or a time and an event.""",
    "target_type": """target_type : {"auto", "classes", "numeric", "survival"}, default="auto"
        Under "auto", text is classes and fractions are numbers. Whole numbers go by the model or
        the metric, or else by how many differ; from 11 to 50, you may have to say. "survival"
        is two columns, a time and an event; scikit-survival's array needs no word.""",
    "sample_weight": """sample_weight : array-like of shape (n_samples,), optional
        How much each row counts. A row of weight 0 is left out.""",
    "groups": """groups : array-like of shape (n_samples,), optional
        Rows of one group never stand on both sides of a fold.""",
    "always_keep": """always_keep : list of names or positions, optional
        Columns that rank first, in this order, and are never dropped.""",
    "column_groups": """column_groups : dict or function, optional
        Columns that stay or go together: a list for each group's name, or a function from a
        column's name to its group's. Others stand alone. A number of features counts groups.""",
    "categorical_features": """categorical_features : "from_dtype", or names, positions or a mask
        Columns to treat as categorical beside text, category and bool ones.""",
    "n_jobs": """n_jobs : int, optional
        Threads; -1 is one for each core. The result does not depend on it.""",
    "random_state": """random_state : int, RandomState or None, default=0
        Seeds whatever is random and has no seed of its own.""",
    "ranker": """ranker : default="forward"
        Anything that `rank_features` takes.""",
    "fewest": """tolerance : float, default=0.02
        The share of the lead over chance that may be given up for a shorter list.
    max_drop : float, optional
        The same in the metric's own units, in place of `tolerance`.
    min_features : int, default=1
        The fewest columns to keep, and the number that is kept if nothing beats chance.
    max_features : int, optional
        The most columns to keep, unless `always_keep` holds more. If that costs more than the
        allowed drop, it says how much.
    {column_groups}
    prices : dict, optional
        What a group, or a column that stands alone, costs. Others are free. The cheapest set that
        holds the score is kept.
    budget : float, optional
        The most to pay. The best set within it is kept.
    scoring : str or callable, optional
        By default R² for numbers, and for classes ROC AUC, of each class against the rest.
    {time}""",
    "time": """time : name, position, False or None, default=None
        With a column of dates or numbers, every fold tests later rows than it trains on, and that
        column is no feature. None lets the rows decide: if each follows the one before, folds are
        blocks, or go forward in a column of dates. False shuffles them regardless.""",
    "time_of_a_test": """time : None or False, default=None
        Rows that follow each other are refused. False shuffles them regardless.""",
    "ranker_params": """ranker_params : dict, optional
        The ranker's own options.""",
}


def documented(**parts: str) -> Callable[[T], T]:
    """Fill each `{name}` in a docstring from `parts` or SHARED, which may hold such names too."""

    def fill(item: T) -> T:
        if item.__doc__:
            text = inspect.cleandoc(item.__doc__)
            for name, part in [*parts.items(), *SHARED.items(), *SHARED.items()]:
                text = text.replace(f"{{{name}}}", part.replace("\n    ", "\n"))
            item.__doc__ = text
        return item

    return fill
