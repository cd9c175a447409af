"""Tables whose columns have types: DataFrames and Parquet files."""

from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from tsclab.data.files.limits import check_bytes, check_cells, check_values
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.columns import Columns, series_column
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError


def read_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame as a table. Named index levels count as columns."""
    check_cells(frame.size)
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    is_filled = frame.notna().to_numpy().any(axis=1)
    if not is_filled.any():
        raise InputError("There are no rows of data.")
    frame = frame if is_filled.all() else frame[is_filled]
    columns = [_column(cells) for _, cells in frame.items()]
    return Table(Columns.named(list(frame.columns), columns), np.flatnonzero(is_filled) + 1)


def read_parquet(file: IO[bytes], options: ReadOptions) -> Table:
    """A Parquet file as a table. Its metadata counts the values, also those in lists."""
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(file)
    groups = [parquet.metadata.row_group(i) for i in range(parquet.num_row_groups)]
    chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
    check_values(sum(c.num_values for c in chunks if ".list." in c.path_in_schema))
    check_cells(sum(chunk.num_values for chunk in chunks))
    check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), "unpacked")
    if not parquet.metadata.num_rows:
        raise InputError("There are no rows of data.")
    return read_frame(parquet.read(use_pandas_metadata=True).to_pandas())


def _column(cells: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype(object)
    if cells.dtype == object and cells.dropna()[:1].map(pd.api.types.is_list_like).any():
        return _series(cells)
    try:
        return pa.array(cells, from_pandas=True)
    except pa.ArrowException:  # numbers among text
        return pa.array(cells.astype("string"), pa.string(), from_pandas=True)


def _series(cells: pd.Series) -> pa.Array:
    rows = [np.asarray(cell) if pd.api.types.is_list_like(cell) else None for cell in cells]
    try:
        if any(row.ndim != 1 for row in rows if row is not None):
            raise ValueError("some have several dimensions")
        if all(row.dtype.kind in "biuf" for row in rows if row is not None):
            return series_column([np.empty(0) if row is None else row for row in rows])
        return pa.array(rows, from_pandas=True)  # dates, or numbers with None among them
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Each cell of {cells.name!r} must hold one channel of numbers: {error}."
        ) from error
