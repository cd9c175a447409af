"""A table of cells that can say where each one came from."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsclab.data.files.cases import as_names, stack_channels
from tsclab.data.files.cells import GAPS, listing, not_a_number, parse_numbers, tidy
from tsclab.data.files.options import check_values
from tsclab.errors import InputError

SAMPLE = 1000
# Also numbers with thousands marks, brackets or units, which are refused rather than left out.
NUMBER_LIKE = re.compile(
    r"(?!\d+\.\d\d?\.\d+)[^\w#]{0,2}\d[\d.,'\s]*([eE][-+]?\d+)?([-)%]|(?<=\s)\D{1,6})?"
)


@dataclass(frozen=True)
class Table:
    """Named columns. The index holds the number of each row's `unit`: its line or row."""

    frame: pd.DataFrame
    unit: str = "Row"
    decimal: str = "."

    @classmethod
    def of(cls, frame: pd.DataFrame, unit: str = "Row", decimal: str = ".") -> "Table":
        """Tidy the column names, and drop empty rows and empty columns without a name."""
        check_values(frame.size)
        names = [tidy(name) for name in frame.columns]
        if twice := [name for name, count in Counter(names).items() if name and count > 1]:
            raise InputError(f"More than one column is named {listing(twice)}. Rename them.")
        is_filled = frame.notna().to_numpy()
        rows = is_filled.any(axis=1)
        for row in np.flatnonzero(is_filled.sum(axis=1) == 1):
            rows[row] = bool(tidy(frame.iloc[row, is_filled[row].argmax()]))
        if not rows.any():
            raise InputError("There are no rows of data.")
        columns = is_filled[rows].any(axis=0) | np.array(names, dtype=bool)
        names = [name or f"Unnamed: {i}" for i, name in enumerate(names)]
        frame = frame.set_axis(names, axis=1)
        return cls(
            frame if rows.all() and columns.all() else frame.loc[rows, columns], unit, decimal
        )

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Table":
        """A user's DataFrame. Named index levels count as columns; a cell may hold a series."""
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame
        frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
        is_nested = frame[:1].map(pd.api.types.is_list_like).any().to_numpy(bool)
        spread = [_spread(cells) for _, cells in frame.loc[:, is_nested].items()]
        return cls.of(pd.concat([frame.loc[:, ~is_nested], *spread], axis=1))

    def place(self, row: int) -> str:
        """The row at a position, as a message names it."""
        return f"{self.unit} {self.frame.index[row]}"

    def names(self, column: str) -> np.ndarray:
        """A column of labels, groups or ids, none of them missing."""
        return as_names(self.frame[column], f"value for {column!r}", self.unit)

    def is_numeric(self, column: str) -> bool:
        """Whether a column is meant to hold numbers, though some cells may be wrong."""
        cells = self.frame[column]
        if cells.dtype.kind in "biuf":
            return bool(cells.notna().any())
        text = cells.dropna()[:SAMPLE].astype(str).str.strip()
        text = text[~text.str.lower().isin(GAPS)]
        return 2 * sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in text) >= max(len(text), 1)

    def numbers(self, columns: list[str]) -> np.ndarray:
        """Columns as floats, shaped (n_rows, n_columns). A cell that is no number is refused."""
        part = self.frame[columns]
        is_parsed = np.array([dtype.kind in "biuf" for dtype in part.dtypes])
        values = np.empty(part.shape)
        values[:, is_parsed] = part.loc[:, is_parsed].to_numpy(float, na_value=np.nan)
        is_bad = np.zeros(part.shape, dtype=bool)
        if not is_parsed.all():
            text = pd.concat(
                [cells.astype("string[pyarrow]") for _, cells in part.loc[:, ~is_parsed].items()],
                ignore_index=True,
            )
            parsed, failed = parse_numbers(text, self.decimal)
            values[:, ~is_parsed] = parsed.reshape(-1, len(part)).T
            is_bad[:, ~is_parsed] = failed.reshape(-1, len(part)).T
        is_bad |= np.isinf(values)
        if is_bad.any():
            row, column = divmod(int(is_bad.argmax()), len(columns))
            place = f"{self.place(row)}, column {columns[column]!r}"
            raise not_a_number(place, part.iloc[row, column], self.decimal)
        return values


def _spread(cells: pd.Series) -> pd.DataFrame:
    """A column with a series in each cell, as a column per time point."""
    try:
        values = stack_channels([np.array(cell, dtype=float, ndmin=1) for cell in cells])
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Each cell of {cells.name!r} must hold one channel of numbers: {error}"
        ) from error
    return pd.DataFrame(values, cells.index).add_prefix(f"{cells.name}_t")
