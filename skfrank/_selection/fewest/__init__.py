"""`SelectFewest`: a list of columns that stays put from seed to seed.

`selector` is the estimator, with its own `folds`, `candidates` and `left_out` columns. `search`
traces the candidates' curves, chooses one, and finds the number of columns on it.
"""
