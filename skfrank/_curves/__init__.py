"""Judging a ranking by a model's score on its prefixes."""

from skfrank._curves.result import RankingCurve, aurc
from skfrank._curves.scorer import AURCScorer
