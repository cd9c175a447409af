"""Delimited text, whatever its separator and decimal mark.

Arrow splits the lines, but its CSV reader is of no use here: rows may differ in length, a message
needs each row's line, and a table may have 200,000 columns. Cells stay text until a schema says
which are numbers.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsclab.data.files.formats.header import HEAD_ROWS, Row, find_header
from tsclab.data.files.limits import check_bytes, check_cells
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.cells import is_value, shorten
from tsclab.data.files.tables.columns import Band, Columns
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

LONG_LINE = 10_000
HEAD_CELLS, FEWEST_ROWS = 50_000, 3
"""The header is sought among the rows that hold so many cells, and so many rows more."""
BLOCK_CHARS = 2**21
LONGEST_LINE = 2**28
SEPARATORS = "\t;|,"  # a comma comes last, because it may be a decimal mark
QUOTED = re.compile(r'"[^"]*"')
COMMA_NUMBER = re.compile(r"\s*\S?\d+,\d+([eE][-+]?\d+)?\s*")
THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")
NO_TEXT, EMPTY = pa.scalar(None, pa.string()), pa.scalar("")

Block = tuple[pa.ListArray, np.ndarray]
"""Rows of cells, and the line of each."""


def read_text(file: IO[bytes], options: ReadOptions) -> Table:
    """The table in a text file."""
    blocks = _whole_lines(file)
    first = next(blocks, "")
    while first.count("\n") < FEWEST_ROWS and (more := next(blocks, None)):
        first = f"{first}\n{more}"
    separator = _separator(first.split("\n", HEAD_ROWS)[:HEAD_ROWS])
    return tabulate(_split(chain([first], blocks), separator), options, "Line", separator)


def text_lines(file: IO[bytes]) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, with their numbers."""
    blocks = _whole_lines(file)
    lines = (line.strip() for block in blocks for line in block.split("\n"))
    return ((number, line) for number, line in enumerate(lines, start=1) if line)


def tabulate(blocks: Iterator[Block], options: ReadOptions, unit: str, separator: str) -> Table:
    """The table below its header, if any. Empty rows and repeats of the header are dropped."""
    rows, numbers = first = next(blocks)
    n_short = np.searchsorted(rows.offsets.to_numpy(), HEAD_CELLS)
    head = rows[: min(n_short + FEWEST_ROWS, HEAD_ROWS)].to_pylist()
    (names, start), decimal = find_header(head, options), _decimal_mark(head, separator)
    above = numbers[start - 1] if start else 0
    bands, lines, width, n_rows = [], [], len(names or ()), 0
    del head
    for rows, numbers in chain([first], blocks):
        cells = pc.utf8_trim_whitespace(rows.values)
        is_filled = pc.not_equal(cells, EMPTY)
        cells = pc.if_else(is_filled, cells, NO_TEXT)
        bounds = rows.offsets.to_numpy()
        filled = np.flatnonzero(is_filled.to_numpy(zero_copy_only=False))
        reached = np.searchsorted(filled, bounds)
        kept = np.flatnonzero((np.diff(reached) > 0) & (numbers > above))
        if names and len(kept):
            kept = kept[~_repeats(names, cells, bounds[kept], np.diff(bounds)[kept])]
        if not len(kept):
            continue
        starts, widths = bounds[kept], filled[reached[kept + 1] - 1] - bounds[kept] + 1
        if names and widths.max() > width:
            raise InputError(
                f"{unit} {numbers[kept][np.argmax(widths > width)]} has more cells than the header "
                "has names. Name every column, and put text that holds the separator in quotes."
            )
        width = max(width, int(widths.max()))
        is_lone = np.diff(reached)[kept] == 1
        if width > 2 and is_lone.any():
            _refuse_remarks(
                cells.take(filled[reached[kept[is_lone]]]), numbers[kept[is_lone]], unit
            )
        lines.append(numbers[kept].astype(np.int32))
        check_cells(width * (n_rows := n_rows + len(kept)))
        bands.append(_band(cells, starts, widths, width))
    if not bands:
        raise InputError("There are no rows of data.")
    columns = Columns.named(names or range(1, width + 1), range(width), bands)
    return Table(columns, np.concatenate(lines), unit, decimal, has_header=bool(names))


def _band(cells: pa.Array, starts: np.ndarray, widths: np.ndarray, n_columns: int) -> Band:
    across = np.arange(n_columns, dtype=np.int32)[:, np.newaxis]
    picks = pa.array((starts + across).ravel(), mask=(across >= widths).ravel())
    return Band(cells.take(picks), len(starts))


