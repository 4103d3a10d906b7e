"""Time and memory of `read_table` beside pandas's own reader. Each read has a process of its own.

python benchmarks/reading.py [--megabytes 10 100] [--formats csv arff ...] [--repeats 3]

For a large CSV, `read_table` takes one core and pandas 3.1 several, so both clocks are given.
pandas reads a workbook through openpyxl, and has no reader for ARFF or Orange's headers.
Needs the `files` extra, and Linux for its record of peak memory.
"""

import argparse
import csv
import gzip
import multiprocessing
import re
import time
import warnings
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from skfrank.datasets import read_table

COLOURS = ["red", "green", "light blue"]


def make_frame(n_rows: int) -> pd.DataFrame:
    """Twelve columns of decimals, four of whole numbers, three of words with gaps, and a class."""
    rng = np.random.default_rng(0)
    columns = {f"real{i}": rng.normal(size=n_rows).round(5) for i in range(12)}
    columns |= {f"whole{i}": rng.integers(0, 10_000, n_rows) for i in range(4)}
    columns |= {f"word{i}": rng.choice(np.array([*COLOURS, None]), n_rows) for i in range(3)}
    return pd.DataFrame(columns | {"class": rng.choice(["yes", "no"], n_rows)})


def arff_header(frame: pd.DataFrame) -> str:
    kinds = ["numeric"] * 16 + ["{red,green,'light blue'}"] * 3 + ["{yes,no}"]
    lines = [f"@attribute {name} {kind}\n" for name, kind in zip(frame, kinds, strict=True)]
    return "".join(["@relation bench\n", *lines, "@data\n"])


def arff_rows(frame: pd.DataFrame) -> str:
    rows = frame.to_csv(index=False, header=False, na_rep="?")
    return rows.replace("light blue", "'light blue'")


def sparse_rows(frame: pd.DataFrame) -> str:
    return "".join(
        "{" + ",".join(f"{i} {cell}" for i, cell in enumerate(line.split(",")) if i % 4) + "}\n"
        for line in arff_rows(frame).splitlines()
    )


def orange(frame: pd.DataFrame) -> str:
    names, rows = frame.to_csv(index=False, sep="\t").split("\n", 1)
    return "\n".join([names, "\t".join("c" * 16 + "d" * 4), "\t" * 19 + "class", rows])


def wide(frame: pd.DataFrame) -> str:
    """The decimals again, as 200 rows."""
    values = frame.iloc[:, :12].to_numpy().ravel()
    table = pd.DataFrame(values[: len(values) // 200 * 200].reshape(200, -1)).add_prefix("gene")
    return table.assign(label=["yes", "no"] * 100).to_csv(index=False)


def text(spell: Callable[[pd.DataFrame], str]) -> Callable[[pd.DataFrame, Path], int]:
    return lambda frame, path: path.write_text(spell(frame))


def gzipped(frame: pd.DataFrame, path: Path) -> int:
    data = frame.to_csv(index=False).encode()
    path.write_bytes(gzip.compress(data, 1))
    return len(data)


def parquet(frame: pd.DataFrame, path: Path) -> int:
    return path.write_bytes(frame.to_parquet(compression=None, use_dictionary=False))


def xlsx(frame: pd.DataFrame, path: Path) -> int:
    frame.to_excel(path, index=False)
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


# Each writes a frame and returns the size when unpacked.
FORMATS = {
    "csv": text(lambda frame: frame.to_csv(index=False)),
    "index.csv": text(lambda frame: frame.to_csv()),
    "bare.csv": text(lambda frame: frame.to_csv(index=False, header=False)),
    "quoted.csv": text(lambda frame: frame.to_csv(index=False, quoting=csv.QUOTE_ALL)),
    "comma.csv": text(lambda frame: frame.to_csv(index=False, sep=";", decimal=",")),
    "wide.csv": text(wide),
    "csv.gz": gzipped,
    "arff": text(lambda frame: arff_header(frame) + arff_rows(frame)),
    "sparse.arff": text(lambda frame: arff_header(frame) + sparse_rows(frame)),
    "tab": text(orange),
    "xlsx": xlsx,
    "parquet": parquet,
}
PANDAS = {
    **dict.fromkeys(["csv", "index.csv", "quoted.csv", "wide.csv", "csv.gz"], pd.read_csv),
    "bare.csv": partial(pd.read_csv, header=None),
    "comma.csv": partial(pd.read_csv, sep=";", decimal=","),
    "xlsx": partial(pd.read_excel, engine="openpyxl"),
    "parquet": pd.read_parquet,
}


def memory(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def read_once(read: Callable[[Path], Any], path: Path) -> tuple[float, float, float]:
    warnings.simplefilter("ignore")
    before, cpu, wall = memory("VmRSS"), time.process_time(), time.perf_counter()
    read(path)
    return time.process_time() - cpu, time.perf_counter() - wall, memory("VmHWM") - before


def measure(readers: list[Callable[[Path], Any]], path: Path, repeats: int) -> np.ndarray:
    """For each reader, the least CPU time, wall time and growth in MB. They take turns."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        runs = [[pool.apply(read_once, [read, path]) for read in readers] for _ in range(repeats)]
    return np.min(runs, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, nargs="+", default=[100])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{'format':<12}{'MB':>6}{'CPU s':>8}{'peak MB':>9}{'x pandas, CPU':>15}{'wall':>7}")
    with TemporaryDirectory() as folder:
        for name in arguments.formats:
            path, write = Path(folder, f"table.{name}"), FORMATS[name]
            bytes_a_row = write(make_frame(2000), path) / 2000
            for megabytes in arguments.megabytes:
                size = write(make_frame(round(megabytes * 1e6 / bytes_a_row)), path) / 1e6
                readers = [read_table, PANDAS[name]] if name in PANDAS else [read_table]
                (cpu, wall, peak), *others = measure(readers, path, arguments.repeats)
                line = f"{name:<12}{size:>6.0f}{cpu:>8.2f}{peak:>9.0f}"
                if others:
                    line += f"{cpu / others[0][0]:>15.2f}{wall / others[0][1]:>7.2f}"
                print(line, flush=True)


if __name__ == "__main__":
    main()
