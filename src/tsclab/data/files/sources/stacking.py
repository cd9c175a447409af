"""One table from those of many files or sheets, with their columns matched by name."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from tsclab.data.files.limits import check_cells
from tsclab.data.files.sources.paths import evident_fields, implied_columns
from tsclab.data.files.tables.cells import listing
from tsclab.data.files.tables.columns import Columns
from tsclab.data.files.tables.names import find_name
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError


def stack(tables: dict[str, Table], fields: list[dict[str, str]]) -> Table:
    """The tables one below the other. Without `fields`, their names may imply some."""
    is_given = any(fields)
    fields = fields if is_given else evident_fields(list(tables))
    pieces = dict(zip(tables, fields, strict=True))
    notes = []
    if strangers := _strangers(tables):
        tables = {name: table for name, table in tables.items() if name not in strangers}
        notes.append(
            f"Files that share no column with the others were left out: {listing(strangers)}."
        )
    first = next(iter(tables.values()))
    columns, absent = _join_columns(tables) if len(tables) > 1 else (first.columns, first.absent)
    # A workbook's sheets are files of their own.
    owners = [name for name, table in tables.items() for _ in table.files]
    inner = [file for table in tables.values() for file in table.files]
    files = [
        "/".join(filter(None, [owner, file])) if len(tables[owner].files) > 1 else owner
        for owner, file in zip(owners, inner, strict=True)
    ]
    offsets = np.cumsum([0, *map(len, tables.values())])
    own = {
        n: [v for t in tables.values() for v in t.fields.get(n, [""] * len(t.files))]
        for n in first.fields
    }
    outer = {name: [pieces[owner][name] for owner in owners] for name in pieces[owners[0]]}
    if is_given and (both := [name for name in outer if find_name(name, columns)]):
        raise InputError(f"{listing(both)} is both a column and a field. Write * for the field.")
    has_own_names = len(tables) == 1 and len(files) > 1
    return replace(
        first,
        columns=columns,
        absent=absent,
        lines=np.concatenate([table.lines for table in tables.values()]),
        decimal="," if any(table.decimal == "," for table in tables.values()) else ".",
        notes=[*notes, *dict.fromkeys(note for table in tables.values() for note in table.notes)],
        files=files,
        starts=np.concatenate(
            [t.starts + n for t, n in zip(tables.values(), offsets, strict=False)]
        ),
        fields=own | {n: v for n, v in outer.items() if not find_name(n, columns)},
        implied=first.implied if has_own_names else implied_columns(files),
    )


def _strangers(tables: dict[str, Table]) -> list[str]:
    """The few files among many that hold another kind of table, such as a list of the others."""
    kinds = Counter(tuple(table.columns) for table in tables.values() if table.has_header)
    if not kinds:
        return []
    usual, count = kinds.most_common(1)[0]
    others = {kind for kind in kinds if not any(find_name(name, usual) for name in kind[:50])}
    strangers = [name for name, t in tables.items() if t.has_header and tuple(t.columns) in others]
    if bare := [name for name, table in tables.items() if not table.has_header]:
        headed = next(name for name, table in tables.items() if table.has_header)
        raise InputError(f"{headed} has a header, but {bare[0]} has none. {_NARROW}")
    if 10 * len(strangers) > count:
        raise InputError(
            f"{strangers[0]} has the columns {listing(tables[strangers[0]].columns)}, but other "
            f"files have {listing(usual)}. {_NARROW}"
        )
    return strangers


_NARROW = "Give a path with * or fields that fits only the files of data."


def _join_columns(tables: dict[str, Table]) -> tuple[Columns, dict[str, str]]:
    """The columns of all tables, and for each that some lack, the first such file."""
    names: dict[str, None] = {}
    parts = {}
    for file, table in tables.items():
        unmatched = [name for name in names if name not in table.columns and table.has_header]
        own = [n if n in names else find_name(n, unmatched) or n for n in table.columns]
        names |= dict.fromkeys(own)
        parts[file] = pa.table(list(table.columns.values()), own)
    check_cells(len(names) * sum(map(len, tables.values())))
    joined = pa.concat_tables(parts.values(), promote_options="permissive")
    if len(parts) > 100 and joined.nbytes < 2**30:  # small chunks are slow to work on
        joined = joined.combine_chunks()
    narrower = [(file, part) for file, part in parts.items() if part.num_columns < len(names)]
    absent = {n: file for file, part in narrower[::-1] for n in names.keys() - part.column_names}
    return Columns(dict(zip(joined.column_names, joined.columns, strict=True))), absent
