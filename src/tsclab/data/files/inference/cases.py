"""Which columns tell cases apart, order their rows, and name their channels."""

import numpy as np
import pandas as pd

from tsclab.data.files.inference import evidence
from tsclab.data.files.inference.logs import SHORTEST_RUN, ask_for_window, stretch_rows
from tsclab.data.files.inference.roles import Roles
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question, not_applicable
from tsclab.data.files.tables.cells import key, listing
from tsclab.data.files.tables.names import CLOCK_NAME, ROW_NUMBER, has_usual_name
from tsclab.data.files.tables.rows import RowSets
from tsclab.data.files.tables.table import BLOCK, FILE, SAMPLE, Table

MOST_KINDS = 1024


def identify_points(table: Table, roles: Roles, options: ReadOptions, notes: list[str]) -> RowSets:
    """The rows of each case or, in a log, of each stretch."""
    has_own_ids = any(name in table.columns for name in roles.ids)
    if roles.stacked is None and options.stacked is None:
        roles.take("stacked", _stacking_field(table, roles))
    if options.id is None:
        if options.window and has_own_ids and len(RowSets.by(table, roles.ids)) == len(table):
            roles.rest, roles.ids, has_own_ids = [*roles.ids, *roles.rest], [], False  # row numbers
        _add_files(table, roles, has_own_ids)
        if not has_own_ids and _has_blocks(table, roles, options):
            roles.ids.append(BLOCK)
            notes.append("Empty lines separate the cases.")
    elif roles.ids == [BLOCK] or (options.window and len(table.files) > 1 and not roles.stacked):
        roles.ids = list(dict.fromkeys([FILE, *roles.ids]))
    if options.window:
        _add_owners(table, roles)
    elif has_own_ids:
        _add_subject(table, roles)
    cases = RowSets.by(table, roles.ids)
    if roles.stacked is None and options.stacked is None:
        roles.take("stacked", _stacking_column(table, roles, cases, options))
    runs = stretch_rows(table, roles) if options.window else cases
    if not roles.time and options.time is None:
        per_kind = RowSets.by(table, [*roles.ids, roles.stacked]) if roles.stacked else runs
        if clock := _find_clock(table, roles, per_kind, has_own_ids):
            roles.take("time", clock)
            notes.append(f"The column {clock!r} runs like a clock, so it is taken for the time.")
        elif has_own_ids and not options.window and not roles.stacked:
            raise _ask_for_time(roles)
    if options.window:
        return runs
    if roles.label:
        _refuse_logs(table, roles, cases, options)
    return cases


def identify_series(table: Table, roles: Roles, options: ReadOptions) -> RowSets:
    """The rows of each case: one, or one per channel."""
    if roles.time and not table.holds_series(roles.time[0]):
        if options.time is not None:
            raise not_applicable("time", "each row holds whole series")
        roles.rest, roles.time = [*roles.rest, *roles.time], []
    if roles.stacked is None and options.stacked is None:
        roles.take("stacked", _stacking_field(table, roles) or _channel_of_row(table, roles))
    if roles.stacked is None:
        if roles.ids and len(RowSets.by(table, roles.ids)) < len(table):
            if options.id is not None:
                raise Question(
                    f"Each row holds whole series, but {listing(roles.ids)} repeats.",
                    Choice("If it is the subject", {"id": None, "group": roles.ids[0]}),
                )
            roles.rest, roles.ids = [*roles.rest, *roles.ids], []
        return RowSets.singly(len(table))
    if roles.ids:
        _add_subject(table, roles)
    return RowSets.by(table, roles.ids) if roles.ids else RowSets.singly(len(table))


def _stacking_field(table: Table, roles: Roles) -> str | None:
    return next((n for n in table.fields if n in roles.rest and has_usual_name(n, "stacked")), None)


def _add_files(table: Table, roles: Roles, has_own_ids: bool) -> None:
    """A file is a case or a recording, or ids start again in each. Or it is one channel of them."""
    if len(table.files) == 1:
        return
    if roles.stacked in table.fields:
        fields = [name for name in table.fields if name != roles.stacked and name not in roles.ids]
        roles.ids = [*fields, *roles.ids]
    elif not roles.ids or len(RowSets.by(table, roles.ids).changes(table.file_of_row)):
        roles.ids = [FILE, *(name for name in roles.ids if name in table.columns)]


def _has_blocks(table: Table, roles: Roles, options: ReadOptions) -> bool:
    """Whether empty lines lie between cases, and not just anywhere."""
    if roles.label in table.own_columns or (roles.time and options.window) or roles.stacked:
        return False
    blocks = RowSets.runs(len(table), table.file_of_row, table.coded(BLOCK)[0])
    if len(blocks) < 2 * len(table.files) or np.median(sizes := blocks.sizes) < 3:
        return False
    if not np.ptp(sizes):
        return True
    n_classes = evidence.n_distinct(table, roles.label) if roles.label else len(table.files)
    if options.window or n_classes < len(table.files):
        return False
    raise Question(
        f"Empty lines divide it into blocks of {min(sizes):,} to {max(sizes):,} rows.",
        Choice("If each block is a case", {"id": BLOCK}),
        Choice("If the empty lines mean nothing", {"id": FILE}),
    )


def _add_subject(table: Table, roles: Roles) -> None:
    """Where ids start again for each subject, the subject is part of the id."""
    named = (name for name in roles.rest[:200] if has_usual_name(name, "group"))
    subject = roles.group or next(named, None)
    if subject and subject not in roles.ids:
        changes = RowSets.by(table, roles.ids).changes(table.coded(subject)[0])
        if 4 * len(changes) >= len(table):  # a few changes are slips, to be refused
            roles.ids = [subject, *roles.ids]


