"""Whether a row of a table is one time point, or holds whole series."""

from typing import Any

import numpy as np

from tsclab.data.files.inference import evidence
from tsclab.data.files.inference.logs import (
    FEW_COLUMNS,
    SHORTEST_RUN,
    Likeness,
    ask_for_window,
    log_likeness,
)
from tsclab.data.files.inference.roles import Roles
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.tables.cells import listing
from tsclab.data.files.tables.grid import PLAIN, names_channels, names_time, suggests_time
from tsclab.data.files.tables.names import is_bookkeeping
from tsclab.data.files.tables.rows import RowSets
from tsclab.data.files.tables.table import FILE, LINE, Table

MANY_COLUMNS = 64
WHOLE_CASES = Choice("If a row is a whole case", {"id": "none"})
CHANNELS_OF_A_FILE = Choice(
    "If a file is a case, and a row a channel", {"id": FILE, "stacked": LINE}
)


def row_is_a_point(table: Table, roles: Roles, options: ReadOptions) -> bool:
    """The first reason that decides: options, then names, ids and values. The last ones may ask."""
    if nested := list(filter(table.holds_series, roles.signal or table.notable)):
        is_matrix = nested == ["1"] and 1 < len(table.files) < len(table)
        is_labelled_by_path = roles.label and roles.label not in table.columns
        if is_matrix and is_labelled_by_path and not (options.id or roles.stacked):
            raise Question("It is not clear what a row is.", WHOLE_CASES, CHANNELS_OF_A_FILE)
        return False
    grid = roles.grid
    others = (name for name in roles.rest[:100] if not is_bookkeeping(name))
    numeric = list(filter(table.is_numeric, roles.signal[:100] or others))
    ids_repeat = bool(roles.ids) and len(RowSets.by(table, roles.ids)) < len(table)
    has_own_ids = any(name in table.columns for name in roles.ids)
    is_bare = not table.has_header and PLAIN in grid
    is_numbered = not is_bare and (suggests_time(grid) or len(grid.get(PLAIN, ())) > 1)

    if options.time is not None and ids_repeat and (roles.time or options.id is not None):
        return True
    # T3 and T4 may be temperatures beside a time, or electrodes beside F3 and F4.
    if names_time(grid) and not (("T", "") in grid and (roles.time or len(grid) > 1)):
        return False
    if options.rules_out("id") and not options.window:
        is_narrow = len(numeric) <= FEW_COLUMNS or (roles.time and not grid)
        if is_narrow and log_likeness(table, roles, numeric) is Likeness.SURE:
            raise ask_for_window(table, roles, options)
        return False
    if options.time is not None and roles.time and not roles.ids:
        return True
    if roles.stacked and is_bare and len(numeric) > FEW_COLUMNS:
        return False
    if options.window and len(numeric) <= MANY_COLUMNS:
        return True
    if is_numbered and (roles.ids or log_likeness(table, roles, numeric) is not Likeness.SURE):
        return ids_repeat and bool(roles.time)
    if options.window:
        down, along = evidence.smoothness(table, numeric)
        return bool(roles.time) or not is_bare or down > along
    if ids_repeat and (has_own_ids or options.id):
        return True
    if len(table.files) > 1 and not has_own_ids:
        return _by_shape_of_files(table, roles, numeric)
    return _by_values(table, roles, numeric, options)


def _by_shape_of_files(table: Table, roles: Roles, numeric: list[str]) -> bool:
    n_rows = float(np.median(np.diff(table.starts, append=len(table))))
    if n_rows == 1:
        return False
    if roles.time or not roles.grid or names_channels(roles.grid):
        return True
    if (label := roles.label) is not None and label in table.columns:
        is_own = label not in table.joined
        if is_own and evidence.mean_run(table, label) < min(n_rows / 2, SHORTEST_RUN):
            return False
        if is_own or not evidence.is_constant(table, label, RowSets.by(table, [FILE])):
            return log_likeness(table, roles, numeric) is not Likeness.NONE
    down, along = evidence.smoothness(table, numeric)
    if len(numeric) <= min(FEW_COLUMNS, n_rows) or down > along + 0.2:
        return True
    raise Question(
        f"It is not clear what a row is. The files have {len(table.own_columns):,} columns.",
        WHOLE_CASES,
        Choice("If a file is a case, and a row is a time point", {"id": FILE}),
        CHANNELS_OF_A_FILE,
    )


def _by_values(table: Table, roles: Roles, numeric: list[str], options: ReadOptions) -> bool:
    if roles.ids and options.id is not None:
        return False
    if roles.ids and roles.time and evidence.n_distinct(table, roles.time[-1]) == 1:
        return True  # series of one point
    unclear = f"It is not clear what a row is. The columns are {listing(table.names, 12)}."
    if pair := _case_and_time(table, roles):
        raise Question(unclear, Choice("If a row is a time point", pair), WHOLE_CASES)
    is_wide = len(numeric) > FEW_COLUMNS and bool(roles.grid)
    if roles.label is None and not roles.ids and not is_wide:
        return True  # one recording
    if (likeness := log_likeness(table, roles, numeric)) is not Likeness.NONE:
        others = [] if likeness is Likeness.SURE and not is_wide else [WHOLE_CASES]
        raise ask_for_window(table, roles, options, *others)
    numbered = {column for times in roles.grid.values() for column in times.values()}
    is_one_run = numbered.issuperset(numeric) and not names_channels(roles.grid)
    if not roles.time and (roles.ids or is_one_run):
        return False
    raise Question(
        f"{unclear} If it is a time point, name the columns of the case and the time with the "
        "options id and time, or cut the table into cases with the option window.",
        WHOLE_CASES,
    )


def _case_and_time(table: Table, roles: Roles) -> dict[str, Any] | None:
    """Two columns of unusual names that would make the table a long one."""
    if roles.label is None or len(table) < 12 or len(table.columns) > MANY_COLUMNS:
        return None
    others = [name for name in roles.rest if name in table.columns and name not in roles.signal]
    n_classes = evidence.n_distinct(table, roles.label)
    for case in others[:12]:
        if not evidence.is_whole(table, case) or table.coded(case)[0].min() < 0:
            continue
        if not max(n_classes, 2) < evidence.n_distinct(table, case) <= len(table) / 3:
            continue
        rows = RowSets.by(table, [case])
        if not evidence.is_constant(table, roles.label, rows):
            continue
        for time in roles.time[-1:] or [name for name in others[:12] if name != case]:
            is_shared = evidence.n_distinct(table, time) <= 2 * len(table) / len(rows)
            is_time = is_shared or time in roles.time or evidence.is_clock(table, time, rows)
            if is_time and evidence.n_pairs(rows.of_row, table.coded(time)[0]) == len(table):
                return {"id": case} | ({} if roles.time else {"time": time})
    return None
