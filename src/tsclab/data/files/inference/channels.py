"""Which columns are signal."""

import re
from dataclasses import replace
from functools import partial
from itertools import takewhile
from unicodedata import normalize

from tsclab.data.files.inference import evidence
from tsclab.data.files.inference.roles import Roles
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.schema import Schema
from tsclab.data.files.tables.cells import key, listing, natural
from tsclab.data.files.tables.grid import PLAIN, channels_of, suggests_time
from tsclab.data.files.tables.names import CLOCK_NAME, find_name, is_bookkeeping, is_identifier
from tsclab.data.files.tables.rows import RowSets
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

Channels = dict[str, list[str]]
ALSO_SENSORS = ("no", "nr", "t", "step", "index", "trace")


def point_channels(table: Table, roles: Roles, rows: RowSets, options: ReadOptions) -> Channels:
    """The numeric columns, but for row numbers, further clocks, and codes that tell cases apart."""
    if roles.signal:
        return {name: [name] for name in roles.signal}
    numeric = [name for name in roles.rest if name not in table.joined and table.is_numeric(name)]
    numeric = [name for name in numeric if not _is_bookkeeping(table, name, rows)]
    if not numeric:
        raise InputError(f"No column of numbers is left for the series: {listing(table.names)}.")
    if numeric[0] == table.own_columns[0] and evidence.counts_rows(table, numeric):
        numeric = numeric[1:]
    is_log = bool(options.window)
    shared = [name for name in numeric if name not in table.absent]
    others = {n for n in shared[:64] if _is_code(table, n, rows, is_log) or _counts(table, n, rows)}
    signal = [name for name in shared if name not in others] or shared
    if signal and (lacking := [name for name in numeric if name in table.absent]):
        raise Question(
            f"{table.absent[lacking[0]]} has no column {lacking[0]!r}, which other files have.",
            Choice("To read the channels that all files have", {"channels": ",".join(signal)}),
        )
    return {name: [name] for name in signal or numeric}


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
    leaders = list(takewhile(partial(evidence.is_whole, table), run[:3]))
    signal = run[len(leaders) :]
    if not leaders or any(evidence.is_whole(table, name) for name in signal[:3]):
        return run
    subject = max(leaders, key=partial(evidence.n_distinct, table))
    if evidence.n_distinct(table, subject) < 3:
        return run
    if options.rules_out("group") or not all(map(str.isdecimal, run)):
        return signal
    choices = [
        Choice("If that is no signal", {"channels": f"{signal[0]}-{run[-1]}"}),
        Choice("If it is all signal", {"channels": f"{run[0]}-{run[-1]}"}),
    ]
    if options.group is None:
        choices.insert(0, Choice("If it is the subject", {"group": subject}))
    raise Question(f"Column {subject} holds whole numbers, and those after it do not.", *choices)


def _is_bookkeeping(table: Table, column: str, rows: RowSets) -> bool:
    """A name such as NO or T may be a sensor's. Then the values decide."""
    if not is_bookkeeping(column):
        return False
    if key(column) not in ALSO_SENSORS or is_identifier(column) or column in table.absent:
        return True
    if evidence.is_clock(table, column, rows) or evidence.is_constant(table, column, rows):
        return True
    return evidence.is_whole(table, column) and evidence.n_distinct(table, column) == len(table)


def _counts(table: Table, column: str, rows: RowSets) -> bool:
    """Whether a column is a second clock, such as the seconds elapsed beside a time stamp."""
    if column.isdecimal():
        is_counter = evidence.is_whole(table, column) and evidence.rises(table, column)
        return is_counter or evidence.is_clock(table, column, rows)
    return bool(CLOCK_NAME.fullmatch(key(column))) and evidence.rises(table, column)


def _is_code(table: Table, column: str, rows: RowSets, is_log: bool) -> bool:
    """Whether a column holds whole numbers that differ between cases but never within one."""
    if not evidence.is_whole(table, column):
        return False
    if evidence.is_constant(table, column, rows):
        return evidence.n_distinct(table, column) > 1 or column == "1"
    return is_log and evidence.has_long_runs(table, column)
