"""What a search is asked, and how its voters become answers."""

from typing import NamedTuple

import numpy as np

from skfrank._runtime.jit import helper

DOUBT = -1  # a prediction that depends on how near ties are settled


class Question(NamedTuple):
    """Rows to predict, and the rules of the vote."""

    queries: np.ndarray  # float64, (columns, queries)
    own_rows: np.ndarray  # int64, (queries,): the training row to pass over, or -1
    prefixes: np.ndarray  # int64, rising
    n_neighbors: int
    n_classes: int  # 1 for a numeric target
    # Whether all rows tied with the k-th vote. If not, exactly k do, and the answer is DOUBT if
    # the rows that are within a margin of deciding who they are differ in class.
    ties_vote: bool
    margins: np.ndarray  # float64, (prefixes,); 0 if ties vote
    orders: np.ndarray  # int64, (queries, last prefix), or empty; only `many` takes them


class Answers(NamedTuple):
    """Each is empty unless it is asked for."""

    codes: np.ndarray  # int32, (prefixes, queries)
    proba: np.ndarray  # float64, (prefixes, queries, classes)
    means: np.ndarray  # float64, (prefixes, queries)


@helper
def add_amount(total: float, dropped: float, amount: float) -> tuple[float, float]:
    """Add to a sum, and keep what rounding drops, so that the voters' order does not show."""
    after = total + amount
    taken = after - total
    return after, dropped + ((total - (after - taken)) + (amount - taken))


@helper
def announce(
    tally: np.ndarray, amount: float, doubt: bool, prefix: int, query: int, out: Answers
) -> None:
    """Write one answer, from the votes by class and their amount. A tie goes to the first class."""
    if len(out.means):
        out.means[prefix, query] = amount / tally[0]
        return
    winner, total = 0, 0
    for label in range(len(tally)):
        total += tally[label]
        if tally[label] > tally[winner]:
            winner = label
    out.codes[prefix, query] = DOUBT if doubt else winner
    for label in range(out.proba.shape[2]):
        out.proba[prefix, query, label] = tally[label] / total
