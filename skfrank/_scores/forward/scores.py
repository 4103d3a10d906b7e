"""The picks of `forward`."""

import numpy as np

from skfrank._base import NOISE, suggestion
from skfrank._runtime.progress import track_progress
from skfrank._runtime.threads import count_threads, more_cores, run_chunks
from skfrank._scores.anova.scores import score_f_test
from skfrank._scores.forward.blocks import make_batches
from skfrank._scores.forward.copies import PickedBlocks
from skfrank._scores.forward.model import GrowingRidge
from skfrank._scores.greedy import most_picks
from skfrank._scores.ordering import best_first, order_scores
from skfrank._scores.request import RankRequest
from skfrank._scores.result import Scores
from skfrank._table import Dataset, Table

PATIENCE = 5  # picks in a row that gain no more than luck would
USUAL_PICKS = 20  # for an estimate of the time, where only the gains will say when to stop
REMEMBERED_CELLS = 2**25  # 270 MB of work that the next pick can start from
_LABEL = "Ranking by forward"


def score_forward(
    data: Dataset, request: RankRequest, *, n_jobs: int | None = None, n_ranked: int | None = None
) -> Scores:
    """The columns that must stay are the first picks, and count toward `n_ranked`."""
    count_threads(n_jobs)
    limit, table = most_picks(data, request, n_ranked), data.table.dense("forward")
    picker = _Picker(table, data, n_jobs)
    for column in request.always_keep.tolist():
        picker.take(column)
    _pick_more(picker, limit - request.n_required, n_ranked, n_jobs)
    rest = np.delete(np.arange(table.n_columns), picker.picks)
    if len(rest) > 1 and request.reads_beyond(len(picker.picks)):
        rest = rest[best_first(score_f_test(data, request, n_jobs=n_jobs).values[rest])]
        rest = rest[np.argsort(table.flatness()[rest], kind="stable")]
    order = np.array([*picker.picks, *rest])
    return Scores(order_scores(order, table.n_columns) - 1, gains=picker.gains)


class _Picker:
    """The picks so far, and the model on them."""

    def __init__(self, table: Table, data: Dataset, n_jobs: int | None) -> None:
        self._model, self._picked = GrowingRidge(data.target, data.weights), PickedBlocks()
        self._first_error, self._n_jobs = self._model.error, n_jobs
        # A fold's target can be constant, and then no column says anything.
        has_error = data.target.varies and self._first_error > 0
        self._batches = make_batches(table, with_values=data.is_numeric) if has_error else []
        cells = (
            np.cumsum([len(batch.columns) * batch.width for batch in self._batches]) * table.n_rows
        )
        self._n_remembered = np.count_nonzero(cells <= REMEMBERED_CELLS)
        self._homes = {
            column: (batch, place)
            for batch in self._batches
            for place, column in enumerate(batch.columns.tolist())
        }
        self._is_open = np.isin(np.arange(table.n_columns), list(self._homes))
        # The best of m noise columns takes about this share of the error, whatever is left of it.
        self._luck = np.log(max(self.n_open, 1)) / table.n_rows
        self.picks: list[int] = []
        self.gains = np.full(table.n_columns, np.nan)

    @property
    def n_open(self) -> int:
        """How many columns may yet be picked."""
        return int(self._is_open.sum())

    def take(self, column: int) -> bool:
        """Returns whether it gained more than luck would."""
        before = self._model.error
        self.picks.append(column)
        self._is_open[column], self.gains[column] = False, 0.0
        if column in self._homes:
            block = self._block(column)
            self._model.add(block)
            self._picked.add(block)
            self.gains[column] = (before - self._model.error) / self._first_error
        return before - self._model.error > self._luck * before + NOISE * self._first_error

    def best(self) -> int | None:
        """The first of the columns that would leave the least error, if any is left."""
        errors = self._errors()
        while self._is_open.any():
            least = errors[self._is_open].min()
            column = int(np.argmax(self._is_open & (errors <= least + NOISE * max(1.0, least))))
            if not self._picked.has_copy_of(self._block(column)):
                return column
            self._is_open[column] = False
        return None

    def _errors(self) -> np.ndarray:
        """With each open column, as a share of the error with no column."""
        errors = np.full(len(self._is_open), np.inf)
        batches = [
            (number if number < self._n_remembered else None, batch)
            for number, batch in enumerate(self._batches)
            if self._is_open[batch.columns].any()
        ]

        def judge(start: int, stop: int) -> None:
            for key, batch in batches[start:stop]:
                is_open = self._is_open[batch.columns]
                errors[batch.columns] = self._model.errors_with(batch.blocks, is_open, key)

        run_chunks(judge, len(batches), 1, self._n_jobs, label=_LABEL)
        return errors / self._first_error

    def _block(self, column: int) -> np.ndarray:
        batch, place = self._homes[column]
        return np.asarray(batch.blocks(slice(place, place + 1))[0])


def _pick_more(picker: _Picker, most: int, n_ranked: int | None, n_jobs: int | None) -> None:
    most, n_idle = min(most, picker.n_open), 0
    foreseen = min(most, USUAL_PICKS) if n_ranked is None else most
    advice = [suggestion("n_ranked", phrase="a small {}"), more_cores(n_jobs)]
    with track_progress([1.0] * foreseen, _LABEL, advice) as progress:
        for _ in range(most):
            if (column := picker.best()) is None:
                return
            n_idle = 0 if picker.take(column) else n_idle + 1
            progress.step()
            if n_idle == PATIENCE and n_ranked is None:
                return
