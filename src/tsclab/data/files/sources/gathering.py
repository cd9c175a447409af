"""One table from a source, with the columns of its second files."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tsclab.data.files.formats import blamed_on
from tsclab.data.files.formats.frames import read_frame
from tsclab.data.files.options import NONE, ReadOptions
from tsclab.data.files.questions import not_applicable
from tsclab.data.files.sources.finding import File, find_contents, names_file, read_files
from tsclab.data.files.sources.joins import join, merge_one_hot
from tsclab.data.files.tables.names import ENDS, has_usual_name
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

Source: TypeAlias = str | Path | pd.DataFrame


def gather(source: Source, options: ReadOptions, with_labels: bool) -> tuple[Table, ReadOptions]:
    """The source's table, and the options, which now name the columns that were joined to it."""
    with ExitStack() as opened:
        table, companions = _own_table(source, options, opened)
        if options.columns is not None:
            _name_columns(table, options.columns)
        if merged := merge_one_hot(table, options.label):
            options = replace(options, label=merged)
        group = options.group
        given = {
            "label": options.labels,
            "group": group if group and names_file(group) and not table.find(group) else None,
        }
        for role, second in given.items():
            if second is not None:
                name, side = _second_table(second, options, opened)
            elif with_labels and role in companions and _lacks(table, role, options):
                name = ", ".join(file.name for file in companions[role])
                with blamed_on(name):
                    side = read_files(companions[role], ReadOptions(label=options.label))
            else:
                continue
            with blamed_on(name):
                column, key = join(table, side, role, options)
            how = f"by its column {key!r}" if key else "in the order of its rows"
            table.notes.append(f"The {role}s are from {name}, {how}.")
            named: dict[str, Any] = {role: column}
            options = replace(options, **named)
    return table, options


def _own_table(
    source: Source, options: ReadOptions, opened: ExitStack
) -> tuple[Table, dict[str, list[File]]]:
    if isinstance(source, pd.DataFrame):
        for option in ("sheet", "time_axis"):
            if getattr(options, option) is not None:
                raise not_applicable(option, "the source is a DataFrame")
        return read_frame(source), {}
    seconds = [path for path in (options.labels, options.group) if isinstance(path, str | Path)]
    contents = find_contents(source, opened, but=seconds)
    table = read_files(contents.files, options)
    table.notes[:0] = contents.notes
    return table, contents.companions


def _second_table(second: object, options: ReadOptions, opened: ExitStack) -> tuple[str, Table]:
    if options.test is not None:  # its rows or ids would be taken for those of the test cases too
        raise InputError(
            "A second file cannot go with the option test. Write {split} for train in each path "
            "instead, as in X_{split}.txt and y_{split}.txt, or give the table a column split."
        )
    if isinstance(second, pd.DataFrame):
        return "the second table", read_frame(second)
    if not isinstance(second, str | Path):
        raise InputError("labels takes a path or a DataFrame. For arrays, use from_arrays(X, y).")
    with blamed_on(second):
        files = find_contents(second, opened).files
        return str(second), read_files(files, ReadOptions(label=options.label))


def _lacks(table: Table, role: str, options: ReadOptions) -> bool:
    """Whether the table has no column for a role, so that a file beside it may give one."""
    if (named := getattr(options, role)) is not None:
        return role == "label" and not (table.find(named) or named.lower() in (*ENDS, NONE))
    return not any(has_usual_name(name, role) for name in table.notable)


def _name_columns(table: Table, names: tuple[str, ...]) -> None:
    if table.has_header:
        raise not_applicable("columns", "it has a header")
    if len(names) > len(table.columns) or not all(names):
        raise InputError(f"It has {len(table.columns):,} columns, but {len(names):,} are named.")
    table.rename(names)
