"""Infer a table's schema from its names and values, or ask. Every guess is made here."""

from dataclasses import replace

from tsclab.data.files.inference.cases import identify_points, identify_series
from tsclab.data.files.inference.channels import choose_channels, point_channels, series_channels
from tsclab.data.files.inference.labels import label_choices, label_of_format
from tsclab.data.files.inference.layout import row_is_a_point
from tsclab.data.files.inference.roles import find_roles
from tsclab.data.files.inference.subjects import find_subject
from tsclab.data.files.inference.units import time_unit
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question, not_applicable
from tsclab.data.files.schema import Schema
from tsclab.data.files.tables.cells import listing
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError


def infer(table: Table, options: ReadOptions, needs_labels: bool) -> tuple[Schema, list[str]]:
    """The schema, and notes on what was decided."""
    notes: list[str] = []
    roles = find_roles(table, options)
    if roles.label is None and not options.rules_out("label"):
        roles.take("label", label_of_format(table, roles, notes))
        if roles.label is None:
            question = label_choices(table, roles)
            if needs_labels or question.choices:
                completed = (_completed(table, options, choice) for choice in question.choices)
                raise Question(question.cause, *completed)
    if is_point := row_is_a_point(table, roles, options):
        rows = identify_points(table, roles, options, notes)
        channels = point_channels(table, roles, rows, options)
    else:
        rows = identify_series(table, roles, options)
        channels = series_channels(table, roles, options)
    used = {column for columns in channels.values() for column in columns}
    spare = [column for column in roles.rest if column not in used]
    group = find_subject(table, roles, spare, rows, options, notes)
    if left_out := [c for c in spare if c not in (group, *roles.ids) and c in table.columns]:
        notes.append(f"Columns that are not part of the series: {listing(left_out)}.")
    if options.step and not options.window:
        raise not_applicable("step", "there is no window")
    schema = Schema(
        "point" if is_point else "series",
        channels,
        label=roles.label,
        group=group,
        split=roles.split,
        id=roles.ids,
        time=roles.time,
        stacked=roles.stacked,
        columns=[] if table.has_header else table.own_columns,
        window=options.window,
        step=options.step,
        rate=options.rate,
        time_unit=time_unit(table, roles.time),
        na=[] if options.na is None else list(options.na),
        sheet=options.sheet,
        time_axis=options.time_axis,
    )
    return choose_channels(table, schema, None if roles.signal else options.channels), notes


def _completed(table: Table, options: ReadOptions, choice: Choice) -> Choice:
    """A choice of label, with the answer to the question that would follow if it has only one."""
    try:
        infer(table, replace(options, **choice.options), needs_labels=True)
    except Question as question:
        if len(question.choices) == 1:
            return Choice(choice.when, choice.options | question.choices[0].options)
    except InputError:
        pass
    return choice
