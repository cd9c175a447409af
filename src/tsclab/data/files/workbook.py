"""Excel workbooks: find the sheet with the data, and read it as a text table."""

import csv
import io
import re
import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from tsclab.data.files.cases import Cases
from tsclab.data.files.cells import listing
from tsclab.data.files.columns import names_the_label
from tsclab.data.files.delimited import HEAD_LINES, read_delimited
from tsclab.data.files.options import Options, check_values
from tsclab.errors import InputError, unknown

EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, options: Options) -> Cases:
    """The cases of the named sheet, or of the only one that has a label column."""
    _check_extent(path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            if options.sheet not in (None, *book.sheet_names):
                raise unknown("sheet", options.sheet, book.sheet_names)
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
                if options.sheet in (None, name)
            }
    except CalamineError as error:
        raise InputError(f"It is not a readable workbook: {error}.") from error
    filled = [name for name, rows in sheets.items() if rows]
    labelled = [
        name
        for name in filled
        if any(names_the_label(list(map(_text, row)), options) for row in sheets[name][:HEAD_LINES])
    ]
    name, *others = labelled or filled or list(sheets)
    if others:
        raise InputError(
            f"The sheets {listing([name, *others])} could each be the data. Choose with --sheet."
        )
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_text, row) for row in sheets[name])
    text.seek(0)
    cases = read_delimited(text, options, unit="Row")
    if len(filled) > 1:
        cases.notes.append(f"Only the sheet {name!r} was read.")
    return cases


def _check_extent(path: Path) -> None:
    """One stray cell in a far corner makes a small file a huge table."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                if corner := EXTENT.search(member.read(4096)):
                    digits = enumerate(reversed(corner[1]))
                    n_columns = sum((letter - ord("@")) * 26**i for i, letter in digits)
                    check_values(n_columns * int(corner[2]))


def _text(cell: object) -> str:
    """A cell as Excel shows it, where every number is a float: 1, not 1.0."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
