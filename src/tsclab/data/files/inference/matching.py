"""Fit a saved schema to another table, whose columns are found by their names."""

from dataclasses import replace

from tsclab.data.files.cells import listing
from tsclab.data.files.inference import infer
from tsclab.data.files.inference.channels import choose_channels
from tsclab.data.files.inference.roles import find_roles, named_columns
from tsclab.data.files.inference.units import time_unit
from tsclab.data.files.options import NONE, ReadOptions
from tsclab.data.files.schema import Schema
from tsclab.data.files.table import FILE, Table
from tsclab.errors import InputError


def match_schema(table: Table, schema: Schema, options: ReadOptions, needs_labels: bool) -> Schema:
    """The schema in the table's own names. Options replace what it says.

    A table that lacks the schema's channel columns may hold the same channels in another layout.
    """
    if not table.has_header and options.columns is None:
        _name_like(table, schema, options)
    given = {name: getattr(options, name) for name in ("window", "step", "rate", "na")}
    schema = replace(schema, **{name: value for name, value in given.items() if value is not None})
    if schema.step and not schema.window:
        raise InputError("There is a step, but no window.")
    channels = {
        name: [column and _find(table, column) for column in columns]
        for name, columns in schema.channels.items()
    }
    is_resized = schema.row == "series" and not table.has_header and options.label is not None
    if is_resized or any(None in columns for columns in channels.values()):
        return _in_another_layout(table, schema, options, needs_labels, channels)
    signal = [str(columns[0]) for columns in channels.values() if columns[0]]
    usual = find_roles(
        table,
        ReadOptions(
            label=NONE,
            group=NONE,
            channels=tuple(signal),
            id=options.id or _kept(table, schema.id),
            time=options.time or _kept(table, schema.time),
        ),
    )

    def column_of(role: str) -> str | None:
        if (value := getattr(options, role, None)) is not None:
            return next(iter(named_columns(table, role, value)), None)
        return getattr(schema, role) and _find(table, getattr(schema, role))

    ids = usual.ids if schema.id or options.id else []
    if schema.row == "point" and len(table.files) > 1 and not schema.stacked and FILE not in ids:
        ids = [FILE, *ids]
    time = usual.time if schema.time or options.time else []
    matched = replace(
        schema,
        channels={name: list(map(str, columns)) for name, columns in channels.items()},
        label=column_of("label") if needs_labels else None,
        group=column_of("group"),
        split=column_of("split") if usual.split else None,
        stacked=column_of("stacked"),
        id=ids,
        time=time,
        time_unit=time_unit(table, time) or schema.time_unit,
        na=list(schema.na),
    )
    for role in ("stacked", *(("label", "group") if needs_labels else ())):
        if getattr(schema, role) and not getattr(matched, role) and not options.rules_out(role):
            raise InputError(f"It has no column {getattr(schema, role)!r}, the schema's {role}.")
    if options.channels:
        return choose_channels(table, matched, options.channels)
    return matched


def _find(table: Table, name: str) -> str | None:
    """A schema's column. Its number is a name here, and no longer a position."""
    return table.find(name) if name in table.columns or not name.isdecimal() else None


def _kept(table: Table, columns: list[str]) -> str | None:
    """An option that names the columns again, if the table has them all."""
    return ",".join(columns) if columns and all(_find(table, name) for name in columns) else None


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
    table: Table, schema: Schema, options: ReadOptions, needs_labels: bool, found: dict
) -> Schema:
    lacking = [schema.channels[name][0] for name, columns in found.items() if None in columns]
    if schema.row == "point" and table.has_header and len(lacking) < len(found):
        raise InputError(
            f"It lacks the channels {listing(lacking)}: it has {listing(table.names)}."
        )
    label = options.label or (schema.label if schema.label and _find(table, schema.label) else None)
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
