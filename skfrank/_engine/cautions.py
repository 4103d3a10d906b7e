"""Why a choice is not to be relied on, in a sentence for the user."""

from skfrank._base import NOISE, counted, option
from skfrank._curves.chance import majority_accuracy
from skfrank._curves.judge import Judge
from skfrank._display.scales import Scale

IMBALANCED = 0.75  # the commonest class's share, from which accuracy is a poor guide


def of_chance(judge: Judge, score: float, cut_to: int | None = None) -> str:
    scale = Scale.of(judge.setup.metric.name)
    advice = "do not rely on this list"
    if cut_to is not None:
        advice = f"the list has only {counted(cut_to, 'column')}. Do not rely on it"
    return (
        f"Nothing beats chance clearly: the best columns score {scale.sign * score:.3g} "
        f"({scale.label}), and a guess {scale.sign * judge.chance.score:.3g}. With these rows that "
        f"could be luck, so {advice}."
    )


def of_limit(judge: Judge, score: float, drop: float) -> str:
    scale, whole = Scale.of(judge.setup.metric.name), judge.all_columns.score
    return (
        f"{option('max_features', judge.setup.last_k)} costs {whole - score:.3g} ({scale.label}): "
        f"the kept columns score {scale.sign * score:.3g}, and all columns "
        f"{scale.sign * whole:.3g}. The allowed drop is {drop:.2g}. To hold the score, raise the "
        "limit or leave it out."
    )


def of_accuracy(judge: Judge, best: float) -> str:
    """Nothing, unless accuracy cannot tell the model from a guess."""
    majority = majority_accuracy(judge.setup)
    if majority is None or majority < IMBALANCED or best > majority + NOISE:
        return ""
    return (
        "No number of columns beats always guessing the commonest class: the accuracy is "
        f"{best:.3f} against {majority:.3f}. So the choice of columns means little. For rare "
        f"classes, pass {option('scoring', 'balanced_accuracy')}, or for two "
        f"{option('scoring', 'roc_auc')}."
    )
