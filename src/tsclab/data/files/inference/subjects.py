"""The column of subjects, whose cases must stay in one fold."""

from tsclab.data.files.inference import evidence
from tsclab.data.files.inference.roles import Roles
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.sources.paths import FOLDER
from tsclab.data.files.tables.cells import key, listing
from tsclab.data.files.tables.names import ROW_NUMBER, has_usual_name
from tsclab.data.files.tables.rows import RowSets
from tsclab.data.files.tables.table import Table

FEWEST_SUBJECTS = 3


def find_subject(
    table: Table,
    roles: Roles,
    spare: list[str],
    rows: RowSets,
    options: ReadOptions,
    notes: list[str],
) -> str | None:
    """The column that has a subject's name or, failing that, the values of one."""
    if options.group is not None:
        return roles.group
    if roles.group and _n_groups(table, roles, roles.group) > 1:
        candidates = [roles.group]
    else:
        named = [column for column in roles.ids if has_usual_name(column, "group")]
        is_log = bool(options.window) and len(rows) < len(table)
        candidates = [c for c in named or spare[:64] if _repeats(table, roles, c, rows, is_log)]
    if len(candidates) > 1:
        raise Question(
            f"{listing(candidates)} could each be a subject, whose cases must stay in one fold.",
            *(Choice(f"If it is {name!r}", {"group": name}) for name in candidates[:4]),
            Choice("If none is", {"group": "none"}),
        )
    _ask_about_folders(table, roles, next(iter(candidates), None))
    if candidates:
        notes.append(
            f"The column {candidates[0]!r} looks like a subject, so cases are grouped by it and "
            "each group stays in one fold. Set group to none to turn that off."
        )
    return next(iter(candidates), None)


def _ask_about_folders(table: Table, roles: Roles, subject: str | None) -> None:
    """Files that differ only in their folder may be of different subjects or sensors."""
    folders = table.implied.get(FOLDER, [])
    if not 1 < len(set(folders)) < len(folders) or set(table.fields) - {"split", "subject"}:
        return
    known = [table.coded(c)[0][table.starts] for c in (roles.label, subject, roles.split) if c]
    if not known or len(set(zip(folders, *known, strict=True))) == len(
        set(zip(*known, strict=True))
    ):
        return
    choices = [] if subject else [Choice("If they are subjects", {"group": FOLDER})]
    raise Question(
        f"It is not clear what the folders {listing(dict.fromkeys(folders))} stand for. If they "
        "are sensors, read one of them, or write {channel} for them in the path.",
        *choices,
        Choice("If they mean nothing", {"group": subject or "none"}),
    )


def _n_groups(table: Table, roles: Roles, column: str) -> int:
    """The number of values, if the column sorts cases into groups other than the classes."""
    n_values = evidence.n_distinct(table, column)
    if roles.label is None or n_values != evidence.n_distinct(table, roles.label):
        return n_values
    is_label = evidence.n_pairs(table.coded(column)[0], table.coded(roles.label)[0]) == n_values
    return 0 if is_label else n_values


def _repeats(table: Table, roles: Roles, column: str, rows: RowSets, is_log: bool) -> bool:
    """Whether a column has a few values, each of which holds for whole cases or long runs."""
    if ROW_NUMBER.fullmatch(key(column)) or has_usual_name(column, "time"):
        return False
    if not evidence.is_whole(table, column):
        return False
    if not evidence.is_constant(table, column, rows) and not (
        is_log and evidence.has_long_runs(table, column)
    ):
        return False
    fewest = 2 if is_log and not table.has_header else FEWEST_SUBJECTS
    most = len(table) / 20 if is_log else len(rows) / 2
    return table.coded(column)[0].min() >= 0 and fewest <= _n_groups(table, roles, column) <= most
