"""The names in the registry, for `skfrank --help`, which must not wait for NumPy and numba."""

SCORE_NAMES = [
    "chi_squared",
    "info_gain",
    "gain_ratio",
    "symmetrical_uncertainty",
    "gini_gain",
    "f_test",
    "soap",
    "relieff",
    "multisurf",
    "mrmr",
    "jmi",
    "cmim",
    "forward",
    "random",
]
