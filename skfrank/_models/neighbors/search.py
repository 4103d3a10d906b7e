"""Nearest neighbours on every prefix of the columns at once, with no n x n matrix.

A pair's distance grows by one term a column, so all prefixes cost what the longest does.
"""

from types import ModuleType

import numpy as np

from skfrank._models.base import IN_ORDER, Predictions
from skfrank._models.neighbors import few, many
from skfrank._models.neighbors.ballot import DOUBT, Answers, Question
from skfrank._models.neighbors.space import Space, raw_space
from skfrank._runtime.threads import count_threads, run_chunks

__all__ = ["DOUBT", "average", "raw_space", "vote"]

_CHUNK_NANOSECONDS = 1e7  # short, since a table full of ties takes many times the estimate
_ALWAYS_FEW = 8  # neighbours; the usual numbers then compile only one kernel


def vote(
    space: Space,
    queries: np.ndarray,
    own_rows: np.ndarray,
    prefixes: np.ndarray,
    n_neighbors: int,
    n_classes: int,
    proba: bool,
    n_jobs: int | None,
    slack: np.ndarray | None = None,
    orders: np.ndarray = IN_ORDER,
) -> Predictions:
    """Predict `queries` (columns, rows), each without the training row that `own_rows` gives.

    Without `slack`, all rows tied with the k-th vote. With it (one distance for each prefix)
    exactly k do, and the answer is `DOUBT` if rows that near the k-th differ in class.
    """
    k = min(n_neighbors, space.values.shape[1])
    margins = np.zeros(len(prefixes)) if slack is None else slack
    question = Question(queries, own_rows, prefixes, k, n_classes, slack is None, margins, orders)
    out = Predictions.empty(len(prefixes), queries.shape[1], n_classes, proba)
    _answer(space, question, Answers(out.codes, out.proba, np.zeros((0, 0))), n_jobs)
    return out


def average(
    space: Space,
    queries: np.ndarray,
    own_rows: np.ndarray,
    prefixes: np.ndarray,
    n_neighbors: int,
    n_jobs: int | None,
    orders: np.ndarray = IN_ORDER,
) -> np.ndarray:
    """float64, (prefixes, rows): the mean amount of the rows that would vote."""
    k = min(n_neighbors, space.values.shape[1])
    question = Question(queries, own_rows, prefixes, k, 1, True, np.zeros(len(prefixes)), orders)
    means = np.zeros((len(prefixes), queries.shape[1]))
    scale = 2.0**40 if np.abs(space.amounts).max() > 1e290 else 1.0  # or their sum could overflow
    out = Answers(*Predictions.empty(0, 0, 0, proba=False), means)
    _answer(space._replace(amounts=space.amounts / scale), question, out, n_jobs)
    means *= scale
    return means


def _quicker_search(space: Space, question: Question) -> ModuleType:
    """`few` or `many`, which have the same functions and give the same answers."""
    if len(question.orders):
        return many
    if question.n_neighbors <= _ALWAYS_FEW:
        return few
    return few if few.nanoseconds(space, question) < many.nanoseconds(space, question) else many


def _answer(space: Space, question: Question, out: Answers, n_jobs: int | None) -> None:
    search, n_queries = _quicker_search(space, question), question.queries.shape[1]

    def work(start: int, stop: int) -> None:
        search.answer(space, question, start, stop, out)

    size = _CHUNK_NANOSECONDS / search.nanoseconds(space, question)
    size = min(size, n_queries / count_threads(n_jobs))
    together = search.queries_at_once(question)
    size = together * max(1, size // together)
    run_chunks(work, n_queries, size, n_jobs, label="The neighbour search")
