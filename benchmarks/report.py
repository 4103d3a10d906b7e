"""`SelectFewest` and the report beside RFECV: python benchmarks/report.py SUITE_DIR

Each report runs in a process of its own, whose peak memory is then the report's.
"""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import once, peak_megabytes, print_header, print_row
from scipy.io import loadmat
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV

from skfrank import SelectFewest, TableEncoder, feature_report
from skfrank.datasets import load_credit, read_table


def write_report(X, y):
    with TemporaryDirectory() as folder:
        feature_report(X, y).to_html(Path(folder, "report.html"))


def measure_report(X, y):
    warnings.simplefilter("ignore", UserWarning)
    write_report(*(each[:100] for each in load_credit()))  # loads the kernels
    alone = once(lambda: SelectFewest().fit(X, y))[1]
    return alone, once(lambda: write_report(X, y))[1], peak_megabytes()


def measure_peer(X, y):
    codes = TableEncoder("ordinal").fit_transform(X)
    search = RFECV(RandomForestClassifier(100, random_state=0), step=0.1, scoring="roc_auc_ovr")
    return once(lambda: search.fit(codes, y))[1]


def tables_of(suite):
    genes = loadmat(suite / "classes" / "Prostate-GE.mat")
    return {
        "credit": load_credit(),
        "Prostate-GE": (genes["X"], genes["Y"].ravel()),
        "waveform": read_table(suite / "classes" / "waveform5000.arff.gz"),
        "10,000 x 20": make_classification(10_000, 20, n_informative=10, random_state=0),
    }


def beside_rfecv(suite):
    ours = "`SelectFewest`, s", "ratio", "report, s", "ratio"
    print_header("table", "`RFECV`, s", *ours, "report's peak MB")
    for name, table in tables_of(suite).items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            *times, megabytes = process.submit(measure_report, *table).result()
        theirs = measure_peer(*table)
        cells = [cell for each in times for cell in (f"{each:.1f}", f"{each / theirs:.2f}")]
        print_row(name, f"{theirs:.1f}", *cells, f"{megabytes:.0f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    beside_rfecv(Path(sys.argv[1]))
