"""Rank features, and judge rankings, in scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from skfrank._base import __version__
from skfrank._base.stored import _blank

if TYPE_CHECKING:
    from skfrank._base import DataWarning, SelectionBiasWarning, SlowWarning
    from skfrank._curves import AURCScorer, RankingCurve, aurc
    from skfrank._io.read import read_table
    from skfrank._models.bayes.estimator import NaiveBayesClassifier
    from skfrank._models.c45 import C45Classifier
    from skfrank._models.encoder import TableEncoder, with_encoder
    from skfrank._models.neighbors.estimator import (
        NearestNeighborClassifier,
        NearestNeighborRegressor,
    )
    from skfrank._ranking import Ranking, rank_features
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
    from skfrank._studies import (
        Comparison,
        FriedmanResult,
        Report,
        Stability,
        compare_rankings,
        feature_report,
        selection_stability,
    )

# Names load on first use, so that `skfrank --help` needs neither numba nor scikit-learn.
_EXPORTS = {
    "_base": ["DataWarning", "SelectionBiasWarning", "SlowWarning"],
    "_scores.contingency.functions": [
        "chi_squared",
        "gain_ratio",
        "gini_gain",
        "info_gain",
        "symmetrical_uncertainty",
    ],
    "_scores.anova.functions": ["f_test"],
    "_scores.soap.functions": ["label_changes", "soap"],
    "_scores.redundancy.functions": ["cmim", "jmi", "mrmr"],
    "_scores.forward.functions": ["forward"],
    "_scores.trees.functions": ["tree_gain"],
    "_scores.relief.functions": ["multisurf", "relieff"],
    "_ranking": ["Ranking", "rank_features"],
    "_models.c45": ["C45Classifier"],
    "_models.bayes.estimator": ["NaiveBayesClassifier"],
    "_models.neighbors.estimator": ["NearestNeighborClassifier", "NearestNeighborRegressor"],
    "_models.encoder": ["TableEncoder", "with_encoder"],
    "_curves": ["AURCScorer", "RankingCurve", "aurc"],
    "_selection": [
        "CFSSelector",
        "ChiSquaredSelector",
        "FCBFSelector",
        "FilteredLearner",
        "InfoGainSelector",
        "ReliefFSelector",
        "SOAPSelector",
        "SelectAboveThreshold",
        "SelectBestN",
        "SelectByCurve",
        "SelectByElimination",
        "SelectByFDR",
        "SelectAboveNoise",
        "SelectByStability",
        "SelectFewest",
    ],
    "_io.read": ["read_table"],
    "_studies": [
        "Comparison",
        "FriedmanResult",
        "Stability",
        "Report",
        "feature_report",
        "compare_rankings",
        "selection_stability",
    ],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)
# Not for users to make, but their pickles name them.
_HOMES |= {
    "AdaptedModel": "_models.adapted",
    "BlendClassifier": "_models.blend.estimator",
    "BlendRegressor": "_models.blend.estimator",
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
