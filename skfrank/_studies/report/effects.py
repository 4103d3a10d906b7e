"""A column's effect in the model: in a few words, as a size, and as the rows of a picture."""

from typing import Any

import numpy as np
from sklearn.isotonic import isotonic_regression

from skfrank._studies.report.profiles import MISSING, Outcomes, Profile, spell

SLIGHT = 0.05  # of the predictions' standard deviation, under which no shape is read
# The same for a column that acts with another, since its mean effect may be all noise.
SLIGHT_IN_PAIR = 0.4
MOSTLY = 0.85  # of the differences between the bins, that a rise or a fall must explain
NOTABLE = 0.25  # of the whole effect, for a part of it to be put in words
FEW_ROWS, SMALL_SHARE = 10, 0.02  # a bin under both is not put in words


def describe_effect(
    profile: Profile, outcomes: Outcomes, target: str | None, is_date: bool, is_paired: bool
) -> str:
    """Without a `target`'s name, the model predicts the risk of an event."""
    line, least, most = _extremes(profile)
    means, bins = profile.means[line], profile.bins
    size = means[most] - means[least]
    if len(means) == 1:
        return "it never varies"
    if size <= (SLIGHT_IN_PAIR if is_paired else SLIGHT) * profile.spreads[line]:
        return "up or down, depending on another column" if is_paired else "a slight effect"

    what = repr(outcomes.names[line]) if outcomes.names else target
    words = "more less most least" if outcomes.names else "higher lower highest lowest"
    more, less, top, bottom = (f"{word} {what}" for word in words.split())
    if what is None:
        what = "the risk"
        more, less, top, bottom = "sooner", "later", "soonest", "latest"
    labels = bins.labels if bins.n_ordered else list(map(repr, bins.labels))
    extremes = f"{top} at {labels[most]}; {bottom} at {labels[least]}"
    if not bins.n_ordered:
        return extremes

    ordered, counts, parts = means[: bins.n_ordered], profile.counts[: bins.n_ordered], []
    if np.ptp(ordered) >= NOTABLE * size:
        higher = "later dates" if is_date else "higher values"
        shapes = {
            "rise": f"{higher}: {more}",
            "fall": f"{higher}: {less}",
            "dip": f"{what} is high at both ends",
            "peak": f"{what} is high in the middle",
        }
        if (shape := _shape(ordered / size, counts)) not in shapes:
            return extremes
        parts.append(shapes[shape])
    if len(means) > bins.n_ordered and _are_sizeable(profile.counts)[-1]:
        step = means[-1] - np.average(ordered, weights=counts)
        if abs(step) >= NOTABLE * size:
            parts.append(f"{MISSING}: {more if step > 0 else less}")
    return "; ".join(parts) or extremes


def _are_sizeable(counts: np.ndarray) -> np.ndarray:
    return np.asarray(counts >= min(FEW_ROWS, SMALL_SHARE * counts.sum()))


def _extremes(profile: Profile) -> tuple[int, int, int]:
    """The outcome that changes most, and its lowest and highest bins."""
    counts = profile.counts
    named = np.flatnonzero(_are_sizeable(counts))
    named = named if len(named) > 1 else np.arange(len(counts))
    line = int(np.ptp(profile.means[:, named], axis=1).argmax())
    means = profile.means[line, named]
    return line, int(named[means.argmin()]), int(named[means.argmax()])


def _shape(means: np.ndarray, counts: np.ndarray) -> str:
    centred = means - np.average(means, weights=counts)
    for shape, sign in (("dip", 1), ("peak", -1)):
        lower_end = min(sign * centred[0], sign * centred[-1])
        if lower_end > 0 and lower_end - (sign * centred).min() >= NOTABLE * np.ptp(centred):
            return shape
    for shape, sign in (("rise", 1), ("fall", -1)):
        steady = isotonic_regression(sign * centred, sample_weight=counts)
        if counts @ (sign * centred - steady) ** 2 <= (1 - MOSTLY) * (counts @ centred**2):
            return shape
    return "uneven"


def picture_of(profile: Profile, outcomes: Outcomes, target: str) -> dict[str, Any]:
    """As plain data. Each bar is a list of (start, width), in shares of the picture's width."""
    (line, least, most), names, labels = _extremes(profile), outcomes.names, profile.bins.labels
    means, overall = profile.means[line], profile.overall[line]
    if names:
        top = max(means.max(), 1e-300)
        decimals = 0 if top > 0.1 and means[most] - means[least] > 0.02 else 1
        texts = [f"{share:.{decimals}%}" for share in means]
        what, mark = f"probability of {names[line]!r}", overall / top
        bars = np.column_stack([np.zeros(len(means)), means / top])[:, None]
    else:  # from the overall mean, since 0 may be far away
        low = min(means.min(), overall)
        width = max(max(means.max(), overall) - low, 1e-300)
        places, mark = (means - low) / width, (overall - low) / width
        bars = np.column_stack([np.minimum(places, mark), np.abs(places - mark)])[:, None]
        what, texts = f"predicted {target}", _spell_means(means, width)
    picture = {
        "heading": what,
        "classes": [],
        "mark": float(mark),
        "size": [what, texts[least], texts[most]],
    }
    if len(names) > 1:
        starts = np.cumsum(profile.means, axis=0) - profile.means
        bars, texts = np.stack([starts.T, profile.means.T], axis=2), [""] * len(labels)
        picture |= {"heading": "probability of each class", "classes": names, "mark": None}
    rows = zip(labels, profile.counts.tolist(), texts, bars.tolist(), strict=True)
    return picture | {"rows": [list(row) for row in rows]}


def _spell_means(means: np.ndarray, width: float) -> list[str]:
    decimals = 1 - int(np.floor(np.log10(width)))
    if not -12 < decimals < 8:
        return spell(means, None, means)
    return [f"{round(mean, decimals + 1):z,.{max(decimals, 0)}f}" for mean in means]
