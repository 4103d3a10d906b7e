"""A whole C4.5 leave-one-out curve in info-gain order: skfrank beside Weka's J48.

python benchmarks/c45.py DATA_DIR [--datasets vehicle credit-g]

DATA_DIR holds the data sets as ARFF files. Needs a JDK, and weka.jar at /usr/share/java/weka.jar
(Debian's `weka` package) or at $WEKA_JAR. Times are CPU seconds, warm, on one thread. The exit
status is 1 if the two curves differ anywhere.
"""

import argparse
import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import weka_peer

from skfrank import AURCScorer, C45Classifier, SelectionBiasWarning, rank_features
from skfrank.datasets import read_table

REPEATS = 5


def our_curve(X: pd.DataFrame, y: pd.Series, order: list[int]) -> tuple[np.ndarray, float]:
    """The accuracy for each prefix, and the median time after a first run that may compile."""
    times = []
    for _ in range(1 + REPEATS):
        started = time.process_time()
        curve = AURCScorer(C45Classifier(), rerank=False).curve(order, X, y)
        times.append(time.process_time() - started)
    return curve.scores, float(np.median(times[1:]))


def weka_curve(path: Path, y: pd.Series, order: list[int]) -> tuple[np.ndarray, float]:
    output = weka_peer.run("J48Curve.java", path, ",".join(map(str, order)))
    *codes, seconds = map(json.loads, output.splitlines())
    return (np.array(codes) == y.cat.codes.to_numpy()).mean(axis=1), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    parser.add_argument("--datasets", nargs="+", default=["vehicle", "credit-g"], metavar="NAME")
    arguments = parser.parse_args()
    paths = [arguments.data_dir / f"{name}.arff" for name in arguments.datasets]
    for path in paths:
        if not path.is_file():
            parser.error(f"{path} is not a file")

    warnings.simplefilter("ignore", SelectionBiasWarning)
    print("| data set | trees | Weka, s | skfrank, s | times faster | curves agree |")
    print("|---|--:|--:|--:|--:|---|")
    all_agree = True
    for path in paths:
        X, y = read_table(path)
        order = rank_features(X, y, "info_gain").order.tolist()
        ours, our_seconds = our_curve(X, y, order)
        theirs, their_seconds = weka_curve(path, y, order)
        differing = np.flatnonzero(np.abs(ours - theirs) > 1e-12) + 1
        all_agree &= not len(differing)
        verdict = f"no, at k = {differing.tolist()}" if len(differing) else "yes"
        print(
            f"| {path.stem} | {X.size:,} | {their_seconds:.1f} | {our_seconds:.3f} "
            f"| {their_seconds / our_seconds:.0f} | {verdict} |",
            flush=True,
        )
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
