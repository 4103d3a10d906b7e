"""Naive Bayes as Weka has it: fitting, and predicting with every prefix of the columns."""

import numpy as np

from skfrank._models.base import IN_ORDER, Predictions
from skfrank._models.bayes import kernels
from skfrank._runtime.jit import as_kernel_array
from skfrank._runtime.threads import run_chunks
from skfrank._table import ClassTarget, Table

_CHUNK_TERMS = 2_000_000  # likelihoods in one call of a kernel; about 0.15 s
_MOST_SUMS = 500_000  # running log-posteriors held by one chunk


def _grids(table: Table, without_one: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each numeric column's precisions (columns, 4), and the one (columns, rows) a row leaves.

    A row changes the precision only if its value is unique: the lowest, the highest or neither.
    """
    table.check_ranges("naive Bayes")
    precisions = np.zeros((table.n_columns, 4))
    cases = np.zeros(table.values.shape if without_one else (table.n_columns, 0), np.int8)

    def work(start: int, stop: int) -> None:
        span = slice(start, stop)
        values = table.values[span]
        order = as_kernel_array(values.argsort(axis=1), np.int64)
        kernels.find_precisions(values, order, precisions[span], cases[span])

    run_chunks(work, table.n_columns, 500_000 / table.n_rows, None, label="Sorting the columns")
    return precisions, cases


def _gather(
    table: Table, target: ClassTarget, precisions: np.ndarray, weights: np.ndarray | None = None
) -> kernels.Model:
    weights = np.ones(table.n_rows) if weights is None else as_kernel_array(weights, np.float64)
    offsets = as_kernel_array(np.concatenate([[0], np.cumsum(table.n_categories)]), np.int64)
    model = kernels.Model(
        class_counts=np.bincount(target.codes, weights, target.n_classes),
        offsets=offsets,
        precisions=as_kernel_array(precisions, np.float64),
        centres=np.zeros(precisions.shape),
        known=np.zeros((table.n_columns, target.n_classes)),
        sums=np.zeros((*precisions.shape, target.n_classes, 2)),
        category_counts=np.zeros((offsets[-1], target.n_classes)),
    )
    kernels.gather(table.values, target.codes, weights, model)
    return model


def _predict(
    model: kernels.Model,
    queries: kernels.Queries,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
) -> Predictions:
    n_rows, n_classes = queries.values.shape[1], len(model.class_counts)
    out = Predictions.empty(len(prefixes), n_rows, n_classes, proba)

    def work(start: int, stop: int) -> None:
        sums = np.empty((stop - start, n_classes, 2))
        normals = np.empty((4, n_classes, 3))
        kernels.predict(model, queries, prefixes, start, sums, normals, out)

    size = min(_CHUNK_TERMS / prefixes[-1], _MOST_SUMS) / n_classes
    run_chunks(work, n_rows, size, n_jobs, label="Naive Bayes")
    return out


def predict_new(
    stored: dict[str, np.ndarray],
    table: Table,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
) -> Predictions:
    """Predict with a model from `fit_model`, which may have been through a pickle."""
    arrays = {  # older pickles hold the counts as integers
        name: as_kernel_array(array, np.int64 if name == "offsets" else np.float64)
        for name, array in stored.items()
    }
    outsiders, no_cases = np.full(table.n_rows, -1, np.int64), np.zeros((0, 0), np.int8)
    queries = kernels.Queries(table.values, outsiders, no_cases, IN_ORDER)
    return _predict(kernels.Model(**arrays), queries, prefixes, proba, n_jobs)


def fit_model(
    table: Table, target: ClassTarget, weights: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    precisions, _ = _grids(table, without_one=False)
    return _gather(table, target, precisions[:, :1], weights)._asdict()


def predict_split(
    train: Table,
    target: ClassTarget,
    test: Table,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
) -> Predictions:
    return predict_new(fit_model(train, target), test, prefixes, proba, n_jobs)


def predict_held_out(
    table: Table,
    target: ClassTarget,
    rows: np.ndarray,
    prefixes: np.ndarray,
    proba: bool,
    n_jobs: int | None,
    *,
    orders: np.ndarray = IN_ORDER,
) -> Predictions:
    precisions, cases = _grids(table, without_one=True)
    model = _gather(table, target, precisions)
    queries = kernels.Queries(
        table.values.take(rows, axis=1), target.codes[rows], cases.take(rows, axis=1), orders
    )
    return _predict(model, queries, prefixes, proba, n_jobs)
