"""`tree_gain`: the split gains of boosted trees, taken again as columns are dropped.

`binning` turns the table into bins; `grower` grows the trees; `boosting` runs one fit and adds up
its gains; `pairs` finds what the trees missed; `scores` drops columns, fit after fit.
"""
