"""Kernels of naive Bayes.

A number is held as a whole count of its column's precision, taken about a centre. Sums of
whole numbers are exact, so taking a row out loses no precision. Only rows of weight 1 are taken
out.
"""

import math
from typing import NamedTuple

import numpy as np

from skfrank._base import NOISE
from skfrank._models.base import Predictions
from skfrank._runtime.jit import helper, lean_kernel

SAME, INNER, LOWEST, HIGHEST = range(4)  # which unique value, if any, a row takes with it
LEAST_LIKELIHOOD = 1e-75
CONSTANT_PRECISION = 0.01


class Model(NamedTuple):
    """Counts of categories, and moments of numbers at each of a column's precisions (its cases).

    A count is a sum of weights. Pickles hold these arrays in a dict, under these names.
    """

    class_counts: np.ndarray  # (classes,)
    # int64. A column is categorical if it owns rows offsets[column]:offsets[column + 1] of
    # `category_counts`.
    offsets: np.ndarray
    precisions: np.ndarray  # (columns, cases)
    centres: np.ndarray  # (columns, cases), in steps
    known: np.ndarray  # (columns, classes): the rows without a missing value
    sums: np.ndarray  # (columns, cases, classes, 2): of steps from the centre, and of their squares
    category_counts: np.ndarray  # (categories, classes)


class Queries(NamedTuple):
    """Rows to predict."""

    values: np.ndarray  # float64, (columns, rows)
    own_classes: np.ndarray  # int64, (rows,): the class that a row is first taken out of, or -1
    cases: np.ndarray  # int8, (columns, rows); read only for rows that are taken out
    orders: (
        np.ndarray
    )  # int64, (rows, last prefix): the columns of each; or empty, for all as they stand


@helper
def _spacing(span: float, distinct: int) -> float:
    return span / (distinct - 1) if distinct > 1 else CONSTANT_PRECISION


@lean_kernel
def find_precisions(
    values: np.ndarray, order: np.ndarray, precisions: np.ndarray, cases: np.ndarray
) -> None:
    """Fill `precisions` (float64, columns x 4) and `cases` (int8, columns x rows, or x 0).

    `values` is float64, (columns, rows), and `order` sorts each column, missing values last.
    """
    for column in range(len(values)):
        cells, rows = values[column], order[column]
        known = len(rows)
        while known and math.isnan(cells[rows[known - 1]]):
            known -= 1
        distinct = 0
        for place in range(known):
            opens = place == 0 or cells[rows[place]] != cells[rows[place - 1]]
            closes = place == known - 1 or cells[rows[place]] != cells[rows[place + 1]]
            distinct += opens
            if opens and closes and cases.shape[1]:
                case = LOWEST if place == 0 else HIGHEST if place == known - 1 else INNER
                cases[column, rows[place]] = case
        last = max(known - 1, 0)
        low, high = cells[rows[0]], cells[rows[last]]
        precisions[column, SAME] = _spacing(high - low, distinct)
        precisions[column, INNER] = _spacing(high - low, distinct - 1)
        precisions[column, LOWEST] = _spacing(high - cells[rows[min(1, last)]], distinct - 1)
        precisions[column, HIGHEST] = _spacing(cells[rows[max(last - 1, 0)]] - low, distinct - 1)


@lean_kernel
def gather(values: np.ndarray, classes: np.ndarray, weights: np.ndarray, model: Model) -> None:
    """Fill the model's zeroed arrays, from `centres` on.

    The lowest and highest row are left out of their own cases here and not later, since an
    outlier's square would swamp the others' for good.
    """
    _, offsets, precisions, centres, known, sums, category_counts = model
    for column in range(len(values)):
        cells, is_categorical = values[column], offsets[column + 1] > offsets[column]
        low, high, lowest, highest = np.inf, -np.inf, -1, -1
        for row in range(len(cells)):
            if not math.isnan(cells[row]):
                known[column, classes[row]] += weights[row]
                if is_categorical:
                    category = offsets[column] + int(cells[row])
                    category_counts[category, classes[row]] += weights[row]
                if cells[row] < low:
                    low, lowest = cells[row], row
                if cells[row] > high:
                    high, highest = cells[row], row
        if is_categorical or lowest < 0:
            continue
        for case in range(precisions.shape[1]):
            precision = precisions[column, case]
            absent = lowest if case == LOWEST else highest if case == HIGHEST else -1
            centre = centres[column, case] = np.rint((high if case == LOWEST else low) / precision)
            for row in range(len(cells)):
                if row != absent and not math.isnan(cells[row]):
                    steps = np.rint(cells[row] / precision) - centre
                    sums[column, case, classes[row], 0] += weights[row] * steps
                    sums[column, case, classes[row], 1] += weights[row] * steps * steps


