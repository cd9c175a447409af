"""Which columns are signal."""

import re
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from tsclab.data.files.inference import evidence
from tsclab.data.files.inference.roles import Roles
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.schema import Schema
from tsclab.data.files.tables.cells import key, listing, natural
from tsclab.data.files.tables.grid import PLAIN, channels_of, suggests_time
from tsclab.data.files.tables.names import find_name, is_bookkeeping, is_identifier
from tsclab.data.files.tables.rows import RowSets
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

Channels = dict[str, list[str]]
ALSO_SENSORS = ("no", "nr", "t", "step", "index", "trace")


def point_channels(table: Table, roles: Roles, rows: RowSets, options: ReadOptions) -> Channels:
    """The numeric columns, but for row numbers and codes that only tell cases apart."""
    if roles.signal:
        return {name: [name] for name in roles.signal}
    numeric = [name for name in roles.rest if name not in table.joined and table.is_numeric(name)]
    numeric = [name for name in numeric if not _is_bookkeeping(table, name, rows)]
    if not numeric:
        raise InputError(f"No column of numbers is left for the series: {listing(table.names)}.")
    if numeric[0] == table.own_columns[0] and evidence.counts_rows(table, numeric):
        numeric = numeric[1:]
    codes = {name for name in numeric[:64] if _is_code(table, name, rows, bool(options.window))}
    return {name: [name] for name in [n for n in numeric if n not in codes] or numeric}


def series_channels(table: Table, roles: Roles, options: ReadOptions) -> Channels:
    """The columns that hold series, or the numbered ones, or else all numbers in order."""
    columns = roles.signal or roles.rest
    if nested := list(filter(table.holds_series, roles.signal or table.notable)):
        if len(nested) < len(roles.signal):
            raise InputError(f"Of the channels, only {listing(nested)} hold series.")
        return {name: [name] for name in columns if table.holds_series(name)}
    grid = roles.grid
    numbered = {column for times in grid.values() for column in times.values()}
    others = [name for name in columns if name not in numbered]
    if not roles.signal:
        others = [
            n
            for n in others
            if n not in table.joined and not is_bookkeeping(n) and table.is_numeric(n)
        ]
    if roles.signal and (others or PLAIN in grid):
        return {"": roles.signal}
    if suggests_time(grid) or PLAIN in grid or len(numbered) > len(others):
        clocks = [name for name in grid if key(name[0]) in ("time", "timestamp")]
        channels = channels_of({n: t for n, t in grid.items() if n not in clocks} or grid)
    elif others:
        numbered.update(others)
        channels = {"": [name for name in columns if name in numbered]}
    else:
        raise InputError(f"No column of numbers is left for the series: {listing(table.names)}.")
    if len(channels) > 1 or roles.signal:
        return channels
    return {name: _without_leaders(table, run, options) for name, run in channels.items()}


def choose_channels(table: Table, schema: Schema, wanted: tuple[str, ...] | None) -> Schema:
    """The schema with the kinds of a stacked table, and with only the channels that are wanted."""
    kinds = table.coded(schema.stacked)[1].astype(str).tolist() if schema.stacked else []
    spellings = {re.sub(r"[\s._]", "", normalize("NFKC", kind).casefold()) for kind in kinds}
    if len(spellings) < len(kinds):
        raise InputError(f"Some of the channels {listing(kinds)} differ only in spelling.")
    schema = replace(schema, kinds=sorted(kinds, key=natural))
    if wanted is None:
        return schema
    for among in (schema.kinds, list(schema.channels)):
        found = [str(match) for name in wanted if (match := find_name(name, among)) is not None]
        if len(set(found)) == len(wanted):
            if among is schema.kinds:
                return replace(schema, kinds=found)
            return replace(schema, channels={name: schema.channels[name] for name in found})
    known = schema.kinds or list(filter(None, schema.channels)) or table.names
    missing = [name for name in wanted if not find_name(name, known) and not table.find(name)]
    raise InputError(
        f"There are no channels {listing(missing or wanted)}, only {listing(known, 20)}."
    )


def _without_leaders(table: Table, run: list[str], options: ReadOptions) -> list[str]:
    """A series without a first column that counts the rows or, with no header, names subjects."""
    if evidence.counts_rows(table, run):
        run = run[1:]
    if table.has_header or len(run) < 4 or len(table) < 12:
        return run
    leaders = 0
    while leaders < 3 and evidence.is_whole(table, run[leaders]):
        leaders += 1
    if not 0 < leaders < 3 or any(evidence.is_whole(table, name) for name in run[leaders:][:3]):
        return run
    counts = [evidence.n_distinct(table, name) for name in run[:leaders]]
    if max(counts) < 3:
        return run
    if options.rules_out("group") or not all(map(str.isdecimal, run)):
        return run[leaders:]
    subject = run[int(np.argmax(counts))]
    rest = {"channels": f"{run[leaders]}-{run[-1]}"}
    choices = [
        Choice("If that is no signal", rest),
        Choice("If it is all signal", {"channels": f"{run[0]}-{run[-1]}"}),
    ]
    if options.group is None and max(counts) <= len(table) / 2:
        choices.insert(
            0, Choice("If it is the subject", {"group": subject} | (rest if leaders > 1 else {}))
        )
    raise Question(f"Column {subject} holds whole numbers, and those after it do not.", *choices)


def _is_bookkeeping(table: Table, column: str, rows: RowSets) -> bool:
    """A name such as NO or T may be a sensor's. Then the values decide."""
    if not is_bookkeeping(column):
        return False
    if key(column) not in ALSO_SENSORS or is_identifier(column):
        return True
    if evidence.is_clock(table, column, rows) or evidence.is_constant(table, column, rows):
        return True
    return evidence.is_whole(table, column) and evidence.n_distinct(table, column) == len(table)


def _is_code(table: Table, column: str, rows: RowSets, is_log: bool) -> bool:
    """Whether a column holds whole numbers that differ between cases but never within one."""
    if not evidence.is_whole(table, column):
        return False
    if evidence.is_constant(table, column, rows):
        return evidence.n_distinct(table, column) > 1 or column == "1"
    return is_log and evidence.has_long_runs(table, column)
