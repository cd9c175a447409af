"""Weka's ARFF, flat or relational. SciPy's reader takes neither strings nor non-ASCII labels."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import numpy as np

from tsclab.data.files.cases import Cases, stack_channels, strip_padding
from tsclab.data.files.cells import parse_row
from tsclab.data.files.columns import find_roles, names_the_label
from tsclab.data.files.delimited import read_cells
from tsclab.data.files.layout import read_table
from tsclab.data.files.options import Options
from tsclab.data.files.table import Table
from tsclab.errors import InputError

ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""")
NUMERIC = ("numeric", "real", "integer")


def read_arff(path: Path, options: Options) -> Cases:
    """The cases of an ARFF file. The label is the last attribute, unless one is named so."""
    with path.open(encoding="utf-8-sig") as file:
        kinds, n_lines = _read_attributes(file)
        rows = [line.strip() for line in file]
    if any(row.startswith("{") for row in rows):
        raise InputError("It is sparse ARFF. Save it with every value written out.")
    if options.label is None and not names_the_label(list(kinds), options):
        options = replace(options, label=list(kinds)[-1])
    text = "\n".join("" if row.startswith("%") else row for row in rows)
    frame = read_cells(
        io.StringIO("\n" * n_lines + text),
        width=len(kinds),
        skip=n_lines,
        as_written=[i for i, kind in enumerate(kinds.values()) if kind not in NUMERIC],
        quotechar=next(iter(re.findall(r"""(?m)(?:^|,) *(['"])""", text[:100_000])), "'"),
    )
    table = Table.of(frame.set_axis(list(kinds), axis=1), "Line")
    bags = [name for name, kind in kinds.items() if kind == "relational"]
    if not bags:
        return read_table(table, options)
    if len(bags) > 1:
        raise InputError("It has several relational attributes. Put every channel in one.")
    roles = find_roles(table, options)
    X = [_relational_case(str(cell), line) for line, cell in table.frame[bags[0]].items()]
    cases = Cases(strip_padding(X), table.names(roles.label))
    if roles.group:
        cases.groups = table.names(roles.group)
        cases.notes.append(f"Cases are grouped by {roles.group!r}. --group none turns that off.")
    return cases


def _read_attributes(file: TextIO) -> tuple[dict[str, str], int]:
    """The type of each outer attribute, and the number of lines above the data."""
    kinds: dict[str, str] = {}
    is_inner = False
    for number, line in enumerate(map(str.strip, file), start=1):
        if line.lower().startswith("@data") and kinds:
            return kinds, number
        if line.lower().startswith("@end"):
            is_inner = False
        elif (attribute := ATTRIBUTE.fullmatch(line)) and not is_inner:
            kind = kinds[attribute[1].strip("'\"")] = attribute[2].lower()
            is_inner = kind == "relational"
    raise InputError("An ARFF file needs '@attribute' lines, and then '@data'.")


def _relational_case(cell: str, line: int) -> np.ndarray:
    channels = cell.removesuffix(r"\n").split(r"\n")
    return stack_channels([parse_row(channel.split(","), line) for channel in channels])
