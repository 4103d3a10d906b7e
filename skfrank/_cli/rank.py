"""`skfrank rank`: one ranker's order and scores."""

from argparse import Namespace
from typing import Any

from skfrank._cli import outputs, results, settings
from skfrank._cli.inputs import Input, load
from skfrank._cli.rankers import find_ranker
from skfrank._ranking import Ranking, rank_features


def rank_input(data: Input, ranker: Any, arguments: Namespace) -> Ranking:
    options = settings.about(data) | settings.running(arguments) | settings.grouped(data)
    return rank_features(data.X, data.y, ranker, sample_weight=data.weights, **options)


def rank(arguments: Namespace) -> None:
    plot = outputs.plot_destination(arguments)
    (data,) = load(arguments).values()
    ranker = find_ranker(arguments.ranker, dict(arguments.ranker_option))
    ranking = rank_input(data, ranker, arguments)
    try:
        results.print_ranking(ranking, len(ranking), arguments.ranker, arguments.format)
    finally:  # the file is wanted even if nobody reads the table to its end
        if plot:
            outputs.save_plot(ranking.plot(), plot, arguments)
