"""Which of the first rows of a text file or sheet names the columns."""

import re
from typing import NamedTuple

import numpy as np

from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.cells import is_number, is_value, key, shorten
from tsclab.data.files.tables.names import has_usual_name
from tsclab.errors import InputError

HEAD_ROWS = 50
EDGE = 24
"""Of a wide row, this many cells at each end are looked at."""

Row = list[str]


class Header(NamedTuple):
    """The names, if there are any, and the number of rows above the data."""

    names: Row | None
    skip: int


def find_header(head: list[Row], options: ReadOptions) -> Header:
    """The header among the first rows. Titles above it and a row of units below it are skipped."""
    filled = {i: _edges(row) for i, row in enumerate(head) if any(map(str.strip, row))}
    if not filled:
        raise InputError("It is empty.")
    last = list(filled.values())[-5:]
    width = max(map(_width, last))
    rows = {i: row for i, row in filled.items() if not _is_title(row, width)}
    numeric = [
        j
        for j in range(len(last[-1]))
        if all(is_value(row[j]) for row in last[-2:][len(filled) < 3 :] if j < len(row))
        and any(is_number(row[j]) for row in last if j < len(row))
    ]
    above: list[int] = []
    for i, row in rows.items():
        below = [other for j, other in rows.items() if j > i]
        is_data = _is_data(row, numeric, below)
        below = [other for other in below if other != row or len(row) == 1]  # a header may recur
        if _names_the_label(row, below, options) or (
            is_data and not above and _counts_time(head[i], below)
        ):
            return _with_names(head, i, list(filled))
        if is_data or (above and not numeric):
            break
        above.append(i)
    if not above:
        return Header(None, next(iter(rows)))
    fitting = (i for i in above if len(head[i]) == len(head[max(filled)]))
    return _with_names(head, next(fitting, max(above, key=lambda i: _width(rows[i]))), list(filled))


def _with_names(head: list[Row], at: int, filled: list[int]) -> Header:
    names = [head[at][0].lstrip("#"), *head[at][1:]]
    below = [i for i in filled if i > at]
    rows = [_edges(head[i]) for i in below]
    if (
        len(rows) > 2
        and _counts_time(head[at], rows[1:])
        and _counts_time(head[below[0]], rows[1:])
    ):
        raise InputError(
            f"Row {below[0] + 1}, which starts with {shorten(rows[0][0])!r}, looks like a second "
            "header: its numbers only rise or fall, like those above. Keep one header row."
        )
    skip = at + 1
    if len(rows) > 1 and _is_units(rows[0], rows[1]):
        skip, below = below[0] + 1, below[1:]
    if head[at][0].strip() == "#" and below and len(head[below[0]]) < len(names):
        names = names[1:]
    firsts = [head[i][0] for i in below if len(head[i]) == len(names) + 1 and head[i][-1].strip()]
    if len(below) > 2 and firsts == [str(n + 1) for n in range(len(below))]:  # as R numbers rows
        names = ["", *names]
    return Header(names, skip)


def _edges(row: Row) -> Row:
    return row if len(row) <= 2 * EDGE else row[:EDGE] + row[-EDGE:]


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_title(row: Row, width: int) -> bool:
    names_all_but_index = len(row) == width and all(map(str.strip, row[1:]))
    return _width(row) < min(3, width) and not (names_all_but_index or all(map(is_value, row)))


def _is_units(row: Row, following: Row) -> bool:
    """Whether a row has no number, but words above the next one's, and no label of its own."""
    pairs = list(zip(row, following, strict=False))
    units = [cell for cell, below in pairs if is_number(below) and cell.strip()]
    names = [cell for cell, below in pairs if not is_value(below)]
    if not units or any(map(is_number, row)) or any(map(is_value, units)):
        return False
    return not names or not all(re.fullmatch(r"\w[\w .-]*", name) for name in names)


def _is_data(row: Row, numeric: list[int], below: list[Row]) -> bool:
    """Whether a row has values where the last rows do. If they have none: whether it recurs."""
    if not numeric:
        return any(_recurs(row, j, below) for j in range(len(row)))
    cells = [row[j] for j in numeric if j < len(row)]
    is_word = [not is_value(cell) for cell in cells]
    if len(cells) > 2 and sum(is_word) == 1 and (is_word[0] or is_word[-1]):
        return any(map(is_number, cells))  # labels may be words in some rows only
    return bool(cells) and not any(is_word)


def _recurs(row: Row, j: int, below: list[Row]) -> bool:
    return any(other[j : j + 1] == [row[j]] for other in below)


def _names_the_label(row: Row, below: list[Row], options: ReadOptions) -> bool:
    wanted = key(options.label) if options.label and not is_value(options.label) else None
    return any(
        (key(cell) == wanted or has_usual_name(cell, "label")) and not _recurs(row, j, below)
        for j, cell in enumerate(row)
        if not is_value(cell)
    )


def _counts_time(row: Row, below: list[Row]) -> bool:
    """Whether a row's numbers are names of time points, beside words that are no labels."""
    numbers = row if row[0] else row[1:]  # as pandas writes them, with or without an index
    if len(row) > 1 and all(cell == str(n) for n, cell in enumerate(numbers)):
        return True
    row = _edges(row)
    text = [j for j, cell in enumerate(row) if not is_number(cell)]
    if not text or any(_recurs(row, j, below) for j in text if row[j].strip()):
        return False
    is_name = any(not is_value(row[j]) for j in text) or text == [0]
    return is_name and _is_ordered(row) and 2 * sum(map(_is_ordered, below[:9])) < len(below[:9])


def _is_ordered(row: Row) -> bool:
    cells = (cell.replace(",", ".").replace("\N{MINUS SIGN}", "-") for cell in row)
    steps = np.diff([float(cell) for cell in cells if is_number(cell)])
    return len(steps) >= 7 and bool((steps > 0).all() or (steps < 0).all())
