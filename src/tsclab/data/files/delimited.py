"""CSV, TSV and the UCR archive's text files, whatever their separator and decimal mark."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np
import pandas as pd

from tsclab.data.files.cases import Cases, as_names, stack_channels, strip_padding
from tsclab.data.files.cells import is_value, parse_row, shorten
from tsclab.data.files.columns import ENDS, counts_rows, holds_names, names_the_label
from tsclab.data.files.layout import read_table
from tsclab.data.files.options import Options, check_values
from tsclab.data.files.table import Table
from tsclab.errors import InputError

HEAD_LINES = 50
SEPARATORS = "\t;|,"  # a comma comes last, because it may be a decimal mark
COMMA_NUMBER = re.compile(r"\s*\S?\d+,\d+([eE][-+]?\d+)?\s*")
THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")


@dataclass(frozen=True)
class Head:
    """The first rows of a file, and how they are written."""

    rows: list[list[str]]
    separator: str
    decimal: str

    @classmethod
    def of(cls, file: TextIO) -> "Head":
        """Take the first separator that splits the last of the first lines, below any title."""
        lines = list(islice(file, HEAD_LINES))
        file.seek(0)
        filled = [re.sub(r'"[^"]*"', "", line) for line in lines if line.strip()][-5:]
        if not filled:
            raise InputError("It is empty.")
        splits = (
            mark for mark in SEPARATORS if 2 * sum(mark in line for line in filled) > len(filled)
        )
        separator = next(splits, " ")
        rows = list(_split(lines, separator))
        commas = [cell for row in rows for cell in row if COMMA_NUMBER.fullmatch(cell)]
        if separator == "," or not commas:
            return cls(rows, separator, ".")
        if separator != ";" and all(map(THOUSANDS.fullmatch, commas)):
            raise InputError(
                f"The comma in {commas[0]!r} may mark decimals or thousands. "
                "Write numbers like 1234.5."
            )
        return cls(rows, separator, ",")

    def header(self, options: Options) -> int | None:
        """The row that names the columns, or None if the file starts with data."""
        above: list[int] = []
        for i, row in enumerate(self.rows):
            is_title = _width(row) < 3 <= max(map(_width, self.rows[i:]))
            is_data = _is_data(row)
            if row and row == [str(n) for n in range(len(row))]:  # as pandas names columns
                return i
            is_named = names_the_label(row, options) and not is_title
            if is_named and not (is_data and options.label and is_value(options.label)):
                return i
            if is_data:
                break
            if not is_title and not all(map(is_value, row[1:])):
                above.append(i)
        return max(above, key=lambda i: _width(self.rows[i]), default=None)


def read_delimited(
    file: TextIO, options: Options, *, unit: str = "Line", ucr: bool = False
) -> Cases:
    """The cases of a text table. With `ucr`, a file without a header has its labels first."""
    head = Head.of(file)
    header = head.header(options)
    if header is None:
        return _read_bare(file, head, options.label or ("first" if ucr else None))
    names = head.rows[header]
    as_written = [i for i, name in enumerate(names) if holds_names(name, options)]
    if options.label in ENDS:
        as_written.append(range(len(names))[ENDS[options.label]])
    frame = read_cells(
        file,
        width=max(map(len, head.rows[header:])),
        skip=header + 1,
        as_written=as_written,
        sep=r"\s+" if head.separator == " " else head.separator,
        decimal=head.decimal,
    )
    overflows = frame.iloc[:, len(names) :].notna().any(axis=1)
    if overflows.any():
        raise _too_many_cells(f"{unit} {overflows.idxmax()}")
    frame = frame.iloc[:, : len(names)].set_axis(names, axis=1)
    return read_table(Table.of(frame, unit, head.decimal), options)


def read_cells(
    file: TextIO, width: int, skip: int, as_written: list[int], **dialect: str
) -> pd.DataFrame:
    """The rows below the first `skip`, indexed by line, with some columns kept as text."""
    n_lines = sum(block.count("\n") for block in iter(lambda: file.read(2**20), ""))
    check_values(width * (n_lines - skip))
    file.seek(0)
    try:
        frame = pd.read_csv(
            file,
            header=None,
            names=range(width),
            skiprows=skip,
            dtype=dict.fromkeys(as_written, str),
            keep_default_na=False,
            na_values=["", "NaN", "nan"],
            skip_blank_lines=False,
            skipinitialspace=True,
            float_precision="round_trip",
            low_memory=False,
            **dialect,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(f"Line {line[1]}") from error
        raise InputError(f"A quotation mark is never closed: {error}") from error
    if not isinstance(frame.index, pd.RangeIndex):
        raise _too_many_cells(f"Line {skip + 1}")
    # The copy joins the columns into one block, which thousands of them need to be quick.
    return frame.copy().set_axis(pd.RangeIndex(skip + 1, skip + 1 + len(frame)))


def _read_bare(file: TextIO, head: Head, label: str | None) -> Cases:
    """A file without a header: on each line, a label and one series."""
    if label not in ENDS:
        raise InputError(
            "No row names a label column. If the first row is a header, name the column with "
            "--label. If it is data, say where the labels are: --label first or --label last."
        )
    X, labels = [], {}
    for number, cells in enumerate(_split(file, head.separator), start=1):
        if any(map(str.strip, cells)):
            labels[number] = cells.pop(ENDS[label])
            if head.decimal == ",":
                cells = [cell.replace(".", "'").replace(",", ".") for cell in cells]
            X.append(parse_row(cells, number)[np.newaxis])
    y = as_names(pd.Series(labels), "label", "Line")
    is_lone_word = len(y) and not is_value(y[0]) and y[0] not in y[1:] and len(set(y)) < len(y) / 2
    if is_lone_word and (np.diff(X[0]) > 0).all():
        raise InputError(f"The first line looks like a header. Pass --label {shorten(y[0])!r}.")
    notes = [f"There is no header, and the labels are in the {label} column."]
    if X and counts_rows(stack_channels([case[0, :2] for case in X])):
        X = [case[:, 1:] for case in X]
        notes.append("The first column of numbers counts the rows, and is not part of the series.")
    return Cases(strip_padding(X), y, notes=notes)


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _is_data(row: list[str]) -> bool:
    """Whether a row is all values, but for a label at one end."""
    return _width(row) > 2 and (all(map(is_value, row[1:])) or all(map(is_value, row[:-1])))


def _width(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _too_many_cells(place: str) -> InputError:
    return InputError(
        f"{place} has more cells than the header has names. "
        "Name every column, and put text that holds the separator in quotes."
    )
