"""Fit a saved schema to another table, whose columns are found by their names."""

from dataclasses import replace

from tsclab.data.files.inference import infer
from tsclab.data.files.inference.channels import choose_channels
from tsclab.data.files.inference.roles import find_roles, named_columns
from tsclab.data.files.inference.units import time_unit
from tsclab.data.files.options import NONE, ReadOptions
from tsclab.data.files.questions import not_applicable
from tsclab.data.files.schema import Schema
from tsclab.data.files.tables.cells import listing
from tsclab.data.files.tables.table import FILE, Table
from tsclab.errors import InputError


def match_schema(table: Table, schema: Schema, options: ReadOptions, needs_labels: bool) -> Schema:
    """The schema in the table's own names. Options replace what it says."""
    given = {name: getattr(options, name) for name in ("window", "step", "rate")}
    given["na"] = options.na and list(options.na)
    schema = replace(schema, **{name: value for name, value in given.items() if value is not None})
    if schema.step and not schema.window:
        raise not_applicable("step", "there is no window")
    if not table.has_header and options.columns is None:
        _name_like(table, schema, options)
    channels = _channel_columns(table, schema, options)
    if channels is None:
        return _in_another_layout(table, schema, options, needs_labels)
    schema = _with_roles(table, replace(schema, channels=channels), options, needs_labels)
    return choose_channels(table, schema, options.channels) if options.channels else schema


def _channel_columns(
    table: Table, schema: Schema, options: ReadOptions
) -> dict[str, list[str]] | None:
    """The table's columns for each channel. None if it is laid out in another way."""
    found = {
        name: [column and _find(table, column) for column in columns]
        for name, columns in schema.channels.items()
    }
    lacking = [name for name, columns in found.items() if None in columns]
    if schema.row == "point" and table.has_header and 0 < len(lacking) < len(found):
        raise InputError(
            f"It lacks the channels {listing(lacking)}: it has {listing(table.names)}."
        )
    first = next(iter(found.values()))
    is_nested = table.holds_series(first[0] or "")
    if lacking or is_nested != (schema.row == "series" and len(first) == 1 and "" not in found):
        return None
    if not table.has_header and schema.row == "series" and (is_nested or options.label):
        return None  # numbers say nothing of which columns there are
    return {name: list(map(str, columns)) for name, columns in found.items()}


def _with_roles(table: Table, schema: Schema, options: ReadOptions, needs_labels: bool) -> Schema:
    """Ids and times may have other usual names here. New cases need no label or subject."""

    def column_of(role: str) -> str | None:
        if (value := getattr(options, role, None)) is not None:
            return next(iter(named_columns(table, role, value)), None)
        if (saved := getattr(schema, role)) is None or (found := _find(table, saved)):
            return saved and found
        if role == "stacked" or (needs_labels and role != "split"):
            raise InputError(f"It has no column {saved!r}, which is the schema's {role}.")
        return None

    pinned = ReadOptions(
        label=NONE,
        group=NONE,
        channels=tuple(columns[0] for columns in schema.channels.values() if columns[0]),
        id=options.id or _kept(table, schema.id) or (None if schema.id else NONE),
        time=options.time or _kept(table, schema.time) or (None if schema.time else NONE),
    )
    roles = find_roles(table, pinned)
    if schema.row == "point" and len(table.files) > 1 and not schema.stacked and not options.id:
        roles.ids = list(dict.fromkeys([FILE, *roles.ids]))
    if schema.time and not roles.time and options.time is None:
        table.notes.append("It has no times, so its rows are taken in order, at the schema's rate.")
    return replace(
        schema,
        label=column_of("label") if needs_labels else None,
        group=column_of("group"),
        split=roles.split if schema.split else None,
        stacked=column_of("stacked"),
        id=roles.ids,
        time=roles.time,
        time_unit=time_unit(table, roles.time) or schema.time_unit,
    )


def _find(table: Table, name: str) -> str | None:
    """A schema's column. Its number is a name here, and no longer a position."""
    return table.find(name) if name in table.columns or not name.isdecimal() else None


def _kept(table: Table, columns: list[str]) -> str | None:
    """An option that names again those of some columns that the table has."""
    kept = [name for name in columns if _find(table, name)]
    return ",".join(kept) if kept and (kept != [FILE] or columns == [FILE]) else None


def _name_like(table: Table, schema: Schema, options: ReadOptions) -> None:
    """Give numbered columns the schema's names. The table may lack its label and its subject."""
    if not schema.columns or any(map(table.holds_series, table.notable)):
        return
    for lacking in ([], [schema.label], [schema.label, schema.group]):
        names = [name for name in schema.columns if name not in lacking]
        if len(names) == len(table.own_columns):
            table.rename(names)
            return
    if options.label is None:
        raise InputError(
            f"It has {len(table.own_columns):,} columns and no header, but the schema has "
            f"{len(schema.columns):,}. Give the column of labels, or none, as the option label."
        )


def _in_another_layout(
    table: Table, schema: Schema, options: ReadOptions, needs_labels: bool
) -> Schema:
    """The table's own schema, with the same windows and rate. Its channels are matched later."""
    label = options.label or (schema.label and _find(table, schema.label))
    label = None if label and table.holds_series(label) else label
    pinned = replace(
        options,
        label=label or (None if needs_labels else NONE),
        group=options.group or (None if needs_labels else NONE),
        window=schema.window,
        step=schema.step,
        rate=schema.rate,
        na=tuple(schema.na) or (NONE,),
    )
    inferred, _ = infer(table, pinned, needs_labels)
    return inferred if needs_labels else replace(inferred, label=None)
