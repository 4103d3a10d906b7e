"""Splitting the rows. `dealing` is the only module that does so, and `Folds` is what it gives."""

from skfrank._folds.dealing import N_FOLDS, deal_folds, is_count, lasting
from skfrank._folds.examining import examine_rows
from skfrank._folds.folds import Fold, Folds, Pairs
