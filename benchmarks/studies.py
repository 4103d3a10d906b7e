"""`SelectByFDR` with covariates and with pairs, and CFS beside Weka's.

python benchmarks/studies.py [PROSTATE_GE.mat]

With the file, it also times CFS, which needs Weka and a JDK.
"""

import sys

import numpy as np
import pandas as pd
import weka_peer
from harness import best, peak_megabytes, print_header, print_row
from scipy.io import loadmat

from skfrank import CFSSelector, SelectByFDR

ALPHA, N_SEEDS, N_REAL = 0.1, 100, 10


def _noise(kind, shape, random):
    normal = random.normal(size=shape)
    return (
        normal if kind == "normal" else (np.exp(normal) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))
    )


def confounded(kind, seed, n_columns=200):
    """The first 10 markers are real. The next 60 follow age or batch, which are tied to y."""
    random, y = np.random.default_rng(seed), np.arange(100) % 2
    age, batch = random.normal(size=100) + y, np.where(random.random(100) < 0.75, y, 1 - y)
    markers = _noise(kind, (100, n_columns), random)
    markers[:, :N_REAL] += 1.1 * y[:, None]
    markers[:, 10:40] += 1.5 * age[:, None]
    markers[:, 40:70] += 2.0 * batch[:, None]
    X = pd.DataFrame(markers).add_prefix("m").assign(age=age, batch=np.array(["a", "b"])[batch])
    return X, y, {}


def paired(kind, seed, n_columns=200):
    """50 patients, before and after. They differ far more from each other than over time."""
    random, y, patients = np.random.default_rng(seed), np.arange(100) % 2, np.arange(100) // 2
    markers = 3 * _noise(kind, (50, n_columns), random)[patients]
    markers += _noise(kind, (100, n_columns), random)
    markers[:, :N_REAL] += 0.9 * y[:, None]
    return pd.DataFrame(markers).add_prefix("m"), y, {"groups": patients}


def rates(design, kind, adjust_for, n_seeds=N_SEEDS, n_columns=200):
    """The mean false share, and the mean share of the real markers that are found."""
    found = []
    for seed in range(n_seeds):
        X, y, about = design(kind, seed, n_columns)
        selector = SelectByFDR(alpha=ALPHA, adjust_for=adjust_for, random_state=seed)
        kept = selector.fit(X, y, **about).get_support()[:n_columns]
        found.append((kept[N_REAL:].sum() / max(kept.sum(), 1), kept[:N_REAL].mean()))
    return np.mean(found, axis=0)


def false_shares():
    print_header("design", "noise", "false share", "real ones found")
    for name, design, adjust_for in (
        ("confounded, not adjusted", confounded, None),
        ("confounded, adjusted", confounded, ["age", "batch"]),
        ("pairs", paired, None),
    ):
        for kind in ("normal", "log-normal"):
            false, real = rates(design, kind, adjust_for)
            print_row(name, kind, f"{false:.3f}", f"{real:.0%}")


def cfs_beside_weka(prostate):
    genes = loadmat(prostate)
    X, y = genes["X"], (genes["Y"].ravel() - 1).astype(int)
    selector, ours = best(lambda: CFSSelector().fit(X, y))
    kept, theirs = weka_peer.timed("Cfs.java", X, y)
    is_same = kept[:-1].tolist() == selector.get_support(indices=True).tolist()
    print(
        f"CFS takes {ours:.2f} s and {peak_megabytes():.0f} MB, and Weka {theirs:.1f} s: "
        f"{theirs / ours:.0f} times as long. The sets are {'the same' if is_same else 'DIFFERENT'}."
    )


if __name__ == "__main__":
    false_shares()
    if sys.argv[1:]:
        cfs_beside_weka(sys.argv[1])
