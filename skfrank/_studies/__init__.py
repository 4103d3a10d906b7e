"""Comparisons of many rankers, their significance, the stability of a selection, and the report."""

from skfrank._studies.compare import compare_rankings
from skfrank._studies.comparison import Comparison
from skfrank._studies.report import Report, feature_report
from skfrank._studies.significance import FriedmanResult
from skfrank._studies.stability import Stability, selection_stability
