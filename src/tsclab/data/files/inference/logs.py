"""Tell a continuous log from a table of cases, and say how to cut it."""

from enum import Enum
from typing import Any

import numpy as np

from tsclab.data.files.assembly.windows import sensible_window
from tsclab.data.files.inference import evidence
from tsclab.data.files.inference.roles import Roles
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.tables.cells import counted
from tsclab.data.files.tables.grid import names_channels
from tsclab.data.files.tables.rows import RowSets
from tsclab.data.files.tables.table import Table

FEWEST_ROWS = 50
SHORTEST_RUN = 10
FEW_COLUMNS = 8


class Likeness(Enum):
    """How much a table looks like a continuous log."""

    NONE, LIKELY, SURE = range(3)


def log_likeness(table: Table, roles: Roles, numeric: list[str]) -> Likeness:
    """In a log, labels come in runs, and the columns are sensors and not time points.

    Then the values are smoother down the rows than along them, or a clock runs down the rows.
    """
    if len(table) < FEWEST_ROWS or not numeric:
        return Likeness.NONE
    if roles.label and evidence.mean_run(table, roles.label) < SHORTEST_RUN:
        return Likeness.NONE
    down, along = evidence.smoothness(table, numeric)
    is_few = len(numeric) <= FEW_COLUMNS and not roles.ids
    counters = [name for name in numeric[:3] if evidence.rises(table, name)]
    has_clock = any(evidence.rises(table, name) for name in roles.time[-1:]) or (
        bool(counters) and not evidence.counts_rows(table, numeric)
    )
    if down > max(0.5, along) or (is_few and has_clock):
        return Likeness.SURE
    return Likeness.LIKELY if is_few or roles.time else Likeness.NONE


def stretch_rows(table: Table, roles: Roles) -> RowSets:
    """The runs of rows that share a file, ids, subject and label."""
    columns = filter(None, [*roles.ids, roles.group, roles.label])
    return RowSets.runs(len(table), table.file_of_row, *(table.coded(c)[0] for c in columns))


def ask_for_window(table: Table, roles: Roles, options: ReadOptions, *others: Choice) -> Question:
    """The question for a log, with a window that suits it."""
    owners = RowSets.by(table, [*roles.ids, *filter(None, [roles.group])])
    order = np.argsort(owners.of_row, kind="stable")
    labels = table.coded(roles.label)[0] if roles.label else np.zeros(len(table), dtype=int)
    runs = RowSets.runs(len(table), *(c[order] for c in (owners.of_row, table.file_of_row, labels)))
    n_kinds = evidence.n_distinct(table, roles.stacked) if roles.stacked else 1
    window = sensible_window(runs.sizes / n_kinds, labels[order][runs.first])
    advice: dict[str, Any] = {"id": None} if options.rules_out("id") else {}
    choices = [Choice(f"To cut it into cases of {window:,} points", advice | {"window": window})]
    if roles.group and not roles.ids and not len(owners.changes(labels)) and len(owners) > 2:
        choices.append(Choice(f"If each {roles.group!r} is one case", {"id": roles.group}))
    may_be_cases = roles.grid and not names_channels(roles.grid) and roles.label in table.implied
    hint = " If each column is a case, transpose the table." if may_be_cases else ""
    return Question(
        f"It looks like a continuous recording: {counted(len(table), 'row')}, each a time point. "
        f"A window is a number of points, or a duration such as 5s.{hint}",
        *choices,
        *others,
    )
