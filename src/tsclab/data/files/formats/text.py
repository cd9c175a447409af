"""Delimited text, whatever its separator and decimal mark.

Arrow splits the lines, but its CSV reader is of no use here: rows may differ in length, a message
needs each row's line, and a table may have 200,000 columns. Cells stay text until a schema says
which are numbers.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsclab.data.files.cells import is_value, shorten
from tsclab.data.files.formats.header import HEAD_ROWS, Header, Row, find_header
from tsclab.data.files.limits import check_bytes, check_cells
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.table import Table, name_columns
from tsclab.errors import InputError

LONG_LINE = 10_000
BLOCK_CHARS = 2**23
BLOCK_LINES = 256
SEPARATORS = "\t;|,"  # a comma comes last, because it may be a decimal mark
QUOTED = re.compile(r'"[^"]*"')
COMMA_NUMBER = re.compile(r"\s*\S?\d+,\d+([eE][-+]?\d+)?\s*")
THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")
NO_TEXT, EMPTY = pa.scalar(None, pa.string()), pa.scalar("")

Block = tuple[pa.ListArray, np.ndarray]
"""Rows of cells, and the line of each."""


def read_text(file: IO[bytes], options: ReadOptions) -> Table:
    """The table in a text file."""
    blocks = _whole_lines(io.TextIOWrapper(file, encoding="utf-8-sig"))
    first = next(blocks, "")
    lines = first.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    separator = _separator(lines)
    n_short = sum(1 for _ in takewhile(lambda line: len(line) < LONG_LINE, lines))
    head = [_cells(line, separator) for line in lines[: n_short + 5]]
    table = tabulate(_split(chain([first], blocks), separator), find_header(head, options), "Line")
    table.decimal = _decimal_mark(head, separator)
    return table


def text_lines(file: IO[bytes]) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, with their numbers."""
    blocks = _whole_lines(io.TextIOWrapper(file, encoding="utf-8-sig"))
    lines = (line.strip() for block in blocks for line in block.split("\n"))
    return ((number, line) for number, line in enumerate(lines, start=1) if line)


def tabulate(blocks: Iterable[Block], header: Header, unit: str) -> Table:
    """The table below a header. Empty rows and repeats of the header are dropped."""
    parts, lines, width = [], [], len(header.names or ())
    for rows, numbers in blocks:
        cells = pc.utf8_trim_whitespace(rows.values)
        is_filled = pc.not_equal(cells, EMPTY)
        cells = pc.if_else(is_filled, cells, NO_TEXT)
        bounds = rows.offsets.to_numpy()
        filled = np.flatnonzero(is_filled.to_numpy(zero_copy_only=False))
        reached = np.searchsorted(filled, bounds)
        kept = np.flatnonzero((np.diff(reached) > 0) & (numbers > header.skip))
        if header.names and len(kept):
            kept = kept[~_repeats(header.names, cells, bounds[kept], np.diff(bounds)[kept])]
        if not len(kept):
            continue
        starts, widths = bounds[kept], filled[reached[kept + 1] - 1] - bounds[kept] + 1
        if header.names and widths.max() > width:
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
        check_cells(width * sum(map(len, lines)))
        parts.append(_by_column(cells, starts, widths, width))
    if not parts:
        raise InputError("There are no rows of data.")
    columns = parts[0]
    if len(parts) > 1:
        padded = ([*part, *[pa.nulls(len(part[0]), pa.string())] * width] for part in parts)
        columns = [pa.chunked_array(chunks) for chunks in islice(zip(*padded, strict=False), width)]
    names = header.names or [str(number + 1) for number in range(width)]
    return Table(
        name_columns(names, columns), np.concatenate(lines), unit, has_header=bool(header.names)
    )


def _by_column(cells: pa.Array, starts: np.ndarray, widths: np.ndarray, n: int) -> list[pa.Array]:
    across = np.arange(n, dtype=np.int32)[:, np.newaxis]
    ordered = cells.take(pa.array((starts + across).ravel(), mask=(across >= widths).ravel()))
    return [ordered.slice(start, len(starts)) for start in range(0, len(ordered), len(starts))]


def _repeats(names: Row, cells: pa.Array, starts: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The rows that are the header again, as where files were joined."""
    repeats = np.zeros(len(starts), dtype=bool)
    j = next((j for j, name in enumerate(names) if not is_value(name)), 0)
    found = cells.take(starts + np.minimum(j, np.maximum(widths - 1, 0)))
    wanted = [name.strip() or None for name in names] if len(names) > 1 else None
    for row in pc.indices_nonzero(pc.equal(found, pa.scalar(names[j].strip()))).to_pylist():
        repeats[row] = cells.slice(starts[row], len(names)).to_pylist() == wanted
    return repeats


def _refuse_remarks(cells: pa.Array, lines: np.ndarray, unit: str) -> None:
    for cell, line in zip(cells.to_pylist(), lines, strict=True):
        if not is_value(cell) and re.search(r"[^\W\dTZ]", cell):
            raise InputError(
                f"{unit} {line} holds only {shorten(cell)!r}. If that is the label of the rows "
                "below it, put the labels in a column, or each class in a file of its own. "
                "If it is a remark, remove it."
            )


def _whole_lines(text: IO[str]) -> Iterator[str]:
    """The text in blocks of whole lines, without the last line break of each."""
    size = 0
    while block := text.read(BLOCK_CHARS):
        pieces, n_lines = [block], block.count("\n")
        # Very long lines make a block of few rows, and each block costs a slice per column.
        while n_lines < BLOCK_LINES and len(pieces) < 32 and (more := text.read(BLOCK_CHARS)):
            pieces.append(more)
            n_lines += more.count("\n")
        pieces.append(rest := text.readline(32 * BLOCK_CHARS))
        if len(rest) == 32 * BLOCK_CHARS:
            raise InputError(f"A line is longer than {len(rest):,} characters, which is the limit.")
        block = "".join(pieces)
        size += len(block)
        check_bytes(size, "or more, unpacked")
        del pieces
        yield block.removesuffix("\n")


def _separator(lines: list[str]) -> str:
    """The first mark that splits most of the last lines, which lie below any title."""
    last = [line for line in lines if line.strip(SEPARATORS + " ")][-5:]
    last = [QUOTED.sub("", line[:LONG_LINE]).strip(" ").removesuffix(";") for line in last]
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


def _cells(line: str, separator: str) -> Row:
    line = line.rstrip("; ") if separator != ";" else line
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    line = line.strip() if separator == " " else line
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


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
