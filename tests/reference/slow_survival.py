"""Survival analysis by its definitions, one pair or one event at a time."""

import numpy as np


def concordance(risks, times, events, weights):
    right = total = 0.0
    for first in np.flatnonzero(events):
        for other in range(len(times)):
            is_tied = times[other] == times[first]
            if times[other] > times[first] or (is_tied and not events[other]):
                lead, weight = risks[first] - risks[other], weights[first] * weights[other]
                right += weight * (0.5 if abs(lead) <= 1e-8 else lead > 0)
                total += weight
    return right / total if total else np.nan


def residuals(times, events, weights):
    steps = [
        weights[row] / weights[times >= times[row]].sum() if events[row] else 0.0
        for row in range(len(times))
    ]
    return events - np.array([np.sum(steps, where=times <= time) for time in times])


def log_rank(x, times, events, strata):
    """The score, its variance by the model, and each row's part in it."""
    score, variance, parts = 0.0, 0.0, np.zeros(len(x))
    for row in np.flatnonzero(events):
        at_risk = (times >= times[row]) & (strata == strata[row])
        apart = x - x[at_risk].mean()
        score, variance = score + apart[row], variance + x[at_risk].var()
        parts[row] += apart[row]
        parts -= at_risk * apart / at_risk.sum()
    return score, variance, parts
