"""Which way a column acts by itself, in a few words and as the rows of a small picture."""

from typing import Any

import numpy as np
from scipy import special
from sklearn.isotonic import isotonic_regression

from skfrank._studies.report.profiles import MISSING, Outcomes, Profile, spell

CLEAR = 0.05  # the p-value from which differences between the bins are put in words
MOSTLY = 0.8  # of the differences between the bins, that a rise or a fall must explain


def describe_effect(profile: Profile, outcomes: Outcomes, target: str, is_date: bool) -> str:
    """Of many classes, it speaks of the one whose share changes most."""
    deviations = (profile.means - profile.overall[:, None]) ** 2 @ profile.sizes
    deviations /= np.maximum(profile.variances, 1e-300)
    line, bins = int(deviations.argmax()), profile.bins
    means, sizes, variance = profile.means[line], profile.sizes, profile.variances[line]
    if outcomes.names:
        name = repr(outcomes.names[line])
        more, less, most, least = (f"{word} {name}" for word in ("more", "less", "most", "least"))
    else:
        more, less, most, least = (
            f"{word} {target}" for word in ("higher", "lower", "highest", "lowest")
        )

    def differ(values: np.ndarray, weights: np.ndarray) -> bool:
        spread = weights @ (values - np.average(values, weights=weights)) ** 2
        return len(values) > 1 and special.chdtrc(len(values) - 1, spread / variance) < CLEAR

    # A small bin counts for less, or its luck would decide which is named.
    shrunk = (means - profile.overall[line]) * sizes / (sizes + min(20, sizes.sum() / 20))
    labels = bins.labels if bins.n_ordered else list(map(repr, bins.labels))
    extremes = f"{most} at {labels[shrunk.argmax()]}; {least} at {labels[shrunk.argmin()]}"
    if not bins.n_ordered:
        return extremes if differ(means, sizes) else "little effect by itself"
    ordered, weights, parts = means[: bins.n_ordered], sizes[: bins.n_ordered], []
    shape = _shape(ordered, weights, variance, differ(ordered, weights))
    higher = "later dates" if is_date else "higher values"
    if shape == "uneven":
        return extremes
    if shape:
        words = {"rise": f"{higher}: {more}", "fall": f"{higher}: {less}"}
        words |= {"peak": f"{most} in the middle", "dip": f"{least} in the middle"}
        parts.append(words[shape])
    if len(means) > bins.n_ordered:
        both = np.array([np.average(ordered, weights=weights), means[-1]])
        if differ(both, np.array([weights.sum(), sizes[-1]])):
            parts.append(f"{MISSING}: {more if both[1] > both[0] else less}")
    return "; ".join(parts) or "little effect by itself"


def _shape(means: np.ndarray, sizes: np.ndarray, variance: float, do_differ: bool) -> str:
    """Rise, fall, peak, dip or uneven; or "" if it could well be flat."""
    centred, places = means - np.average(means, weights=sizes), np.arange(len(means), dtype=float)
    places -= np.average(places, weights=sizes)
    slope, whole = sizes @ (places * centred), sizes @ centred**2
    has_trend = slope**2 > special.chdtri(1, CLEAR) * variance * (sizes @ places**2)
    if not has_trend and not do_differ:
        return ""
    steady = isotonic_regression(centred, sample_weight=sizes, increasing=bool(slope > 0))
    left_over = sizes @ (centred - steady) ** 2
    if left_over < (1 - MOSTLY) * whole or (has_trend and left_over < len(means) * variance):
        return "rise" if slope > 0 else "fall"
    inner, ends = centred[1:-1], centred[[0, -1]]
    if (ends < 0).all() and ends.min() == centred.min() and inner.max() > 0:
        return "peak"
    return "dip" if (ends > 0).all() and ends.max() == centred.max() else "uneven"


def picture_of(profile: Profile, outcomes: Outcomes, target: str) -> dict[str, Any]:
    """As plain data. Each bar is a list of (start, width), in shares of the picture's width."""
    means, names = profile.means, outcomes.names
    if len(names) > 1:
        starts = np.cumsum(means, axis=0) - means
        bars, texts, mark = np.stack([starts.T, means.T], axis=2), [""] * means.shape[1], None
        heading = "share of each class"
    elif names:
        top = max(means.max(), 1e-300)
        bars = np.stack([np.zeros_like(means.T), means.T / top], axis=2)
        texts = [f"{share:.{0 if top > 0.1 else 1}%}" for share in means[0]]
        heading, mark = f"share of {names[0]!r}", float(profile.overall[0] / top)
    else:  # from the overall mean, since 0 may be far away
        low, width = means.min(), max(np.ptp(means), 1e-300)
        places, mark = (means.T - low) / width, float((profile.overall[0] - low) / width)
        bars = np.stack([np.minimum(places, mark), np.abs(places - mark)], axis=2)
        heading, texts = f"mean of {target}", _spell_means(means[0], width)
    rows = zip(profile.bins.labels, profile.counts.tolist(), texts, bars.tolist(), strict=True)
    return {
        "heading": heading,
        "classes": names if len(names) > 1 else [],
        "mark": mark,
        "rows": [list(row) for row in rows],
    }


def _spell_means(means: np.ndarray, width: float) -> list[str]:
    decimals = 1 - int(np.floor(np.log10(width)))
    if not -12 < decimals < 8:
        return spell(means, None, means)
    return [f"{round(mean, decimals + 1):z,.{max(decimals, 0)}f}" for mean in means]
