"""`f_test`: one analysis of variance for any kind of column against any kind of target.

`entries` reads dense and sparse columns alike; `numbers` and `categories` find how much of the
target each explains; `tail` turns that into a p-value.
"""

from skfrank._scores.anova.permuted import permuted_f_test
from skfrank._scores.anova.scores import f_test, score_f_test

__all__ = ["f_test", "permuted_f_test", "score_f_test"]
