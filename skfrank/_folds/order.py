"""Whether each row follows the one before, so that its neighbours would give its target away.

That takes a target that follows its own past, and columns that tell a model where in the order a
row stands. A file that is merely sorted, by its target or by a column, has neither fault.
"""

from dataclasses import replace

import numpy as np
from scipy import linalg

from skfrank._scores.binning.ranks import rank_values
from skfrank._table import Dataset, Table

# Correlations with the previous row:
FAINT = 0.2  # of the target, or of a column, under which there is nothing to look for
IN_ROW_ORDER, IN_DATE_ORDER = 0.5, 0.3  # of the residuals. A date is some evidence in itself.
SURE = 4.0  # standard errors, which one in 30,000 tables of independent rows reaches

ONE_WAY = 0.9  # of the steps of a sorted target
# Over four rows, a random walk moves four times as far as over one, in squares. Noise moves alike.
STRIDE, DRIFT = 4, 2.5
SMOOTH = 0.8  # such a column's correlation with its previous value
MANY_DRIFTING = 1 / 3  # of the numeric columns

MOST_ROWS, STRETCH = 4000, 200  # of a long table, stretches of so many rows are read
MOST_COLUMNS, MOST_LEVELS = 100, 20
# Of the curve that a column may take if the rows are sorted by it. A date of birth, say, acts
# through a simple one, and is then a feature like any other.
KNOTS, DATE_KNOTS = 20, 7
N_PARTS, PENALTY = 5, 10.0  # for ridge's out-of-fold residuals


def serial_correlation(lines: np.ndarray) -> tuple[float, float]:
    """Of centred lines with their previous values, pooled; and that in standard errors."""
    terms = (lines[:, 1:] * lines[:, :-1]).sum(axis=0)
    # Two rare values side by side are one large term, which this error allows for.
    error = max(float(np.sqrt(terms @ terms)), 1e-300)
    return float(terms.sum() / max((lines**2).sum(), 1e-300)), float(terms.sum() / error)


