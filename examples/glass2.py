"""The paper's first experiment: four rankers and three classifiers on Glass2.

python examples/glass2.py [PICTURE.png]
"""

import sys

from skfrank import compare_rankings
from skfrank.datasets import load_glass2

data = {"glass2": load_glass2()}

study = compare_rankings(data, rerank=False)  # the paper's protocol
for ranker in study.rankers:
    print(f"{ranker:12}", *study.curves["glass2", "nn", ranker].ranking.names)
print(study.curves["glass2", "nn", "soap"], end="\n\n")
print(study, end="\n\n")

# The same study without the leak: each held-out row is left out of the ranking too.
honest = compare_rankings(data)
print(honest)

if len(sys.argv) > 1:
    honest.plot()[0].figure.savefig(sys.argv[1])
