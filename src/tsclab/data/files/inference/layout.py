"""Whether a row of a table is one time point, or holds whole series."""

from typing import Any

import numpy as np

from tsclab.data.files.inference import evidence
from tsclab.data.files.inference.logs import FEW_COLUMNS, Likeness, ask_for_window, log_likeness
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


class Layout:
    """The reasons to take a row for a time point, from the surest to the weakest."""

    def __init__(self, table: Table, roles: Roles, options: ReadOptions) -> None:
        self.table, self.roles, self.options = table, roles, options
        self.ids_repeat = bool(roles.ids) and len(RowSets.by(table, roles.ids)) < len(table)
        self.has_own_ids = any(name in table.columns for name in roles.ids)
        self.is_bare = not table.has_header and PLAIN in roles.grid
        # T3 and T4 may be temperatures beside a time, or electrodes beside F3 and F4.
        are_sensors = ("T", "") in roles.grid and (roles.time or len(roles.grid) > 1)
        self.names_time = names_time(roles.grid) and not are_sensors
        others = (name for name in roles.rest[:100] if not is_bookkeeping(name))
        self.numeric = list(filter(table.is_numeric, roles.signal[:100] or others))

    def row_is_a_point(self) -> bool:
        """The first reason that decides. The last ones ask where they cannot."""
        for reason in (self._by_options, self._by_names, self._by_cases):
            if (is_point := reason()) is not None:
                return is_point
        if len(self.table.files) > 1 and not self.has_own_ids:
            return self._by_shape_of_files()
        return self._by_values()

    def _likeness(self) -> Likeness:
        return log_likeness(self.table, self.roles, self.numeric)

    def _by_options(self) -> bool | None:
        roles, options = self.roles, self.options
        if nested := list(filter(self.table.holds_series, roles.signal or self.table.notable)):
            is_matrix = nested == ["1"] and 1 < len(self.table.files) < len(self.table)
            is_labelled_by_path = roles.label and roles.label not in self.table.columns
            if is_matrix and is_labelled_by_path and not (options.id or roles.stacked):
                raise Question("It is not clear what a row is.", WHOLE_CASES, CHANNELS_OF_A_FILE)
            return False
        if options.time is not None and not options.rules_out("id"):
            if self.ids_repeat and (roles.time or options.id is not None):
                return True
            if roles.time and not roles.ids and not self.names_time:
                return True
        if roles.stacked and self.is_bare and len(self.numeric) > FEW_COLUMNS:
            return False
        if options.rules_out("id") and not options.window:
            is_narrow = len(self.numeric) <= FEW_COLUMNS or (roles.time and not roles.grid)
            if is_narrow and not self.names_time and self._likeness() is Likeness.SURE:
                raise ask_for_window(self.table, roles, options)
            return False
        return None

    def _by_names(self) -> bool | None:
        """Numbered names make a wide table, unless they may be a log's channels."""
        grid, roles = self.roles.grid, self.roles
        if self.is_bare or not (suggests_time(grid) or len(grid.get(PLAIN, ())) > 1):
            return None
        if not self.names_time:
            if self.options.window and len(self.numeric) <= MANY_COLUMNS:
                return True
            if not roles.ids and self._likeness() is Likeness.SURE:
                return None
        return self.ids_repeat and bool(roles.time) and not self.names_time

    def _by_cases(self) -> bool | None:
        if self.options.window:
            if len(self.numeric) <= MANY_COLUMNS or self.roles.time or not self.is_bare:
                return True
            down, along = evidence.smoothness(self.table, self.numeric)
            return down > along
        return True if self.ids_repeat and (self.has_own_ids or self.options.id) else None

    def _by_shape_of_files(self) -> bool:
        table, roles = self.table, self.roles
        n_rows = float(np.median(np.diff(table.starts, append=len(table))))
        has_labels = roles.label in table.own_columns
        if n_rows == 1:
            return False
        if roles.time or not roles.grid or names_channels(roles.grid):
            return True
        if has_labels and evidence.mean_run(table, str(roles.label)) < min(n_rows / 2, 10):
            return False
        is_joined_by_row = roles.label in table.joined and not evidence.is_constant(
            table, str(roles.label), RowSets.by(table, [FILE])
        )
        if has_labels or is_joined_by_row:
            return self._likeness() is not Likeness.NONE
        down, along = evidence.smoothness(table, self.numeric)
        if len(self.numeric) <= min(FEW_COLUMNS, n_rows) or down > along + 0.2:
            return True
        raise Question(
            f"It is not clear what a row is. The files have {len(table.own_columns):,} columns.",
            WHOLE_CASES,
            Choice("If a file is a case, and a row is a time point", {"id": FILE}),
            CHANNELS_OF_A_FILE,
        )

    def _by_values(self) -> bool:
        table, roles = self.table, self.roles
        if roles.ids and self.options.id is not None:
            return False
        if roles.ids and roles.time and evidence.n_distinct(table, roles.time[-1]) == 1:
            return True  # series of one point
        unclear = f"It is not clear what a row is. The columns are {listing(table.names, 12)}."
        if pair := _case_and_time(table, roles):
            raise Question(unclear, Choice("If a row is a time point", pair), WHOLE_CASES)
        is_wide = len(self.numeric) > FEW_COLUMNS and bool(roles.grid)
        if roles.label is None and not roles.ids and not is_wide:
            return True  # one recording
        if (likeness := self._likeness()) is not Likeness.NONE:
            others = [] if likeness is Likeness.SURE and not is_wide else [WHOLE_CASES]
            raise ask_for_window(table, roles, self.options, *others)
        numbered = {column for times in roles.grid.values() for column in times.values()}
        is_one_run = numbered.issuperset(self.numeric) and not names_channels(roles.grid)
        if not roles.time and (roles.ids or self.is_bare or is_one_run):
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