def target_lines(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The ranks of numbers, or 0 and 1 for each of the commonest classes; centred."""
    values = data.target.as_numbers[rows].astype(np.float64)
    lines = rank_values(values[None])[0] if data.is_numeric else _one_hot(values)
    if data.is_survival:  # the residuals' ranks would follow the censoring too
        lines = values[None]
    return np.asarray(lines - lines.mean(axis=1, keepdims=True))


def in_order_of(data: Dataset, times: np.ndarray) -> np.ndarray:
    """The rows that have a time. Equal times are shuffled, as the file may be sorted otherwise."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    rows = rows[np.argsort(times[rows], kind="stable")]
    if data.groups is not None:  # folds keep a group whole anyway, so one row stands for it
        rows = rows[np.sort(np.unique(data.units[rows], return_index=True)[1])]
    return rows


def follows_in(data: Dataset, rows: np.ndarray, is_by_date: bool) -> bool:
    """`rows` are in the order that is in question."""
    if len(rows) <= SURE**2:
        return False
    is_sorted = not is_by_date and _is_sorted(data, rows)
    rows = _stretches(rows)
    target = target_lines(data, rows)
    if not _exceeds(target, FAINT):
        return False
    table = _sample(data.table, rows)
    # Many columns that drift can fit any target, and leave no telling residual.
    if _drifting_share(table) >= MANY_DRIFTING:
        return True
    if is_sorted:
        return False
    inputs = _inputs(table, DATE_KNOTS if is_by_date else KNOTS)
    if not any(_exceeds(line[None], FAINT) for line in inputs):
        return False
    return _exceeds(_residuals(inputs, target), IN_DATE_ORDER if is_by_date else IN_ROW_ORDER)


def has_drifting_column(data: Dataset, rows: np.ndarray) -> bool:
    return _drifting_share(_sample(data.table, _stretches(rows))) > 0


def _exceeds(lines: np.ndarray, least: float) -> bool:
    correlation, deviate = serial_correlation(lines)
    return correlation > least and deviate > SURE


def _is_sorted(data: Dataset, rows: np.ndarray) -> bool:
    if data.is_survival:
        return (
            _goes_one_way(data.survival.times[rows])
            or np.diff(data.survival.events[rows]).sum() < 4
        )
    values = data.target.as_numbers[rows]
    # Classes may be stacked in any order, and twice over where two files were joined.
    n_steps = int(np.sum(values[1:] != values[:-1]))
    return _goes_one_way(values) or (not data.is_numeric and n_steps < 2 * len(set(values)))


def _goes_one_way(values: np.ndarray) -> bool:
    n_rises, n_falls = np.sum(values[1:] > values[:-1]), np.sum(values[1:] < values[:-1])
    return bool(max(n_rises, n_falls) >= ONE_WAY * (n_rises + n_falls))


def _stretches(rows: np.ndarray) -> np.ndarray:
    if len(rows) <= MOST_ROWS:
        return rows
    starts = np.linspace(0, len(rows) - STRETCH, MOST_ROWS // STRETCH).astype(np.int64)
    return np.asarray(rows[(starts[:, None] + np.arange(STRETCH)).ravel()])


def _sample(table: Table, rows: np.ndarray) -> Table:
    """Some columns of these rows, with numbers as their ranks."""
    count = min(MOST_COLUMNS, table.n_columns)
    columns = np.linspace(0, table.n_columns - 1, count).astype(np.int64)
    table = table.take_columns(columns).take_rows(rows).dense("Dealing folds")
    is_number = table.n_categories[:, None] == 0
    return replace(table, values=np.where(is_number, rank_values(table.values)[0], table.values))


def _drifting_share(table: Table) -> float:
    """Of the numeric columns, that wander as random walks do: smoothly, often, and both ways."""
    numbers = table.values[table.n_categories == 0]
    steps = np.nan_to_num(np.diff(numbers))
    strides = np.nan_to_num(numbers[:, STRIDE:] - numbers[:, :-STRIDE])
    # Medians, since a sorted file or the end of a stretch makes a few large jumps.
    step, stride = (np.median(each**2, axis=1) for each in (steps, strides))
    n_rises, n_falls = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
    wanders = np.maximum(n_rises, n_falls) < ONE_WAY * (n_rises + n_falls)
    is_smooth = (steps**2).mean(axis=1) < 2 * (1 - SMOOTH) * _filled(numbers).var(axis=1)
    n_drifting = np.count_nonzero(wanders & is_smooth & (step > 0) & (stride > DRIFT * step))
    return float(n_drifting / max(len(numbers), 1))


def _filled(ranks: np.ndarray) -> np.ndarray:
    """A missing value stands in the middle."""
    is_missing = np.isnan(ranks)
    return np.where(is_missing, (~is_missing).sum(axis=-1, keepdims=True) / 2, ranks)


def _inputs(table: Table, n_knots: int) -> np.ndarray:
    """Standardised lines. A column that the rows are sorted by may take any curve."""
    lines = [np.zeros((0, table.n_rows))]
    for cells, n_categories in zip(table.values, table.n_categories, strict=True):
        if n_categories:
            lines.append(_one_hot(np.nan_to_num(cells, nan=-1)))
            continue
        lines.append(_filled(cells)[None])
        if _goes_one_way(lines[-1][0]):
            lines.append(_hats(lines[-1][0] / table.n_rows, n_knots))
    inputs = np.concatenate(lines)
    inputs = inputs[inputs.std(axis=1) > 0]
    return np.asarray((inputs.T - inputs.mean(axis=1)) / inputs.std(axis=1)).T


def _hats(places: np.ndarray, n_knots: int) -> np.ndarray:
    """Lines whose sums are the broken lines from 0 to 1. They bend most often near the ends."""
    knots = (1 - np.cos(np.linspace(0, np.pi, n_knots))) / 2
    return np.array([np.interp(places, knots, heights) for heights in np.eye(n_knots)])


def _one_hot(values: np.ndarray) -> np.ndarray:
    levels, counts = np.unique(values, return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
    return np.asarray(values == commonest[:, None], np.float64)


def _residuals(inputs: np.ndarray, target: np.ndarray) -> np.ndarray:
    parts = np.random.default_rng(0).integers(N_PARTS, size=target.shape[1])
    gram = inputs @ inputs.T + PENALTY * np.eye(len(inputs))
    products, residuals = inputs @ target.T, target.copy()
    for part in range(N_PARTS if len(inputs) else 0):
        held, truth = inputs[:, parts == part], target[:, parts == part]
        slopes = linalg.solve(gram - held @ held.T, products - held @ truth.T, assume_a="pos")
        residuals[:, parts == part] -= slopes.T @ held
    return residuals
