"""libsvm's rows of a label and index:value pairs, through scikit-learn."""

import io
import re
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from skfrank._io.columns import Column, Values
from skfrank._io.dates import CLOCK
from skfrank._io.numbers import PLAIN
from skfrank._io.options import Reading
from skfrank._io.source import lines_of

_NUMBER = rf"(?:{PLAIN.pattern}|(?i:nan))"
_ROW = re.compile(rf"\s*(?:[-+.,\deE]+(?:[ \t]+(?:\d+|qid):{_NUMBER})*+\s*)?(?:#.*)?", re.DOTALL)
_QUERY = re.compile(r"^[^#\n]*qid:", re.MULTILINE)


def is_libsvm(text: str) -> bool:
    """Whether the first lines are such rows, and not a table of times such as 09:30."""
    lines = [line.partition("#")[0] for line in islice(lines_of(text), 20)]
    return all(map(_ROW.fullmatch, lines)) and any(
        not CLOCK.fullmatch(pair) for line in lines for pair in line.split()[1:]
    )


def read_libsvm(text: str, reading: Reading) -> list[Column]:
    from sklearn.datasets import load_svmlight_file

    reading.note_unused("libsvm", but=["encoding"])
    reading.check_cells(text.count(":"))
    for number, line in enumerate(lines_of(text), 1):
        if len(line) > reading.max_cell_length:
            reading.check_length(max(map(len, line.replace(":", " ").split()), default=0), number)
    try:
        matrix, labels = load_svmlight_file(file := io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise reading.error(
            f"this libsvm file cannot be read ({str(error)[:100]}). Give each row one label, and "
            "then index:value pairs in rising order.",
            file.getvalue().count(b"\n", 0, file.tell() - 1) + 1,  # it reads line by line
        ) from None
    if "qid:" in text and _QUERY.search(text):
        reading.note("its qid: entries, which group the rows, are left out.")
    first = 0 if (matrix.indices == 0).any() else 1  # the index of the first column
    reading.check_columns(matrix.shape[1] - first + 1)
    reading.check_cells(len(labels) * (matrix.shape[1] - first + 1))
    if (np.abs(labels) < 2**53).all() and (labels == labels.round()).all():
        labels = labels.astype(np.int64)
    matrix = matrix.tocsc()
    columns = [Column(f"x{i}", partial(_dense, matrix, i)) for i in range(first, matrix.shape[1])]
    return [*columns, Column("label", lambda: Values(labels))]


def _dense(matrix: Any, index: int) -> Values:
    return Values(matrix[:, [index]].toarray().ravel())
