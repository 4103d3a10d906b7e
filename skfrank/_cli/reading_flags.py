"""The flags that say how to read FILE: one for each of `read_table`'s options."""

import argparse
from typing import Any

from skfrank._cli.values import whole_number

FORMATS = "CSV, TSV, ARFF, Orange .tab, libsvm, xlsx, xls, ods, Parquet, Stata, SAS or SPSS"
READER_OPTIONS = (
    "header", "delimiter", "decimal", "date_order", "missing", "encoding", "sheet",
    "numeric", "transpose", "max_bytes", "max_cells", "max_cell_length",
)  # fmt: skip


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading",
        "Needed only where a note or an error asks for one.",
        argument_default=argparse.SUPPRESS,
    )
    add = group.add_argument
    line = whole_number("a line, from 1, or none", lambda n: n > 0, {"auto": "auto", "none": None})
    add("--header", type=line, metavar="LINE|none", help="the line that holds the column names")
    add("--delimiter", metavar="CHARACTER", help="what stands between cells; also: tab, space")
    add("--decimal", choices=[".", ","], metavar=".|,", help="the decimal mark")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="how to read 01/02/03")
    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add("--missing", **several, metavar="WORD", help="missing values, in place of NA etc.")
    add("--encoding", metavar="NAME", help="of the text, such as cp1250")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--numeric", **several, metavar="COLUMN", help="numbers; any other cell is missing")
    add("--transpose", action="store_true", help="each row of the file is a feature")
    limit = whole_number("a whole number above 0", lambda n: n > 0)
    add("--max-bytes", type=limit, metavar="N", help="the largest file to read, when unpacked")
    add("--max-cells", type=limit, metavar="N", help="the most rows times columns")
    add("--max-cell-length", type=limit, metavar="N", help="the most characters in a cell")
