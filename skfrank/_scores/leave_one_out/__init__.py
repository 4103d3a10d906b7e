"""The scores of every leave-one-out fold, from the whole table's sums less one row.

A module for each family has a function that takes a score's arguments, for dense data without
weights. It returns float64, (columns, rows): each column's score without each row, or NaN where
the fold must be scored afresh. Or it returns None, for options that it does not cover. Where
`request.depth` is set, a column that ranks below that in every fold may have any such score.

`orders` turns those into each fold's order.
"""
