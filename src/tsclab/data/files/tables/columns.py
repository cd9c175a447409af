"""A table's columns by name, cheap to hold even where there are 200,000 of them."""

from collections import Counter, UserDict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from tsclab.data.files.limits import check_values
from tsclab.data.files.tables.cells import listing, tidy
from tsclab.errors import InputError

Cells: TypeAlias = pa.Array | pa.ChunkedArray


class Band(NamedTuple):
    """The text of some neighbouring rows, in one array: a column after the other."""

    cells: pa.Array
    n_rows: int

    def columns(self, first: int, count: int) -> pa.Array:
        """Some neighbouring columns. Those past the band's longest row are empty."""
        cells = self.cells[first * self.n_rows : (first + count) * self.n_rows]
        lacking = count * self.n_rows - len(cells)
        return pa.concat_arrays([cells, pa.nulls(lacking, cells.type)]) if lacking else cells


class Columns(UserDict[str, Cells]):
    """Arrow arrays by name. An entry that is a number stands for that column of the `bands`."""

    def __init__(self, entries: Mapping[str, Cells | int] = {}, bands: Sequence[Band] = ()) -> None:
        self.data, self._bands = dict(entries), bands

    @classmethod
    def named(
        cls, names: Sequence[object], entries: Sequence[Cells | int], bands: Sequence[Band] = ()
    ) -> "Columns":
        """Columns by their tidied names, without the empty ones that have no name."""
        tidied = [tidy(name) or f"Unnamed: {i}" for i, name in enumerate(names)]
        columns = cls(dict(zip(tidied, entries, strict=True)), bands)
        if len(columns) < len(tidied):
            twice = [name for name, count in Counter(tidied).items() if count > 1]
            raise InputError(f"More than one column is named {listing(twice)}. Rename them.")
        for name in [name for name in tidied if name.startswith("Unnamed: ")]:
            if columns[name].null_count == len(columns[name]):
                del columns[name]
        return columns

    def renamed(self, names: Sequence[str]) -> "Columns":
        """The same columns under other names."""
        return Columns.named(names, list(self.data.values()), self._bands)

    def tiles(self, names: Sequence[str]) -> Iterator[tuple[int, int, int, pa.Array]]:
        """Some columns in large pieces: the first column, how many, the first row, the cells."""
        entries = [self.data[name] for name in names]
        first = entries[0]
        if all(type(entry) is int for entry in entries) and (np.diff(entries) == 1).all():
            runs = [(0, len(names), [band.columns(first, len(names)) for band in self._bands])]
        else:
            runs = [(i, 1, _chunks(self[name])) for i, name in enumerate(names)]
        for column, count, chunks in runs:
            row = 0
            for chunk in chunks:
                yield column, count, row, chunk
                row += len(chunk) // count

    def __getitem__(self, name: str) -> Cells:
        if not isinstance(entry := self.data[name], int):
            return entry
        chunks = [band.columns(entry, 1) for band in self._bands]
        return chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks)

    def holds_series(self, name: str) -> bool:
        """Whether there is such a column, with a series in each cell."""
        entry = self.data.get(name, 0)
        return not isinstance(entry, int) and pa.types.is_nested(entry.type)


def series_column(rows: Sequence[np.ndarray]) -> pa.Array:
    """A column with a series in each cell."""
    ends = np.cumsum([0, *map(len, rows)])
    check_values(int(ends[-1]))
    return pa.LargeListArray.from_arrays(
        ends, np.concatenate([[], *rows]).astype(float, copy=False)
    )


def channel_columns(
    cases: Sequence[Sequence[np.ndarray]], lines: Sequence[int], unit: str = "Line"
) -> dict[str, pa.Array]:
    """A numbered column of series for each channel, from the channels of each case."""
    if not len(cases):
        raise InputError("There are no cases.")
    for case, line in zip(cases, lines, strict=True):
        if len(case) != len(cases[0]):
            raise InputError(
                f"{unit} {line} has {len(case)} channels, but the first has {len(cases[0])}."
            )
    return {str(i + 1): series_column(rows) for i, rows in enumerate(zip(*cases, strict=True))}


def whole(cells: Cells) -> pa.Array:
    """A column as one array."""
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def narrowed(codes: np.ndarray) -> np.ndarray:
    """Codes in two bytes each if they fit: a log has tens of millions of rows."""
    return codes.astype(np.int16 if codes.max() < 2**14 else np.int32)


def release_memory() -> None:
    """Arrow keeps the memory that it has freed, which NumPy then cannot use."""
    pa.default_memory_pool().release_unused()


def _chunks(cells: Cells) -> list[pa.Array]:
    return cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