@helper
def _normal(
    count: float, total: float, squares: float, centre: float
) -> tuple[float, float, float]:
    """The mean, as whole steps from the centre and the rest; and 1 / (deviation x root 2)."""
    if count == 0:
        return -centre, 0.0, 1 / math.sqrt(2 / 36)
    whole = np.floor(total / count)
    rest = (total - count * whole) / count
    variance = (squares - whole * (2 * total - count * whole)) / count - rest * rest
    return whole, rest, 1 / math.sqrt(2 * max(variance, 1 / 36))


@helper
def _log_likelihood(away: float, sharpness: float) -> float:
    """Of the interval one step wide that lies `away` steps above the mean.

    As in Weka it is a plain difference of the distribution function, which rounds to 0 some
    eight deviations above the mean. A more careful one would change Weka's predictions.
    """
    mass = math.erfc((-away - 0.5) * sharpness) - math.erfc((0.5 - away) * sharpness)
    return math.log(mass / 2 if mass > 2 * LEAST_LIKELIHOOD else LEAST_LIKELIHOOD)


@helper
def _add(posteriors: np.ndarray, index: int, label: int, term: float) -> None:
    """Keep what rounding drops, so that the columns' order cannot make or break a tie."""
    before = posteriors[index, label, 0]
    if before > -np.inf:
        after = posteriors[index, label, 0] = before + term
        taken = after - before
        posteriors[index, label, 1] += (before - (after - taken)) + (term - taken)


@helper
def _total(posteriors: np.ndarray, index: int, label: int) -> float:
    return float(posteriors[index, label, 0] + posteriors[index, label, 1])


@lean_kernel
def predict(
    model: Model,
    queries: Queries,
    prefixes: np.ndarray,
    start: int,
    posteriors: np.ndarray,
    normals: np.ndarray,
    out: Predictions,
) -> None:
    """Fill `out` for as many queries from `start` as `posteriors` has.

    `posteriors` (rows, classes, 2) and `normals` (4, classes, 3) are scratch. Log-posteriors
    equal up to noise go to the first class.
    """
    class_counts, offsets, precisions, centres, known, sums, category_counts = model
    values, own_classes, cases, orders = queries
    n_rows, n_classes, _ = posteriors.shape
    for index in range(n_rows):
        for label in range(n_classes):
            count = class_counts[label] - (label == own_classes[start + index])
            posteriors[index, label, 0] = math.log(count + 1.0) if count else -np.inf
            posteriors[index, label, 1] = 0.0
    prefix, column, n_categories = 0, -1, 0
    for place in range(prefixes[len(prefixes) - 1]):
        for index in range(n_rows):
            row = start + index
            wanted = orders[row, place] if len(orders) else place
            if column != wanted:
                column, n_categories = wanted, offsets[wanted + 1] - offsets[wanted]
                for case in range(0 if n_categories else precisions.shape[1]):
                    for label in range(n_classes):
                        total, squares = sums[column, case, label, 0], sums[column, case, label, 1]
                        normal = _normal(
                            known[column, label], total, squares, centres[column, case]
                        )
                        for part in range(3):
                            normals[case, label, part] = normal[part]
            value, own = values[column, row], own_classes[row]
            if math.isnan(value) or (n_categories and value < 0):
                continue
            if n_categories:
                for label in range(n_classes):
                    count = category_counts[offsets[column] + int(value), label] - (label == own)
                    total = known[column, label] - (label == own)
                    _add(posteriors, index, label, math.log((count + 1) / (total + n_categories)))
                continue
            case = cases[column, row] if own >= 0 else SAME
            centre = centres[column, case]
            steps = np.rint(value / precisions[column, case]) - centre
            for label in range(n_classes):
                whole, rest = normals[case, label, 0], normals[case, label, 1]
                sharpness = normals[case, label, 2]
                if label == own:
                    gone = steps if case < LOWEST else 0.0
                    total = sums[column, case, label, 0] - gone
                    squares = sums[column, case, label, 1] - gone * gone
                    others = known[column, label] - 1
                    whole, rest, sharpness = _normal(others, total, squares, centre)
                _add(posteriors, index, label, _log_likelihood(steps - whole - rest, sharpness))
        if place + 1 == prefixes[prefix]:
            _decide(posteriors, prefix, start, out.codes, out.proba)
            prefix += 1


@helper
def _decide(
    posteriors: np.ndarray, prefix: int, start: int, codes: np.ndarray, proba: np.ndarray
) -> None:
    n_rows, n_classes, _ = posteriors.shape
    for index in range(n_rows):
        best = -np.inf
        for label in range(n_classes):
            best = max(best, _total(posteriors, index, label))
        winner = 0
        while _total(posteriors, index, winner) < best - NOISE * max(1.0, abs(best)):
            winner += 1
        codes[prefix, start + index] = winner
        if len(proba):
            total = 0.0
            for label in range(n_classes):
                proba[prefix, start + index, label] = math.exp(
                    _total(posteriors, index, label) - best
                )
                total += proba[prefix, start + index, label]
            for label in range(n_classes):
                proba[prefix, start + index, label] /= total
