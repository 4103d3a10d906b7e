"""Weights and numeric targets to go with `support`'s awkward tables."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

SEEDS = st.integers(0, 2**31)
WEIGHTS = {
    "tenths": lambda rng, n_rows: rng.integers(1, 30, n_rows) / 10,
    "equal": lambda rng, n_rows: np.full(n_rows, 0.7),
    "spread": lambda rng, n_rows: rng.lognormal(0, 2, n_rows),
    "huge": lambda rng, n_rows: rng.integers(1, 4, n_rows) * 1e9,
    "some tiny": lambda rng, n_rows: np.where(np.arange(n_rows) % 4 == 3, 1e-7, 1.5),
}
TARGETS = {
    "real": lambda rng, codes: codes + rng.normal(size=len(codes)),
    "few": lambda rng, codes: codes + 0.5,
    "tenths": lambda rng, codes: (codes + rng.normal(size=len(codes))).round(1),
    "mostly zero": lambda rng, codes: (codes == codes[0]) * rng.exponential(size=len(codes)),
    "offset": lambda rng, codes: 1.7e9 + codes + rng.random(len(codes)),
}


def _drawn(kinds):
    def bind(kind, seed):
        return lambda argument: kinds[kind](np.random.default_rng(seed), argument)

    return st.builds(bind, st.sampled_from(list(kinds)), SEEDS)


def with_weights(tables):
    """From a strategy for (X, y), one for (X, y, positive weights)."""
    return st.builds(lambda t, draw: (*t, draw(len(t[1]))), tables, _drawn(WEIGHTS))


def with_numbers(tables):
    """From a strategy for (X, classes), one for (X, a numeric y that varies)."""

    def convert(table, draw):
        X, y = table
        return X, pd.Series(draw(y.cat.codes.to_numpy(float)))

    return st.builds(convert, tables, _drawn(TARGETS)).filter(lambda t: t[1].nunique() > 1)


def repeats(seed, y):
    """A whole number for each row, with 0 among them, that leaves y varying."""
    counts = np.random.default_rng(seed).integers(0, 4, len(y))
    values = np.asarray(y)
    counts[[0, np.argmax(values != values[0])]] += 1
    return counts


def mostly_zero(X):
    """An awkward frame as an array of numbers and gaps, with many zeros."""
    dense = X.apply(lambda c: c if c.dtype == float else c.cat.codes).to_numpy(float) - 1
    dense[np.abs(dense) < 0.7] = 0
    return dense
