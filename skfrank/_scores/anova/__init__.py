"""`f_test`: one analysis of variance for any kind of column against any kind of target.

`entries` reads dense and sparse columns alike; `numbers` and `categories` find how much of the
target each explains; `tail` turns that into a p-value.
"""
