"""The bound on `GaussianNB`'s rounding: sound at the very boundary, and tight enough to use."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer
from sklearn.naive_bayes import GaussianNB

from skfrank._models.bayes.gaussian import predict_gaussian
from skfrank._models.neighbors.search import DOUBT

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
FORMS = st.sampled_from(
    [(1, 0), (1, 300), (1, 3e4), (1e-3, 0.1), (1e-19, 0), (1e-22, 0), (3e17, 0), (1e19, 0)]
)


def shortcut(X, y, queries, own_classes, smoothing=1e-9):
    """int, (prefixes, queries)"""
    train, asked = (np.array(part.T, np.float64, order="C") for part in (X, queries))
    widths, unit = np.arange(X.shape[1]) + 1, float(np.finfo(X.dtype).eps)
    options = widths, smoothing, unit, None
    return predict_gaussian(train, y, y.max() + 1, asked, own_classes, *options).codes


def near_the_boundary(model, one, other):
    """Rows on the line between two, ever closer to where the prediction changes."""
    low, high, first = 0.0, 1.0, model.predict([one])

    def between(share):
        return (one + np.multiply.outer(share, other.astype(float) - one)).astype(one.dtype)

    for _ in range(4):
        shares = np.linspace(low, high, 4097)
        at = max(1, (model.predict(between(shares)) != first).argmax())
        low, high = shares[at - 1], shares[at]
    steps = np.geomspace(1e-15, 0.5, 100)
    return between(low + np.concatenate([steps, -steps]))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(st.integers(0, 2**31), st.sampled_from([6, 60, 3000]), FORMS, st.sampled_from([1e-9, 0, 1]))
def test_what_is_not_in_doubt_is_scikit_learns(dtype, seed, n_rows, form, smoothing):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % rng.integers(2, 4)
    X = rng.normal(size=(n_rows, rng.integers(1, 6))) + 3 * y[:, None]
    # Few different values, in order, round the same way again and again.
    X = (X.round(rng.choice([0, 1, 9])) * form[0] + form[1]).astype(dtype)
    order = X[:, 0].argsort()
    X, y = X[order], y[order]
    model = GaussianNB(var_smoothing=smoothing).fit(X, y)
    queries = near_the_boundary(model, X[0], X[-1])
    expected = model.predict(queries)
    found = shortcut(X, y, queries, np.full(len(queries), -1), smoothing)[-1]
    assert ((found == expected) | (found == DOUBT)).all()
    for at in rng.choice(len(queries), 5):  # the same, as a row that is held out
        query, label = queries[[at]], y[[at % n_rows]]
        found = shortcut(np.vstack([X, query]), np.append(y, label), query, label, smoothing)
        assert found[-1, 0] in (expected[at], DOUBT)


def test_float32_leaves_few_predictions_in_doubt():
    X, y = load_breast_cancer(return_X_y=True)
    X = X.astype(np.float32)
    assert (shortcut(X, y, X, y) == DOUBT).mean() < 0.005
