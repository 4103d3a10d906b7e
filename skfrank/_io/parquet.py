"""Parquet, through pyarrow. Its columns have types, so nothing is guessed."""

from functools import partial
from typing import Any

import pandas as pd

from skfrank._base import import_optional
from skfrank._io.columns import Column, Values, rename_repeats, values_of
from skfrank._io.options import Reading, shown


def read_parquet(data: bytes, reading: Reading) -> list[Column]:
    reading.note_unused("Parquet", but=[])
    arrow = import_optional("pyarrow", "files", "Reading Parquet")
    with reading.opening("the Parquet data is damaged", "Get it again."):
        table = _read_within_limits(data, arrow, reading)
        saved = table.schema.pandas_metadata or {"index_columns": [], "columns": []}
        index = list(saved["index_columns"])
        categorical = [c["name"] for c in saved["columns"] if c["pandas_type"] == "categorical"]
    if not table.num_rows:
        raise reading.error("there are column names, but no rows of data.")
    columns = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        nested = arrow.types.is_nested(cells.type)
        if nested:
            reading.note(f"column {shown(name)} holds lists or records, and is left out.")
        elif name in index and not name.startswith("__index_level_"):
            reading.note(f"column {shown(name)} is the saved index, and is left out.")
        parse = partial(_values, cells, arrow, name in categorical)
        columns.append(Column(name, parse, "meta" if nested or name in index else "feature"))
    rename_repeats(columns, reading)
    return columns


def _read_within_limits(data: bytes, arrow: Any, reading: Reading) -> Any:
    file = import_optional("pyarrow.parquet", "files", "Reading Parquet").ParquetFile(
        arrow.BufferReader(data)
    )
    compute = import_optional("pyarrow.compute", "files", "Reading Parquet")
    about = file.metadata
    reading.check_cells(about.num_rows * about.num_columns)
    reading.check_bytes(
        sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    )
    # A long text that is stored once may stand in every row, so sizes are checked as they grow.
    batches, size = [], 0
    for batch in file.iter_batches(batch_size=2048):
        size += batch.nbytes
        reading.check_bytes(size)
        for cells in batch.columns:
            is_text = arrow.types.is_string(cells.type) or arrow.types.is_large_string(cells.type)
            if is_text and cells.nbytes > reading.max_cell_length:
                reading.check_length(compute.max(compute.utf8_length(cells)).as_py() or 0)
        batches.append(batch)
    table = arrow.Table.from_batches(batches, file.schema_arrow)
    table.validate(full=True)
    return table


def _values(cells: Any, arrow: Any, categorical: bool) -> Values:
    if cells.null_count and (arrow.types.is_integer(cells.type) or cells.type == arrow.bool_()):
        array = pd.array(cells.to_pylist())  # nullable, where NumPy's types would change values
    else:
        array = values_of(cells.to_pandas()).array
    return Values(pd.Categorical(array) if categorical else array)
