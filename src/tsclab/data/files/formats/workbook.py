"""Excel workbooks. A sheet is read as a text table is, and several sheets as a folder is."""

import re
import zipfile
from typing import IO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from tsclab.data.files.formats.header import HEAD_ROWS, Row, find_header
from tsclab.data.files.formats.text import tabulate
from tsclab.data.files.limits import check_bytes, check_cells
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.sources.paths import is_pattern, match_fields
from tsclab.data.files.sources.stacking import stack
from tsclab.data.files.tables.cells import key, listing
from tsclab.data.files.tables.names import has_usual_name
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError, unknown

EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
UNCOMPUTED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(file: IO[bytes], options: ReadOptions) -> Table:
    """The named sheets, or the only one with a label column, or all that have the same columns."""
    _check_extent(file)
    file.seek(0)
    try:
        with CalamineWorkbook.from_filelike(file) as book:
            fields = _named_sheets(book.sheet_names, options.sheet)
            sheets = {
                name: _rows(book.get_sheet_by_name(name, load_merged_cells=True)) for name in fields
            }
            paths = {
                name: f"xl/worksheets/sheet{i + 1}.xml" for i, name in enumerate(book.sheet_names)
            }
    except CalamineError as error:
        raise InputError(f"It is not a readable workbook: {error}.") from error
    filled = {name: rows for name, rows in sheets.items() if any(map(any, rows))}
    chosen = list(filled) if options.sheet else _data_sheets(filled, options)
    for name in chosen or sheets:
        _check_formulas(file, paths[name], name)
    if not chosen:
        raise InputError("It is empty.")
    tables = {name: _table(filled[name], options) for name in chosen}
    table = stack(tables, [fields[name] for name in chosen])
    if len(chosen) > 1 and not options.sheet and (label := _label(table.names, options)):
        pairs = table.file_of_row.astype(int) * len(table) + table.coded(label)[0]
        if len(np.unique(pairs)) > len(chosen):  # the sheets are not cases or classes
            raise _which_sheet(chosen)
    if len(chosen) < len(filled):
        table.notes.append(
            f"Sheets that were not read: {listing(n for n in filled if n not in chosen)}."
        )
    return table


def _named_sheets(names: list[str], wanted: str | None) -> dict[str, dict[str, str]]:
    if wanted is None or wanted in names:
        return {name: {} for name in names if wanted in (None, name)}
    matches = {name: match_fields(wanted, name) for name in names if is_pattern(wanted)}
    if found := {name: fields for name, fields in matches.items() if fields is not None}:
        return found
    raise unknown("sheet", wanted, names)


def _data_sheets(sheets: dict[str, list[Row]], options: ReadOptions) -> list[str]:
    if len(sheets) < 2:
        return list(sheets)
    headers = {
        name: find_header(rows[:HEAD_ROWS], options).names or [] for name, rows in sheets.items()
    }
    chosen = [name for name in sheets if _label(headers[name], options)] or list(sheets)
    if len({frozenset(map(key, headers[name])) for name in chosen}) > 1:
        raise _which_sheet(chosen)
    return chosen


def _label(names: list[str], options: ReadOptions) -> str | None:
    if options.label is not None:
        return next((name for name in names if key(name) == key(options.label)), None)
    return next((name for name in names if has_usual_name(name, "label")), None)


def _which_sheet(names: list[str]) -> Question:
    return Question(
        f"The sheets {listing(names)} could each be the data.",
        *(Choice(f"To read {name!r}", {"sheet": name}) for name in names[:4]),
        Choice("To read them all", {"sheet": "*"}),
    )


def _rows(sheet: CalamineSheet) -> list[Row]:
    """The cells as text. Cells that are merged down a column all get the value."""
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _table(rows: list[Row], options: ReadOptions) -> Table:
    block = pa.array(rows, pa.list_(pa.string())), np.arange(1, len(rows) + 1)
    return tabulate(iter([block]), options, "Row", separator=";")  # a comma marks decimals


def _check_extent(file: IO[bytes]) -> None:
    """One stray cell in a far corner makes a small file a huge table."""
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), "unpacked")
        for name in archive.namelist():
            with archive.open(name) as member:
                if corner := EXTENT.search(member.read(4096)):
                    digits = enumerate(reversed(corner[1]))
                    n_columns = sum((letter - ord("@")) * 26**i for i, letter in digits)
                    check_cells(n_columns * int(corner[2]))


def _check_formulas(file: IO[bytes], path: str, sheet: str) -> None:
    """A formula that was never calculated would be read as an empty cell."""
    with zipfile.ZipFile(file) as archive:
        text = archive.read(path) if path in archive.namelist() else b""
    if b"<f" in text and (cell := UNCOMPUTED.search(text)):
        raise InputError(
            f"Cell {cell[1].decode()} of {sheet!r} holds a formula without a stored value. "
            "Open the workbook in a spreadsheet program, and save it again."
        )


def _text(cell: object) -> str:
    """A cell as Excel shows it, where every number is a float: 1, not 1.0."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