def _repeats(names: Row, cells: pa.Array, starts: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The rows that are the header again, as where files were joined."""
    repeats = np.zeros(len(starts), dtype=bool)
    j = next((j for j, name in enumerate(names) if not is_value(name)), 0)
    found = cells.take(starts + np.minimum(j, np.maximum(widths - 1, 0)))
    for row in pc.indices_nonzero(pc.equal(found, pa.scalar(names[j].strip()))).to_pylist():
        again = cells.slice(starts[row], len(names)).to_pylist()
        repeats[row] = len(names) > 1 and again == [name.strip() or None for name in names]
    return repeats


def _refuse_remarks(cells: pa.Array, lines: np.ndarray, unit: str) -> None:
    for cell, line in zip(cells.to_pylist(), lines, strict=True):
        if not is_value(cell) and re.search(r"[^\W\dTZ]", cell):
            raise InputError(
                f"{unit} {line} holds only {shorten(cell)!r}. If that is the label of the rows "
                "below it, put the labels in a column, or each class in a file of its own. "
                "If it is a remark, remove it."
            )


def _whole_lines(file: IO[bytes]) -> Iterator[str]:
    """The text in blocks of whole lines, without the last line break of each."""
    size = 0
    with io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        while block := text.read(BLOCK_CHARS):
            block += (rest := text.readline(LONGEST_LINE))
            if len(rest) == LONGEST_LINE:
                raise InputError(f"A line is longer than the limit of {len(rest):,} characters.")
            check_bytes(size := size + len(block), "or more, unpacked")
            yield block.removesuffix("\n")


def _separator(lines: list[str]) -> str:
    """The first mark that splits most of the last lines, which lie below any title."""
    last = [line for line in lines if line.strip(SEPARATORS + " ")][-5:]
    last = [QUOTED.sub("0", line[:LONG_LINE]).strip(" ").removesuffix(";") for line in last]
    for mark in SEPARATORS:
        if 2 * sum(mark in line for line in last) > len(last):
            return mark
    is_spaced = all(any(map(is_value, line.split()[:2])) for line in last[1:])
    return " " if is_spaced and any(" " in line for line in last) else "\t"


def _decimal_mark(head: list[Row], separator: str) -> str:
    if separator == ",":
        return "."
    commas = [c for row in head for c in row[:200] if "," in c and COMMA_NUMBER.fullmatch(c)]
    if commas and separator != ";" and all(map(THOUSANDS.fullmatch, commas)):
        raise InputError(
            f"The comma in {commas[0]!r} may mark decimals or thousands. Write numbers like 1234.5."
        )
    return "," if commas else "."


def _split(blocks: Iterator[str], separator: str) -> Iterator[Block]:
    done = 0
    for block in blocks:
        while '"' in block and block.count('"') % 2 and (more := next(blocks, None)) is not None:
            block = f"{block}\n{more}"  # a cell with a line break lies across the border
        lines = pc.split_pattern(pa.array([block], pa.string()), "\n").values
        if separator != ";" and ";" in block:
            lines = pc.ascii_rtrim(lines, "; ")
        if separator == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, separator)
        numbers = np.arange(done + 1, done + 1 + len(lines))
        if '"' in block:
            rows, numbers = _unquote(rows, numbers, lines, separator)
        done += len(lines)
        yield rows, numbers


def _unquote(rows: pa.ListArray, numbers: np.ndarray, lines: pa.Array, separator: str) -> Block:
    """Rows without their quotation marks. Only where those hide a separator is this slow."""
    cells = pc.ascii_trim_whitespace(rows.values)
    marks = pc.count_substring(cells, '"').to_numpy()
    is_quoted = pc.and_(pc.starts_with(cells, '"'), pc.ends_with(cells, '"'))
    if (marks == 2 * is_quoted.to_numpy(zero_copy_only=False)).all():
        return pa.ListArray.from_arrays(rows.offsets, pc.ascii_trim(cells, '"')), numbers
    text = [(line.strip() if separator == " " else line) + "\n" for line in lines.to_pylist()]
    reader = csv.reader([*text, "end"], delimiter=separator, skipinitialspace=True)
    parsed, starts = [], [0]
    for row in reader:
        parsed.append(row)
        starts.append(reader.line_num)
    if parsed.pop() != ["end"]:
        raise InputError(f"Line {numbers[starts[-2]]}: a quotation mark is never closed.")
    return pa.array(parsed, pa.list_(pa.string())), numbers[starts[:-2]]
