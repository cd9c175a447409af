"""What every format is read into: named columns of cells, which can say where each came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsclab.data.files.limits import check_values
from tsclab.data.files.tables.cells import (
    GAPS,
    as_names,
    is_text,
    not_a_number,
    parse_numbers,
)
from tsclab.data.files.tables.columns import Cells, Columns, narrowed, release_memory, whole
from tsclab.data.files.tables.names import find_name
from tsclab.errors import InputError

FILE, BLOCK, LINE = "file", "block", "line"
DIGIT = re.compile(r"\d")
SAMPLE = 20_000
# Also numbers with thousands marks, brackets or units, which are refused rather than left out.
NUMBER_LIKE = re.compile(
    r"(?!\d+\.\d\d?\.\d+)[^\w#]{0,2}\d[\d.,'\s]*([eE][-+]?\d+)?([-)%]|(?<=\s)\D{1,6})?"
)


@dataclass(eq=False)
class Table:
    """Cells as they were written or stored. A cell may hold a whole series.

    Attributes
    ----------
    columns : Columns
        Without a header, the names are numbers from 1.
    lines : ndarray
        The number of each row's `unit` in its file.
    is_padded : bool
        Whether gaps at the end of a row's series mean that it is shorter.
    default_label : str or None
        The column in which the format keeps its labels.
    files, starts
        The names of several files, and the first row of each.
    fields : dict
        For each field of their paths, each file's value.
    implied : dict
        Likewise, but these are columns only for who asks: a file's folder, stem and channel.
    absent : dict
        For a column that some file lacks, that file.
    joined : list of str
        The columns that came from a second file.
    """

    columns: Columns
    lines: np.ndarray
    unit: str = "Row"
    decimal: str = "."
    has_header: bool = True
    is_padded: bool = True
    default_label: str | None = None
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=lambda: ["data"])
    starts: np.ndarray = field(default_factory=lambda: np.zeros(1, dtype=int))
    fields: dict[str, list[str]] = field(default_factory=dict)
    implied: dict[str, list[str]] = field(default_factory=dict)
    absent: dict[str, str] = field(default_factory=dict)
    joined: list[str] = field(default_factory=list)
    _coded: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        """The columns that the user can see: those of the files, and the fields."""
        return [*self.columns, *(name for name in self.fields if name not in self.columns)]

    @property
    def own_columns(self) -> list[str]:
        """The columns that the files themselves have. Joined ones come after them."""
        return list(self.columns)[: len(self.columns) - len(self.joined)]

    @property
    def notable(self) -> list[str]:
        """The names that may have a role: of very many, those at the ends and those of words."""
        names = self.names
        return names if len(names) <= 500 else [*names[:50], *self._inner_words, *names[-50:]]

    @cached_property
    def _inner_words(self) -> list[str]:
        return [name for name in self.names[50:-50] if not DIGIT.search(name)]

    @cached_property
    def file_of_row(self) -> np.ndarray:
        """The position in `files` of each row's file."""
        sizes = np.diff(self.starts, append=len(self))
        return np.repeat(narrowed(np.arange(len(sizes))), sizes)

    def find(self, name: str) -> str | None:
        """The column that the user means by a name or, without a header, by a number."""
        if name in self.columns:
            return name
        if name.isdecimal() and not self.has_header:
            return (
                self.own_columns[int(name) - 1] if 0 < int(name) <= len(self.own_columns) else None
            )
        if found := find_name(name, self.notable):
            return found
        return name if name in (*self.implied, FILE, BLOCK, LINE) else None

    def rename(self, names: Sequence[str]) -> None:
        """Give names to the first columns."""
        old = list(self.columns)
        new = dict(zip(old, [*names, *old[len(names) :]], strict=True))
        self.columns = self.columns.renamed(list(new.values()))
        self.absent = {new[name]: file for name, file in self.absent.items()}
        self.default_label = None
        self._coded.clear()
        self.__dict__.pop("_inner_words", None)

    def add(self, name: str, codes: np.ndarray, names: np.ndarray) -> str:
        """Join a column to the files' own, as `coded` gives it. Returns the name that it got."""
        while name in self.names:
            name += " (joined)"
        self.columns[name] = pa.DictionaryArray.from_arrays(codes, pa.array(names), mask=codes < 0)
        self.joined.append(name)
        return name

    def place(self, row: int | np.integer) -> str:
        """The row at a position, as a message names it."""
        file = f" of {self.files[self.file_of_row[row]]}" if len(self.files) > 1 else ""
        return f"{self.unit} {self.lines[row]}{file}"

    def cells(self, column: str) -> Cells:
        """A column, which every file must have."""
        if column in self.absent:
            raise InputError(
                f"{self.absent[column]} has no column {column!r}, which other files have. "
                "Give a path with * or fields that fits only files of one kind."
            )
        if column in self.columns:
            return self.columns[column]
        codes, names = self.coded(column)
        return pa.array(names).take(pa.array(codes, mask=codes < 0))

    def coded(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """A code for each row, which is -1 for an empty cell, and the names of the codes."""
        if column not in self._coded:
            slots, distinct = self._distinct(column)
            codes, names = as_names(distinct)
            self._coded[column] = narrowed(np.append(codes, -1))[slots], names
            release_memory()
        return self._coded[column]

    def codes(self, column: str) -> np.ndarray:
        """The codes of a column of labels, groups or ids, none of them missing."""
        codes = self.coded(column)[0]
        if codes.min() < 0:
            place = self.place(codes.argmin())
            raise InputError(f"{place} has no value for {column!r}. Fill it in, or remove it.")
        return codes

    def holds_series(self, column: str) -> bool:
        """Whether each cell of a column is a series."""
        return self.columns.holds_series(column)

    def is_numeric(self, column: str) -> bool:
        """Whether a column is meant to hold numbers, though some cells may be wrong."""
        cells = self.columns.get(column)
        if cells is None or cells.null_count == len(cells):
            return False
        if not is_text(cells):
            kinds = ("integer", "floating", "boolean", "decimal")
            return any(getattr(pa.types, f"is_{kind}")(cells.type) for kind in kinds)
        text = [
            cell.strip()
            for cell in (cells.drop_null() if cells.null_count else cells)[:1000].to_pylist()
        ]
        text = [cell for cell in text if cell.lower() not in GAPS]
        return 2 * sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in text) >= max(len(text), 1)

    def sample(self, columns: Sequence[str], n_rows: int = SAMPLE) -> np.ndarray:
        """The first rows as floats, shaped (n_columns, n_rows). What is no number is NaN."""
        return np.array(
            [
                parse_numbers(whole(self.columns[column][:n_rows]), self.decimal)[0]
                for column in columns
            ]
        )

    def numbers(self, columns: Sequence[str], gaps: Sequence[str] = ()) -> np.ndarray:
        """Columns as floats, shaped (n_columns, n_rows). A cell that is no number is refused."""
        check_values(len(columns) * len(self))
        for column in filter(self.absent.__contains__, columns):
            self.cells(column)  # refuses it
        values = np.empty((len(columns), len(self)))
        for first, count, start, cells in self.columns.tiles(columns):
            parsed, is_bad = parse_numbers(cells, self.decimal, gaps)
            n_rows = len(cells) // count
            if (is_bad := is_bad | np.isinf(parsed)).any():
                i, row = divmod(cell := int(is_bad.argmax()), n_rows)
                place = f"{self.place(start + row)}, column {columns[first + i]!r}"
                if np.isinf(parsed[cell]):
                    raise InputError(f"{place} holds an infinity. Write a number, or a gap.")
                raise not_a_number(place, cells[cell].as_py(), self.decimal)
            values[first : first + count, start : start + n_rows] = parsed.reshape(count, n_rows)
        return values

    def series(self, column: str) -> tuple[pa.Array, np.ndarray]:
        """The series in a column's cells, end to end, and their lengths."""
        cells = whole(self.cells(column))
        points = cells.flatten() if not pa.types.is_struct(cells.type) else cells
        if pa.types.is_nested(points.type):
            raise InputError(f"Each cell of {column!r} must hold one channel of numbers.")
        return points, pc.list_value_length(cells).fill_null(0).to_numpy().astype(np.int64)

    def _distinct(self, column: str) -> tuple[np.ndarray, Iterable[object]]:
        """Some values, and the position among them of each row's."""
        if column in self.columns:
            if self.holds_series(column):
                raise InputError(f"Each cell of {column!r} holds a series, and not one name.")
            encoded = whole(self.cells(column).dictionary_encode())
            distinct = encoded.dictionary.to_numpy(zero_copy_only=False)
            return encoded.indices.fill_null(-1).to_numpy(), distinct
        if per_file := ({FILE: self.files} | self.implied | self.fields).get(column):
            return self.file_of_row, per_file
        numbers = self.lines
        if column == BLOCK:  # rows between empty lines, counted in each file
            reached = np.cumsum(np.diff(self.lines, prepend=0) > 1)
            numbers = reached - reached[self.starts][self.file_of_row] + 1
        return pd.factorize(numbers)