def _add_owners(table: Table, roles: Roles) -> None:
    """Each subject, device or session has recordings of its own, whether or not it is the group."""
    named = [name for name in roles.rest[:200] if has_usual_name(name, "group")]
    for name in [*named, *filter(None, [roles.group])]:
        is_name = name not in roles.signal and evidence.is_whole(table, name)
        if is_name and not evidence.is_constant(table, name, RowSets.by(table, roles.ids)):
            roles.ids.insert(FILE in roles.ids, name)


def _few_valued(table: Table, roles: Roles) -> list[str]:
    """The columns whose values could name channels."""
    rest = set(roles.rest) - set(roles.signal)
    return [
        name
        for name in table.notable[:64] + table.notable[64:][-8:]
        if name in table.columns and name in rest and evidence.is_whole(table, name)
        if len(table.columns[name][:SAMPLE].unique()) <= MOST_KINDS
        if 1 < evidence.n_distinct(table, name) <= min(MOST_KINDS, len(table) / 2)
        if table.coded(name)[0].min() >= 0
    ]


def _stacking_column(
    table: Table, roles: Roles, cases: RowSets, options: ReadOptions
) -> str | None:
    """The column that tells apart the rows of one case and time, if there are several."""
    varying = [name for name in _few_valued(table, roles) if len(cases.changes(table.codes(name)))]
    named = [name for name in varying if has_usual_name(name, "stacked")]
    words = [name for name in named if not table.is_numeric(name)]
    if options.window:  # devices that take turns for long runs of rows are no channels
        words = [name for name in words if evidence.mean_run(table, name) < 5]
    candidates = named or [*varying, *([roles.label] if roles.label and not options.window else [])]
    if not roles.time or not candidates:
        return next(iter(words), None)
    moments = cases.of_row.astype(np.int64) * (len(table) + 1) + table.coded(roles.time[-1])[0]
    moments = pd.factorize(moments)[0]
    n_ties = len(table) / (moments.max() + 1)
    if n_ties < 4 / 3:  # a few repeats are slips
        if words:
            raise _ask_if_stacked(words[0])
        return None
    if words:
        return words[0]
    for name in candidates:
        if table.is_numeric(name) and evidence.n_distinct(table, name) > 2 * n_ties:
            continue  # a sensor of whole numbers
        if evidence.n_pairs(moments, table.coded(name)[0]) < 0.95 * len(table):
            continue
        if name in named:
            return name
        choices = [Choice("If it is part of the id", {"id": ",".join([name, *roles.ids])})]
        if name != roles.label:
            choices.insert(0, Choice("If it names each row's channel", {"stacked": name}))
        raise Question(f"Rows of one case and time differ in {name!r}.", *choices)
    return None


def _ask_if_stacked(column: str) -> Question:
    return Question(
        f"The column {column!r} may say which channel each row holds.",
        Choice("If it does", {"stacked": column}),
        Choice("If it does not", {"stacked": "none"}),
    )


def _channel_of_row(table: Table, roles: Roles) -> str | None:
    """In a wide table, the column that says which channel of its case a row holds."""
    for name in table.notable:
        if not has_usual_name(name, "stacked") or name not in _few_valued(table, roles):
            continue
        if roles.ids:
            if len(RowSets.by(table, roles.ids).changes(table.codes(name))):
                return name
        elif not np.ptp(np.bincount(table.codes(name))):
            raise _ask_if_stacked(name)
    return None


def _find_clock(table: Table, roles: Roles, runs: RowSets, has_ids: bool) -> str | None:
    """A column of an unusual name that counts time."""
    rest = [name for name in roles.rest[:64] if name in table.columns and name not in roles.signal]
    if stamps := [name for name in rest if evidence.holds_stamps(table, name)]:
        return stamps[0]
    if not roles.signal and sum(map(table.is_numeric, rest)) < 2:
        return None
    for name in rest:
        is_plausible = CLOCK_NAME.fullmatch(key(name)) or name.isdecimal() or has_ids
        if not is_plausible or ROW_NUMBER.fullmatch(key(name)):
            continue
        is_row_number = name == table.own_columns[0] and evidence.counts_rows(table, rest)
        if not is_row_number and evidence.is_clock(table, name, runs):
            return name
    return None


def _ask_for_time(roles: Roles) -> Question:
    in_order = {"id": ",".join(roles.ids), "time": "none"}
    return Question(
        f"{listing(roles.ids)} repeats, but no column is named time. If one holds times, name it "
        f"with the option time: {listing(roles.rest)}.",
        Choice("If a case's rows are time points, in order", in_order),
        Choice("If a row is a whole case", {"id": "none"}),
    )


def _refuse_logs(table: Table, roles: Roles, cases: RowSets, options: ReadOptions) -> None:
    """Ask for a window where labels change within the cases, or a class has few long ones."""
    label = str(roles.label)
    if n_changes := len(cases.changes(codes := table.coded(label)[0])):
        has_runs = len(table) / len(stretch_rows(table, roles)) >= SHORTEST_RUN
        if has_runs and 20 * n_changes > len(table):  # a few changes are slips, to be refused
            raise ask_for_window(table, roles, options)
    elif codes.min() >= 0 and not (options.id or roles.split) and options.test is None:
        per_class, length = len(cases) / evidence.n_distinct(table, label), len(table) / len(cases)
        if per_class == 1 and length >= 50:
            raise ask_for_window(table, roles, options)
        if roles.ids == [FILE] and per_class <= 3 and length >= 1000:
            whole = Choice("If each file is one case", {"id": FILE})
            raise ask_for_window(table, roles, options, whole)
