"""From the rows of a table to series, by a schema and without a guess."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsclab.data.files.assembly.clock import longest_step
from tsclab.data.files.limits import check_values
from tsclab.data.files.reading import About
from tsclab.data.files.schema import Schema
from tsclab.data.files.tables.cells import key, listing, not_a_number, parse_numbers
from tsclab.data.files.tables.columns import release_memory
from tsclab.data.files.tables.names import find_name
from tsclab.data.files.tables.rows import RowSets, run_starts, running_count
from tsclab.data.files.tables.table import FILE, LINE, Table
from tsclab.data.files.tables.times import Times, parse_times
from tsclab.errors import InputError


@dataclass
class Stretches:
    """Series end to end. Each is a case, or a part of a recording that has one label.

    `values` is shaped (n_channels, n_points), and stretch i is ``bounds[i]:bounds[i + 1]`` of it.
    """

    values: np.ndarray
    bounds: np.ndarray
    about: About
    recording: np.ndarray
    times: Times | None = None
    is_labelled: np.ndarray | None = None
    is_padded: bool = False


def assemble(table: Table, schema: Schema) -> Stretches:
    """The table's series, in time order."""
    stretches = (_from_points if schema.row == "point" else _from_series)(table, schema)
    if codes := _numbers_among(schema.na):
        for channel in stretches.values:
            channel[np.isin(channel, codes)] = np.nan
    return stretches


def read_times(table: Table, columns: list[str]) -> Times:
    """The time of each row, from one column or from a date's and a time of day's."""
    stamps = table.cells(columns[0])
    if len(columns) > 1:
        parts = (table.cells(column).cast(pa.string()) for column in columns)
        day, *clock = parts
        day = pc.replace_substring_regex(day, r"[ T]00:00:00[.0]*$", "")
        stamps = pc.binary_join_element_wise(day, *clock, " ")
    return parse_times(stamps, table.place, table.decimal)


def _from_points(table: Table, schema: Schema) -> Stretches:
    ids = _recording_ids(table, schema) if schema.window else schema.id
    owners = RowSets.by(table, ids)
    times = read_times(table, schema.time) if schema.time else None
    release_memory()
    values = table.numbers([columns[0] for columns in schema.channels.values()], schema.na)
    rows: np.ndarray | slice
    if schema.stacked:
        rows, values = _unstack(table, schema, owners, times, values)
    else:
        rows = _in_order(owners, times, is_log=bool(schema.window))
        for channel in values if isinstance(rows, np.ndarray) else ():
            channel[:] = channel[rows]
    owner = owners.of_row[rows]
    times = times and times._replace(elapsed=times.elapsed[rows])
    if not schema.window:
        # A file's coarse clock may stand still for some rows, but it may not go back over them.
        if times and (FILE not in ids or isinstance(rows, np.ndarray)):
            _refuse_repeats(table, schema, rows, owner, times.elapsed)
        bounds = np.append(run_starts(len(owner), owner), len(owner))
        about = _describe(table, schema, ids, owners)[owner[bounds[:-1]]]
        return Stretches(values, bounds, about, owner[bounds[:-1]], times)
    labels = [table.coded(schema.label)[0][rows]] if schema.label else []
    starts = run_starts(len(owner), owner, *labels)
    about = _describe(table, replace(schema, label=None), ids, owners)[owner[starts]]
    stretches = Stretches(values, np.append(starts, len(owner)), about, owner[starts], times)
    if schema.label:
        if not len(names := table.coded(schema.label)[1]):
            raise InputError(f"The column {schema.label!r} is empty.")
        about.y, stretches.is_labelled = names[labels[0][starts]], labels[0][starts] >= 0
    return stretches


def _recording_ids(table: Table, schema: Schema) -> list[str]:
    """A change of subject or side starts another recording too."""
    ids = list(schema.id)
    for column in (schema.split, schema.group):
        if (
            column
            and column not in ids
            and len(RowSets.by(table, ids).changes(table.codes(column)))
        ):
            ids.insert(FILE in ids, column)
    return ids


