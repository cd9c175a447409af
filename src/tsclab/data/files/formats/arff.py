"""Weka's ARFF, flat or relational, by Weka's rules for quotes, escapes, comments and dates.

SciPy's reader takes neither strings nor non-ASCII labels; liac-arff, neither dates nor relations.
"""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from tsclab.data.files.formats.text import text_lines
from tsclab.data.files.limits import check_cells
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.cells import listing, parse_row, shorten
from tsclab.data.files.tables.columns import Columns, channel_columns
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
TOKEN = re.compile(rf"""{QUOTED}|%.*|[{{}}]|[^\s,{{}}%'"][^\s,{{}}%]*|['"]""")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
JAVA_DATE = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M"},
    **{"ss": "%S", "SSS": "%f", "a": "%p", "EEE": "%a", "Z": "%z", "XXX": "%z", "z": "%Z"},
}


def read_arff(file: IO[bytes], options: ReadOptions) -> Table:
    """The table in an ARFF file. Its label is the last attribute, unless one is named so."""
    lines = ((n, tokens) for n, line in text_lines(file) if (tokens := _tokens(line, n)))
    kinds = _read_attributes(lines)
    rows, numbers = [], []
    for number, row in lines:
        if row[0] == "{":
            raise InputError("It is sparse ARFF. Save it with every value written out.")
        row = row[:-3] if row[-1] == "}" else row  # a weight
        if len(row) != len(kinds):
            raise InputError(
                f"Line {number} has {len(row)} values for {len(kinds)} attributes. "
                "Put a value that holds spaces or commas in quotes, and write a gap as ?."
            )
        rows.append(pa.array(row))
        numbers.append(number)
        check_cells(len(rows) * len(kinds))
    if not rows:
        raise InputError("There are no cases.")
    cells = pa.concat_arrays(rows)
    table = Table(Columns(), np.array(numbers), "Line", default_label=list(kinds)[-1])
    for j, (name, kind) in enumerate(kinds.items()):
        column = cells.take(np.arange(j, len(cells), len(kinds)))
        table.columns.update(_columns(name, kind, column, numbers))
    table.has_header = ["relational"] not in kinds.values()  # its channels have no names
    return table


def _tokens(line: str, number: int) -> list[str]:
    if not re.search(r"""['"%{}]""", line):
        return line.replace(",", " ").split()
    tokens = [token for token in TOKEN.findall(line) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise InputError(f"Line {number}: a quotation mark is never closed.")
    return [
        re.sub(r"\\(.)", lambda m: ESCAPES.get(m[1], m[1]), token[1:-1])
        if token[0] in "'\""
        else token
        for token in tokens
    ]


def _read_attributes(lines: Iterator[tuple[int, list[str]]]) -> dict[str, list[str]]:
    """The type of each outer attribute, with its values or its date format."""
    kinds: dict[str, list[str]] = {}
    is_inner = False
    for number, (word, *rest) in lines:
        if word.lower() == "@data" and kinds:
            return kinds
        if word.lower() == "@end":
            is_inner = False
        elif word.lower() == "@attribute" and not is_inner:
            if len(rest) < 2 or rest[0] in kinds:
                raise InputError(f"Line {number}: an attribute needs a name of its own and a type.")
            kinds[rest[0]] = [rest[1].lower(), *rest[2:]]
            is_inner = rest[1].lower() == "relational"
            if is_inner and list(kinds.values()).count(["relational"]) > 1:
                raise InputError("It has several relational attributes. Put every channel in one.")
    raise InputError("An ARFF file needs '@attribute' lines, and then '@data'.")


def _columns(name: str, kind: list[str], cells: pa.Array, lines: list[int]) -> dict[str, pa.Array]:
    if kind[0] == "relational":
        return channel_columns(list(map(_channels, cells.to_pylist(), lines)), lines)
    if kind[0] == "date":
        return {name: _dates(name, cells.to_pandas(), kind[1:], lines)}
    if kind[0] == "{":
        declared = {"?", *kind[1:-1]}
        for line, cell in zip(lines, cells.to_pylist(), strict=True):
            if cell not in declared:
                raise InputError(
                    f"Line {line} has {name!r} = {shorten(cell)!r}, but the attribute declares "
                    f"only {listing(kind[1:-1])}."
                )
    return {name: cells}


def _channels(bag: str, line: int) -> list[np.ndarray]:
    return [parse_row(row.replace(",", " ").split(), line) for row in bag.strip().split("\n")]


def _dates(name: str, cells: pd.Series, declared: list[str], lines: list[int]) -> pa.Array:
    pattern = "ISO8601"
    if declared:
        parts = r"'([^']*)'|([A-Za-z])\2*"
        pattern = re.sub(parts, lambda m: m[1] or JAVA_DATE.get(m[0], m[0]), declared[0])
    dates = pd.to_datetime(cells, format=pattern, utc=True, errors="coerce")
    if (is_bad := dates.isna() & (cells != "?")).any():
        row = int(is_bad.argmax())
        raise InputError(f"Line {lines[row]}: {cells[row]!r} is not in the format of {name!r}.")
    return pa.array(dates)
