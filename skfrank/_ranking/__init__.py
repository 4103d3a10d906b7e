"""`Ranking`, and turning any ranker into one."""

from skfrank._ranking.coercion import as_ranker
from skfrank._ranking.protocol import Ranker
from skfrank._ranking.rank import rank_features
from skfrank._ranking.record import RankingRecord
from skfrank._ranking.result import Ranking, record_of