def _in_order(owners: RowSets, times: Times | None, is_log: bool) -> np.ndarray | slice:
    """The rows by case and time. A log whose clock starts again keeps the order of its parts."""
    rows: np.ndarray | slice = slice(None)
    if (np.diff(owners.of_row) < 0).any():
        rows = np.argsort(owners.of_row, kind="stable")
    if times is None:
        return rows
    part, elapsed = owners.of_row[rows], times.elapsed[rows]
    if not ((elapsed[1:] < elapsed[:-1]) & (part[1:] == part[:-1])).any():
        return rows
    steps = np.diff(elapsed)
    steps[np.diff(part) > 0] = 0
    if is_log and 4 * (steps < 0).sum() < (steps != 0).sum():
        part = part + np.r_[0, np.cumsum(steps < -longest_step(steps))]
    order = np.lexsort((elapsed, part))
    return rows[order] if isinstance(rows, np.ndarray) else order


def _unstack(
    table: Table, schema: Schema, owners: RowSets, times: Times | None, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One point from the rows that share a case and a time, and a row for each such point."""
    kind = _kind_of_row(table, schema)
    n_kinds = len(schema.kinds)
    clock = (
        times.elapsed if times else running_count(kind + (n_kinds + 1) * owners.of_row.astype(int))
    )
    rows = np.flatnonzero(kind >= 0)
    rows = rows[np.lexsort((kind[rows], clock[rows], owners.of_row[rows]))]
    points = RowSets.runs(len(rows), owners.of_row[rows], clock[rows])
    _refuse_repeats(table, schema, rows, points.of_row, kind[rows])
    if n_kinds > 1 and not np.diff(kind[rows])[np.diff(owners.of_row[rows]) == 0].any():
        raise InputError(
            f"No case has rows of more than one {schema.stacked!r}. Name what the channels of a "
            "case share, with the option id or with the fields of a path."
        )
    check_values(schema.n_channels * len(points))
    unstacked = np.full((n_kinds, len(values), len(points)), np.nan)
    unstacked[kind[rows], :, points.of_row] = values[:, rows].T
    return rows[points.first], unstacked.reshape(-1, len(points))


def _kind_of_row(table: Table, schema: Schema) -> np.ndarray:
    """The position of each row's channel among the schema's, or -1 if it is not read."""
    column = str(schema.stacked)
    names = table.coded(column)[1].astype(str).tolist()
    position = np.full(len(names), -1)
    for i, kind in enumerate(schema.kinds):
        if (found := find_name(kind, names)) is None:
            raise InputError(f"No row has the channel {kind!r}: {column!r} has {listing(names)}.")
        position[names.index(found)] = i
    return position[table.codes(column)]


def _refuse_repeats(
    table: Table, schema: Schema, rows: np.ndarray | slice, one: np.ndarray, other: np.ndarray
) -> None:
    repeats = np.flatnonzero((np.diff(one) == 0) & (np.diff(other) == 0))
    if len(repeats):
        earlier, later = np.arange(len(table))[rows][repeats[0] : repeats[0] + 2]
        keys = [*schema.id, *schema.time, *filter(None, [schema.stacked])]
        raise InputError(
            f"{table.place(later)} has the same {' and '.join(map(repr, keys))} as "
            f"{_lower(table.place(earlier))}. "
            "Remove one, or name all the columns that identify a case with the option id."
        )


def _from_series(table: Table, schema: Schema) -> Stretches:
    if not table.has_header and not any(map(table.holds_series, table.columns)):
        table = replace(table, absent={})  # the rows of some files are shorter
    channels = [_channel(table, columns, schema.na) for columns in schema.channels.values()]
    cases, rows_of_kinds = RowSets.singly(len(table)), [np.arange(len(table))]
    if schema.stacked:
        cases, rows_of_kinds = _stacked_cases(table, schema)
    lengths = np.zeros(len(cases), dtype=np.int64)
    for _, sizes in channels:
        for rows in rows_of_kinds:
            np.maximum.at(lengths, cases.of_row[rows], sizes[rows])
    bounds = np.r_[0, np.cumsum(lengths)]
    check_values(schema.n_channels * int(bounds[-1]))
    values = np.full((schema.n_channels, bounds[-1]), np.nan)
    pairs = ((rows, channel) for rows in rows_of_kinds for channel in channels)
    for target, (rows, (points, sizes)) in zip(values, pairs, strict=True):
        if not schema.stacked and len(points) == len(target):
            target[:] = points
        else:
            source = _ranges((np.cumsum(sizes) - sizes)[rows], sizes[rows])
            target[_ranges(bounds[cases.of_row[rows]], sizes[rows])] = points[source]
    ids = schema.id or [*([FILE] if len(table.files) > 1 else []), LINE]
    about = _describe(table, schema, ids, cases)
    stretches = Stretches(values, bounds, about, np.arange(len(cases)), is_padded=table.is_padded)
    return _with_times(table, schema, stretches) if schema.time else stretches


def _channel(table: Table, columns: list[str], na: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """A channel's series end to end, and the length of each row's."""
    if table.holds_series(columns[0]):
        cells, sizes = table.series(columns[0])
        points, is_bad = parse_numbers(cells, table.decimal, na)
        if is_bad.any():
            row = np.searchsorted(np.cumsum(sizes), is_bad.argmax(), side="right")
            raise not_a_number(table.place(row), cells[is_bad.argmax()], table.decimal)
        return points, sizes
    points = table.numbers(list(filter(None, columns)), na)
    if not all(columns):
        given, points = points, np.full((len(columns), len(table)), np.nan)
        points[np.array(columns, dtype=bool)] = given
    return points.T.ravel(), np.full(len(table), len(columns))


def _stacked_cases(table: Table, schema: Schema) -> tuple[RowSets, list[np.ndarray]]:
    """The cases of a table with a row per channel, and the rows of each channel."""
    kind = _kind_of_row(table, schema)
    if schema.id:
        cases = RowSets.by(table, schema.id)
        order = np.flatnonzero(kind >= 0)
        order = order[np.lexsort((kind[order], cases.of_row[order]))]
        _refuse_repeats(table, schema, order, cases.of_row[order], kind[order])
    else:
        codes = table.codes(str(schema.stacked))
        if np.ptp(counts := np.bincount(codes)):
            raise InputError(
                f"The channels have {counts.min():,} to {counts.max():,} rows each, so they cannot "
                "be paired in order. Give each the same rows, or an id column."
            )
        count = running_count(codes)
        cases = RowSets(count, np.unique(count, return_index=True)[1])
    return cases, [np.flatnonzero(kind == i) for i in range(len(schema.kinds))]


def _with_times(table: Table, schema: Schema, stretches: Stretches) -> Stretches:
    """Order each case by the series of times in another of its cells."""
    stamps, sizes = table.series(schema.time[0])
    lengths = np.diff(stretches.bounds)
    if schema.stacked or (sizes != lengths).any():
        row = 0 if schema.stacked else np.argmax(sizes != lengths)
        raise InputError(f"{table.place(row)} does not have one time for each of its values.")
    case = np.repeat(np.arange(len(sizes)), sizes)
    times = parse_times(stamps, lambda point: table.place(case[point]))
    order = np.lexsort((times.elapsed, case))
    times = times._replace(elapsed=times.elapsed[order])
    if (is_tie := (np.diff(times.elapsed) == 0) & (np.diff(case) == 0)).any():
        raise InputError(f"{table.place(case[is_tie.argmax()])} has one time twice.")
    return replace(stretches, values=stretches.values[:, order], times=times)


def _describe(table: Table, schema: Schema, ids: list[str], cases: RowSets) -> About:
    def per_case(column: str) -> np.ndarray:
        codes, names = table.codes(column), table.coded(column)[1]
        if len(changes := cases.changes(codes)):
            row, first = changes[0], cases.first[cases.of_row[changes[0]]]
            raise InputError(
                f"{table.place(row)} has {column!r} = {str(names[codes[row]])!r}, but "
                f"{_lower(table.place(first))} of the same case has {str(names[codes[first]])!r}. "
                "Correct it, or name all the columns that identify a case with the option id."
            )
        return names[codes[cases.first]]

    if schema.stacked and not schema.id and schema.row == "series":
        ids = [LINE] if "split" not in table.fields else ["split", LINE]
    about = About({name: table.coded(name)[1][table.coded(name)[0][cases.first]] for name in ids})
    about.y = per_case(schema.label) if schema.label else None
    about.groups = per_case(schema.group) if schema.group else None
    if schema.split:
        sides, side = np.unique(per_case(schema.split), return_inverse=True)
        about.is_test = np.array([key(name).startswith("test") for name in sides])[side]
    return about


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)


def _numbers_among(texts: list[str]) -> list[float]:
    numbers = []
    for text in texts:
        with suppress(ValueError):
            numbers += [float(text), float(np.float32(text))]
    return numbers


def _lower(place: str) -> str:
    return place[0].lower() + place[1:]
