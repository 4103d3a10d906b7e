"""Why a choice is not to be relied on, in a sentence for the user."""

from skfrank._base import counted, option
from skfrank._curves.judge import Judge
from skfrank._display.scales import Scale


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
