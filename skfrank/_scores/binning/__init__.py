"""Sorting columns, and cutting them into bins.

`sorting` and `counting` put the values in order. `bins` cuts them, by frequency or by the rule in
`mdl`; `mdl_tree` is that rule for very long columns.
"""
