"""The scores that have names. Rankers, the common tests and the docs read this."""

from functools import partial
from typing import get_args

from skfrank._base.types import ScoreName
from skfrank._scores.anova.permuted import permuted_f_test
from skfrank._scores.anova.scores import score_f_test
from skfrank._scores.baseline import score_random
from skfrank._scores.contingency.scores import score_contingency
from skfrank._scores.forward.scores import score_forward
from skfrank._scores.lasso.scores import score_path
from skfrank._scores.leave_one_out.anova import held_out_f_test
from skfrank._scores.leave_one_out.contingency import held_out_contingency
from skfrank._scores.leave_one_out.relief import held_out_relieff
from skfrank._scores.leave_one_out.soap import held_out_soap
from skfrank._scores.method import Method
from skfrank._scores.redundancy.scores import score_redundancy
from skfrank._scores.relief.scores import score_multisurf, score_relieff
from skfrank._scores.soap.scores import score_soap
from skfrank._scores.trees.scores import score_tree_gain


def _counting(name: str, detects: str, citation: str) -> Method:
    return Method(
        name,
        partial(score_contingency, name),
        detects,
        "m n log n",
        citation,
        takes_sparse=True,
        single_column=True,
        weights="rows",
        favours_many_values=True,
        hides_missing_values=True,
        leave_one_out=partial(held_out_contingency, name),
    )


def _picking(name: str, detects: str, citation: str) -> Method:
    return Method(
        name,
        partial(score_redundancy, name),
        detects,
        "m² n",
        citation,
        greedy=True,
        weights="rows",
        favours_many_values=True,
    )


def _on_a_path(name: str, detects: str, citation: str) -> Method:
    return Method(
        name,
        partial(score_path, name),
        detects,
        "m n",
        citation,
        orders_all=True,
        numeric_target="direct",
        weights="rows",
    )


_METHODS = [
    _counting("chi_squared", "one column", "Liu and Setiono 1995"),
    _counting("info_gain", "one column", "Quinlan 1986"),
    _counting("gain_ratio", "one column, curbing many values", "Quinlan 1986"),
    _counting("symmetrical_uncertainty", "one column, curbing many values", "Press et al. 1988"),
    _counting("gini_gain", "one column", "Breiman et al. 1984"),
    Method(
        "f_test",
        score_f_test,
        "one column: means and straight lines",
        "m n",
        "Pillai 1955",
        takes_sparse=True,
        single_column=True,
        numeric_target="direct",
        weights="rows",
        permuted=permuted_f_test,
        leave_one_out=held_out_f_test,
    ),
    Method(
        "soap",
        score_soap,
        "one column, without binning",
        "m n log n",
        "Ruiz et al. 2002",
        takes_sparse=True,
        single_column=True,
        favours_many_values=True,
        leave_one_out=held_out_soap,
    ),
    Method(
        "relieff",
        score_relieff,
        "interactions",
        "m n²",
        "Kononenko 1994",
        numeric_target="direct",
        weights="references",
        favours_many_values=True,
        hides_missing_values=True,
        leave_one_out=held_out_relieff,
    ),
    Method(
        "multisurf",
        score_multisurf,
        "interactions, with no neighbour count to set",
        "m n²",
        "Urbanowicz et al. 2018",
        weights="references",
        favours_many_values=True,
        hides_missing_values=True,
    ),
    _picking("mrmr", "redundancy", "Peng et al. 2005"),
    _picking("jmi", "redundancy, and pairs", "Yang and Moody 1999"),
    _picking("cmim", "redundancy, and pairs", "Fleuret 2004"),
    Method(
        "forward",
        score_forward,
        "what a column adds to a linear model",
        "m n k² for k picks",
        "Pahikkala et al. 2010",
        greedy=True,
        numeric_target="direct",
        weights="errors",
    ),
    Method(
        "tree_gain",
        score_tree_gain,
        "interactions, and redundancy",
        "m n",
        "Friedman 2001",
        orders_all=True,
        numeric_target="direct",
        weights="errors",
    ),
    _on_a_path("lasso", "what a column adds to a sparse linear model", "Tibshirani 1996"),
    _on_a_path("elastic_net", "the same, keeping like columns together", "Zou and Hastie 2005"),
    Method(
        "random",
        score_random,
        "nothing: a baseline",
        "m",
        "",
        takes_sparse=True,
        numeric_target="direct",
        weights="ignored",
    ),
]
RANKERS = {method.name: method for method in _METHODS}
if tuple(RANKERS) != get_args(ScoreName):
    raise ImportError("ScoreName in _base/types.py must list the registry's names, in its order.")
