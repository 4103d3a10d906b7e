"""The warnings that skfrank raises."""

import inspect
import warnings

_PLUMBING = {"skfrank", "sklearn", "joblib", "contextlib"}


class DataWarning(UserWarning):
    """A column or a file can be used, but probably does not hold what was meant."""


class SelectionBiasWarning(UserWarning):
    """A score is too high, because the ranking has seen the rows that judge it."""


class SlowWarning(UserWarning):
    """The work that has just begun will take more than about a minute."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while (
        frame
        and frame.f_back
        and frame.f_globals.get("__name__", "").partition(".")[0] in _PLUMBING
    ):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
