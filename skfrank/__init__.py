"""Rank features, and judge rankings, in scikit-learn."""

import ast
import inspect
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from skfrank._base import __version__
from skfrank._base.stored import _blank

# The public names. They load on first use, so that `skfrank --help` needs neither numba nor
# scikit-learn: type checkers follow these imports, and `_HOMES` below is read from them.
if TYPE_CHECKING:
    from skfrank._base.notices import DataWarning, SelectionBiasWarning, SlowWarning
    from skfrank._curves import AURCScorer, RankingCurve, aurc
    from skfrank._io.read import read_table
    from skfrank._models.bayes.estimator import NaiveBayesClassifier
    from skfrank._models.c45.estimator import C45Classifier
    from skfrank._models.encoder.estimator import TableEncoder
    from skfrank._models.encoder.pipeline import with_encoder
    from skfrank._models.neighbors.estimator import (
        NearestNeighborClassifier,
        NearestNeighborRegressor,
    )
    from skfrank._ranking.rank import rank_features
    from skfrank._ranking.result import Ranking
    from skfrank._scores.anova.functions import f_test
    from skfrank._scores.contingency.functions import (
        chi_squared,
        gain_ratio,
        gini_gain,
        info_gain,
        symmetrical_uncertainty,
    )
    from skfrank._scores.forward.functions import forward
    from skfrank._scores.redundancy.functions import cmim, jmi, mrmr
    from skfrank._scores.relief.functions import multisurf, relieff
    from skfrank._scores.soap.functions import label_changes, soap
    from skfrank._scores.trees.functions import tree_gain
    from skfrank._selection import (
        CFSSelector,
        ChiSquaredSelector,
        FCBFSelector,
        FilteredLearner,
        InfoGainSelector,
        ReliefFSelector,
        SelectAboveNoise,
        SelectAboveThreshold,
        SelectBestN,
        SelectByCurve,
        SelectByElimination,
        SelectByFDR,
        SelectByStability,
        SelectFewest,
        SOAPSelector,
    )
    from skfrank._studies.compare import compare_rankings
    from skfrank._studies.comparison import Comparison
    from skfrank._studies.report import Report, feature_report
    from skfrank._studies.significance import FriedmanResult
    from skfrank._studies.stability import Stability, selection_stability


def _find_homes() -> dict[str, str]:
    """The module of each public name."""
    source = ast.parse(inspect.getsource(sys.modules[__name__]))
    (block,) = (statement for statement in source.body if isinstance(statement, ast.If))
    imports = [line for line in block.body if isinstance(line, ast.ImportFrom)]
    return {
        alias.name: str(line.module).removeprefix("skfrank.")
        for line in imports
        for alias in line.names
    }


_HOMES = _find_homes()
__all__ = sorted(_HOMES)
# Not for users to make, but their pickles name them.
_HOMES |= {
    "AdaptedModel": "_models.adapted",
    "ModelByName": "_models.by_name",
    "FilteredPipeline": "_selection.learner",
}


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module("skfrank.datasets")
    if name not in _HOMES:
        raise AttributeError(f"module 'skfrank' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"skfrank.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__", "datasets"])
