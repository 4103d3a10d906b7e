"""Does `SelectFewest()` find what was planted among 30 noise columns, in 2,000 rows?

python benchmarks/fewest_planted.py [RUNS]
"""

import sys
import warnings

import numpy as np
from harness import print_header, print_row

from skfrank import SelectFewest

# Each has a standard deviation of about 1, as has the noise that is added to it.
SHAPES = {
    "a product": lambda a, b: a * b,
    "an exclusive or": lambda a, b: 2.0 * ((a > 0) ^ (b > 0)),
    "a U shape": lambda a: a**2 / np.sqrt(2),
    "a threshold": lambda a: 2.7 * (a > 1),
    "nothing": lambda: 0.0,
}
N_ROWS, N_NOISE = 2000, 30


def search(shape: str, kind: str, seed: int) -> tuple[bool, int]:
    """Whether every planted column was kept, and how many others were."""
    random, n_planted = np.random.default_rng(seed), SHAPES[shape].__code__.co_argcount
    X = random.normal(size=(N_ROWS, N_NOISE + n_planted))
    planted = random.choice(X.shape[1], n_planted, replace=False)
    y = SHAPES[shape](*X[:, planted].T) + random.normal(size=N_ROWS)
    is_kept = SelectFewest().fit(X, y > np.median(y) if kind == "classes" else y).get_support()
    return bool(is_kept[planted].all()), int(is_kept.sum() - is_kept[planted].sum())


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    n_runs = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    print_header("planted", "target", f"found, of {n_runs}", "noise columns kept")
    for shape in SHAPES:
        for kind in ("numbers", "classes"):
            found, n_noise = np.array([search(shape, kind, seed) for seed in range(n_runs)]).T
            print_row(shape, kind, found.sum(), f"{n_noise.mean():.2f}")
