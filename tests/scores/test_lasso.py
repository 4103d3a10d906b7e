"""The lasso and the elastic net as rankers, against scikit-learn's own paths."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import enet_path, lars_path
from support import linear_table, mixed_frame

from skfrank import rank_features


def entry_order(path):
    entered = (np.abs(path) > 0).reshape(-1, *path.shape[-2:]).any(axis=0)
    return np.argsort(np.where(entered.any(axis=1), entered.argmax(axis=1), 10**6)).tolist()


def test_the_lasso_enters_as_in_least_angle_regression():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    expected = entry_order(lars_path(stats.zscore(X), y - y.mean(), method="lasso")[2])
    assert rank_features(X, y, "lasso", target_type="numeric").order.tolist() == expected


@pytest.mark.parametrize(("name", "share"), [("lasso", 1), ("elastic_net", 0.5)])
def test_many_classes_enter_together(name, share):
    X, y = load_wine(return_X_y=True)
    alphas, outputs = np.geomspace(3, 0.1, 1500), stats.zscore(np.eye(3)[y])
    path = enet_path(stats.zscore(X), outputs, l1_ratio=share, alphas=alphas, tol=1e-10)[1]
    assert rank_features(X, y, name).order.tolist()[:8] == entry_order(path)[:8]


def test_only_the_elastic_net_keeps_near_copies_together():
    X, s = linear_table()
    X["twin"] = X.a + np.random.default_rng(1).normal(size=300) / 4
    assert rank_features(X, s, "lasso").top(2) == ["a", "b"]
    assert rank_features(X, s, "elastic_net").top(2) == ["a", "twin"]
    assert rank_features(X, s - 2 * X.a + 2 * X.twin, "lasso", always_keep=["a"]).top(2) == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("name", ["lasso", "elastic_net"])
@pytest.mark.filterwarnings("ignore::skfrank.DataWarning", "error::RuntimeWarning")
def test_a_category_enters_as_a_whole_and_any_table_will_do(name):
    X, s = linear_table()
    X = X.assign(flat=1.0, kind=pd.qcut(s, 3, labels=list("uvw")), blank=np.nan)
    assert set(rank_features(X, s, name).top(3)) == {"a", "b", "kind"}
    assert rank_features(X, s, name).names[-2:] == ["flat", "blank"]
    table, y = mixed_frame()
    assert sorted(rank_features(table, y, name).names) == sorted(table)
