"""The digest of a table, which keys every cache, changes with all that could change a result."""

from dataclasses import replace

import numpy as np
import pandas as pd
from support import linear_table

from skfrank._table import encode_dataset

X, S = linear_table(20)


def test_equal_data_has_an_equal_digest():
    table = X.assign(kind=pd.Categorical(list("uv") * 10))
    assert encode_dataset(table, S > 0).digest == encode_dataset(table.copy(), S > 0).digest


def test_every_difference_counts():
    plain, rows = encode_dataset(X, S), np.arange(20)
    versions = [
        plain,
        plain.with_time(0),
        plain.with_time(1),
        replace(plain, table=replace(plain.table, times={0: "dates"})),
        encode_dataset(X, S + 1),
        encode_dataset(X, S > 0),
        encode_dataset(X, S, groups=rows // 2),
        encode_dataset(X, S, sample_weight=rows + 1),
        encode_dataset(X.add_prefix("_"), S),
        encode_dataset(X.set_axis(rows + 1), S.to_numpy()),
        encode_dataset(X, S.to_numpy()),
        encode_dataset(X, S, ["a"]),
        # A model's parameters may name columns by their places in the user's table.
        encode_dataset(X.assign(b=X.a), S).take_columns(np.array([0])),
        encode_dataset(X.assign(b=X.a).iloc[:, [1, 0, 2, 3]], S).take_columns(np.array([1])),
    ]
    assert len({each.digest for each in versions}) == len(versions)
