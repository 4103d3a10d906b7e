"""Selectors, and the Pipeline that puts one before a model."""

from skfrank._selection.above_noise import SelectAboveNoise
from skfrank._selection.best_n import (
    ChiSquaredSelector,
    InfoGainSelector,
    ReliefFSelector,
    SelectBestN,
    SOAPSelector,
)
from skfrank._selection.by_curve import SelectByCurve
from skfrank._selection.by_stability import SelectByStability
from skfrank._selection.fdr import SelectByFDR
from skfrank._selection.fewest import SelectFewest
from skfrank._selection.learner import FilteredLearner
from skfrank._selection.subsets import CFSSelector, FCBFSelector
from skfrank._selection.thresholds import SelectAboveThreshold, SelectByElimination
