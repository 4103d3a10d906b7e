"""Frames and arrays in, one encoded `Dataset` out. The only layer that knows about dtypes."""

from skfrank._table.dataset import Dataset, encode_dataset
from skfrank._table.encode import encode_like, encode_table
from skfrank._table.table import UNSEEN, Table
from skfrank._table.targets import ClassTarget, NumericTarget, Target
