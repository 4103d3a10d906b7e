"""Stray cells, codes for missing, and stray labels."""

import warnings

import numpy as np
import pytest
from sklearn import datasets
from support import linear_table

from skfrank import DataWarning, SelectFewest, f_test
from skfrank._table import encode_dataset, odd_values
from skfrank._table.odd_values import odd_numbers, stray_labels
from skfrank.datasets import load_credit, load_glass2, load_voting

X, S = linear_table()
AGES = np.random.default_rng(0).integers(18, 80, 300).astype(float)


def spoilt(values, rows, code):
    values = np.array(values, float)
    values[rows] = code
    return values


ODD = {
    "one stray cell": (spoilt(X.a, 7, -9999), "A stray cell in column 'a'.*1 row holds -9999"),
    "strays on both sides": (spoilt(X.a, [3, 9], [1e6, -2e6]), "Stray cells.*-2000000, 1000000"),
    "a far code": (spoilt(X.a, slice(0, None, 5), -999), r'60 rows.*missing=\["-999"\]'),
    "a rare high code": (spoilt(AGES, [1, 2, 3], 999), r'missing=\["999"\]'),
    "the only negative": (spoilt(AGES, slice(9), -1), r'missing=\["-1"\]'),
    "a code in most rows": (spoilt(AGES, slice(60, None), 999), r'missing=\["999"\]'),
    "beside missing values": (spoilt(spoilt(X.a, slice(100), np.nan), 207, 1e9), "stray cell"),
}


@pytest.mark.parametrize(("values", "message"), ODD.values(), ids=ODD)
def test_a_score_warns_once(values, message):
    with pytest.warns(DataWarning, match=message) as said:
        f_test(X.assign(a=values), S)
    assert len(said) == 1


def test_in_the_target_too():
    with pytest.warns(DataWarning, match="A stray cell in the target"):
        f_test(X, spoilt(S, 3, 1e7))


def test_rows_of_weight_0_and_left_out_columns_do_not_count():
    table = X.assign(a=spoilt(X.a, 7, -9999))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        f_test(table, S, sample_weight=np.arange(300) != 7)
        SelectFewest(ranker="f_test", leave_out=["a"]).fit(table, S)


@pytest.mark.parametrize("seed", range(5))
def test_the_glance_passes_over_no_odd_column(seed, monkeypatch):
    random = np.random.default_rng(seed)
    table = random.lognormal(size=(400, 60)) ** random.integers(1, 3, 60) - random.integers(
        2, size=60
    )
    for column in table.T:
        rows = random.choice(400, random.choice([0, 1, 4, 100]), replace=False)
        column[rows] = random.choice([-999, -1, 999, 1e7])
    data = encode_dataset(table, np.arange(400) % 2)
    found = odd_numbers(data)
    monkeypatch.setattr(odd_values, "_may_be_odd", lambda values: np.ones(len(values), bool))
    assert found == odd_numbers(data) and len(found) > 10


def clean_tables():
    random = np.random.default_rng(0)
    normal, y = random.normal(size=(200, 300)), np.arange(200) % 2
    yield from (load() for load in (load_credit, load_glass2, load_voting))
    for load in (datasets.load_wine, datasets.load_breast_cancer, datasets.load_iris):
        yield load(return_X_y=True)
    for table in (np.exp(normal), np.exp(normal) * (normal > 1), random.poisson(20, (200, 300))):
        yield table, y


@pytest.mark.parametrize("table", list(clean_tables()))
def test_nothing_is_found_in_a_clean_table(table):
    data = encode_dataset(*table)
    assert not odd_numbers(data) and not stray_labels(data, 5)


@pytest.mark.parametrize("stray", ["Yes", "yes ", "y es"])
def test_a_label_that_differs_in_case_or_spaces(stray):
    y = np.where(S > 0, "yes", "no").astype(object)
    y[0] = stray
    with pytest.warns(DataWarning, match=f"{stray!r} has only 1 row.*'yes' only in case") as said:
        SelectFewest(ranker="f_test").fit(X, y)
    assert len(said) == 1


def test_a_class_too_small_for_the_folds():
    y = np.where(X.index < 2, "maybe", np.where(S > 0, "yes", "no"))
    with pytest.warns(DataWarning, match="'maybe' has fewer rows than there are folds"):
        SelectFewest(ranker="f_test").fit(X, y)
