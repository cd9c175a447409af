"""A workbook with a sheet per table. Numbers stay numbers, and text is never a formula."""

import io
import math
from numbers import Real
from pathlib import Path

import pandas as pd
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from tsclab.errors import InputError
from tsclab.report.files import safe_names
from tsclab.results.outputs import EXPORT, replace_files

MOST_ROWS, MOST_COLUMNS, LONGEST_NAME = 2**20 - 1, 2**14, 31


def write_workbook(tables: list[tuple[str, pd.DataFrame]], path: Path) -> None:
    """Write each (name, table) under a bold, frozen heading."""
    for name, table in tables:
        if len(table) > MOST_ROWS or table.shape[1] > MOST_COLUMNS:
            raise InputError(
                f"The table {name!r} has {len(table):,} rows and {table.shape[1]:,} columns, and a "
                f"sheet holds {MOST_ROWS:,} and {MOST_COLUMNS:,}. Use the CSV files."
            )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        bold = book.add_format({"bold": True})
        titles = safe_names((name for name, _ in tables), LONGEST_NAME)
        for title, (_, table) in zip(titles, tables, strict=True):
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for column, (heading, values) in enumerate(table.items()):
                sheet.write_string(0, column, str(heading), bold)
                texts = [heading, *(value for value in values[:100] if isinstance(value, str))]
                sheet.set_column(column, column, min(max(10, *map(len, map(str, texts))) + 2, 50))
                for row, value in enumerate(values.to_numpy(object, na_value=None), start=1):
                    _write_cell(sheet, row, column, value)
    replace_files(path.parent / EXPORT, [(path.name, buffer.getvalue())])


def _write_cell(sheet: Worksheet, row: int, column: int, value: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, Real) and math.isfinite(value):
        sheet.write_number(row, column, value)
    elif value is not None:
        sheet.write_string(row, column, str(value))
