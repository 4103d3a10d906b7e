"""Columns and targets as orthonormal lines. Pillai's trace is the sum of their squared products."""

import numpy as np

from skfrank._scores.anova.entries import Response


def unit_lines(lines: np.ndarray) -> np.ndarray:
    """Centred, and of length 1 or 0. A missing value stands at the mean."""
    is_known = ~np.isnan(lines)
    # Scaled by a power of two and moved to 0, so that no digit is lost and no square overflows.
    lines = np.ldexp(lines, -np.frexp(np.fmax.reduce(np.abs(lines), axis=1, keepdims=True))[1])
    lines = np.where(is_known, lines - np.fmin.reduce(lines, axis=1, keepdims=True), 0.0)
    means = lines.sum(axis=1, keepdims=True) / np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    lines -= means * is_known
    lengths = np.linalg.norm(lines, axis=1, keepdims=True)
    return np.asarray(lines / np.where(lengths > 0, lengths, 1))


def target_lines(response: Response, rows: np.ndarray) -> list[np.ndarray]:
    """The target's centred lines, for each permutation in `rows`: each (permutations, rows)."""
    values = response.values[rows]
    if not response.n_classes:
        return [unit_lines(values)]
    # Helmert's contrasts: each class against all those before it.
    lines = []
    for code in range(1, response.n_classes):
        is_own, is_earlier = values == code, values < code
        own, earlier = (each.sum(axis=1, keepdims=True) for each in (is_own, is_earlier))
        scale = np.sqrt(own * earlier / (own + earlier))
        lines.append(is_own * (scale / own) - is_earlier * (scale / earlier))
    return lines
