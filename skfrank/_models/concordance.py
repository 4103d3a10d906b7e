"""Harrell's concordance: how often the row with the earlier event has the higher risk.

A pair counts if one row had its event while the other was still at risk: at a later time, or
censored at the same time. Equal risks count half. A pair weighs the product of its rows' weights.
"""

from typing import Any

import numpy as np

from skfrank._runtime.jit import as_kernel_array, lean_kernel
from skfrank._table.survival import read_outcomes

TIED = 1e-8  # risks that differ by no more, as in scikit-survival


def predicts_survival(model: Any) -> bool:
    """Whether it is one of scikit-survival's, which are known without importing that."""
    return any(kind.__module__.startswith("sksurv.") for kind in type(model).__mro__)


def risk_of(model: Any, X: Any) -> np.ndarray:
    """The model's prediction, turned round if that is a time."""
    last = model
    while (inner := _inner(last)) is not None:
        last = inner
    # scikit-survival's ridge predicts a time, and so do its SVMs once they regress.
    gives_time = type(last).__name__ == "IPCRidge" or getattr(last, "rank_ratio", 1) < 1
    return np.ravel(model.predict(X)) * (-1.0 if predicts_survival(last) and gives_time else 1.0)


def _inner(model: Any) -> Any:
    own = vars(model)
    if "steps" in own:
        return own["steps"][-1][1]
    return own.get("best_estimator_", own.get("estimator_"))


def concordance(model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """A scorer. It is NaN if no pair counts."""
    outcomes = read_outcomes(y)
    assert outcomes is not None
    weights = np.ones(len(outcomes)) if sample_weight is None else np.asarray(sample_weight, float)
    return float(concordances(risk_of(model, X)[None], outcomes, weights[:, None]).item())


def in_order_of_leaving(outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The events, and a place for each row. An event pairs with every row of a higher place."""
    events, times = (outcomes[name] for name in outcomes.dtype.names or ())
    return events, 2 * np.unique(times, return_inverse=True)[1] + ~events


def concordances(risks: np.ndarray, outcomes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(models, draws), from `risks` (models, rows) and the rows' weights, (rows, draws)."""
    events, places = in_order_of_leaving(outcomes)
    last_first = np.argsort(-places, kind="stable")
    places, events = (as_kernel_array(each[last_first], np.int64) for each in (places, events))
    counts = as_kernel_array(counts[last_first], np.float64)
    found = np.empty((len(risks), counts.shape[1]))
    for number, own in enumerate(risks[:, last_first]):
        in_order = np.sort(own)
        below = in_order.searchsorted(own - TIED), in_order.searchsorted(own + TIED, "right")
        ranks = as_kernel_array(np.stack([in_order.searchsorted(own), *below]), np.int64)
        sums = np.zeros((3, counts.shape[1]))
        _count_pairs(places, events, ranks, counts, np.zeros((len(own) + 1, counts.shape[1])), sums)
        with np.errstate(invalid="ignore"):
            found[number] = (sums[0] + sums[1]) / (2 * sums[2])
    return found


@lean_kernel
def _count_pairs(
    places: np.ndarray,
    events: np.ndarray,
    ranks: np.ndarray,
    counts: np.ndarray,
    tree: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to `sums` the pairs whose other row has a lower risk, no higher a risk, and any risk.

    Rows come last first, and `tree` is Fenwick's, over the ranks of those that outlast this one.
    `ranks` are each row's own, and how many rows are of lower risk, and of no higher.
    """
    n_rows, n_draws = counts.shape
    n_added = 0
    for row in range(n_rows):
        while places[n_added] > places[row]:
            node = ranks[0, n_added] + 1
            while node <= n_rows:
                for draw in range(n_draws):
                    tree[node, draw] += counts[n_added, draw]
                node += node & -node
            n_added += 1
        for kind in range(3 * events[row]):
            node = n_rows if kind == 2 else ranks[kind + 1, row]
            while node > 0:
                for draw in range(n_draws):
                    sums[kind, draw] += counts[row, draw] * tree[node, draw]
                node -= node & -node
