"""`forward`: greedy selection for a ridge model, by its exact leave-one-out error.

`blocks` turns each column into the model's inputs; `model` finds the error with one more block,
without refitting; `copies` knows a column that repeats a pick; `scores` makes the picks.
"""
