"""Where the labels are, if no column is named so."""

import re

from tsclab.data.files.inference.evidence import is_whole, mean_run, n_distinct
from tsclab.data.files.inference.logs import SHORTEST_RUN
from tsclab.data.files.inference.roles import Roles
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.sources.paths import FOLDER, STEM
from tsclab.data.files.tables.cells import is_number, listing, natural
from tsclab.data.files.tables.names import is_bookkeeping
from tsclab.data.files.tables.table import SAMPLE, Table

MOST_CLASSES = 100
FEWEST_TO_DOUBT = 8
NUMBERED = re.compile(r"\d.*[\W_]|[\W_].*\d")
"""A name such as walk_2 holds more than a class."""
WAYS_TO_LABEL = (
    "Name a column of classes with the option label, or a second file with labels. "
    "For a file or folder per class, give a path with a field, such as data/{label}/*.csv."
)


def label_of_format(table: Table, roles: Roles, notes: list[str]) -> str | None:
    """The labels by a format's own rule, or by the names of folders or files, if that is sure."""
    column = table.default_label
    if column in roles.rest and column is not None:
        if not column.isdecimal():
            return column
        if _is_first(table, roles) and not _in_paths(table) and len(table.own_columns) > 1:
            notes.append("There is no header, and the labels are in the first column.")
            return column
    in_paths = _in_paths(table)
    if len(in_paths) != 1 or _in_columns(table, roles) or set(table.fields) & set(roles.rest):
        return None
    names = table.coded(in_paths[0])[1]
    if in_paths == [FOLDER]:  # walk_1, walk_2 and run_1 may be two classes or three
        n_words = len({name.rstrip("0123456789") for name in names})
        is_plain = n_words in (1, len(names)) and not any("/" in name for name in names)
    else:
        is_plain = not any(re.search(r"[\W_]", name) for name in names)
    if not is_plain:
        return None
    notes.append(
        f"The labels are the names of the {'folders' if in_paths == [FOLDER] else 'files'}."
    )
    return in_paths[0]


def label_choices(table: Table, roles: Roles) -> Question:
    """The question that names the places where the labels might be."""
    fields = [name for name in table.fields if name in roles.rest and n_distinct(table, name) > 1]
    columns = _in_columns(table, roles)
    places = {name: f"the field {name!r}" for name in fields}
    places |= {name: f"column {name if name.isdecimal() else repr(name)}" for name in columns}
    if all(map(table.is_numeric, columns)):
        whole = [n for n in _in_paths(table) if not any(map(NUMBERED.search, table.implied[n]))]
        places |= {name: f"each file's {name}" for name in whole}
    choices = [
        Choice(f"If {place} holds them ({_some(table, name)})", {"label": name})
        for name, place in list(places.items())[:4]
    ]
    cause = "It does not say where its labels are."
    if table.has_header:
        cause = f"No column is named label, class or target: {listing(table.names)}."
    if len(table.files) > 1 and not columns:
        cause += (
            f" If a part of a path such as {table.files[0]!r} is the class, write {{label}} for "
            "it, and * for what else varies. For a second file of labels, give the option labels."
        )
    elif not choices:
        cause = f"{cause if table.has_header else 'It is unlabelled.'} {WAYS_TO_LABEL}"
    return Question(cause, *choices)


def _some(table: Table, column: str) -> str:
    return listing(sorted(table.coded(column)[1], key=natural), 6)


def _in_paths(table: Table) -> list[str]:
    """Of the folders' and the files' names, those that could be classes."""
    folders, stems = (table.implied.get(name, []) for name in (FOLDER, STEM))
    found = [FOLDER] if len(set(folders)) > 1 and all(folders) else []
    if found:  # a first word that recurs across the folders is their rival
        stems = [re.split(r"[\W_]", stem)[0] for stem in stems]
    n_stems = len(set(stems)) if all(stems) else 0
    repeats_folder = len(set(zip(folders, stems, strict=True))) == len(set(folders))
    adds_nothing = found and (repeats_folder or n_stems == len(stems) or all(map(is_number, stems)))
    if 1 < n_stems <= max(20, len(stems) / 2) and not adds_nothing:
        found.append(STEM)
    return [name for name in found if name not in table.names]


def _in_columns(table: Table, roles: Roles) -> list[str]:
    """The columns whose values could be classes. Text is surer than numbers."""
    own, rest = table.own_columns, set(roles.rest) - set(roles.signal)
    ends = (own[0], own[-1]) if len(table.files) == 1 else ()
    found = [
        name
        for name in table.notable[:100] + table.notable[100:][-50:]
        if name in rest and name in table.columns and not is_bookkeeping(name)
        if _could_be_classes(table, name)
        if name in ends or not table.is_numeric(name) or mean_run(table, name) >= SHORTEST_RUN
    ]
    return [name for name in found if not table.is_numeric(name)] or found


def _could_be_classes(table: Table, column: str) -> bool:
    if not is_whole(table, column) or len(table.columns[column][:SAMPLE].unique()) > 1000:
        return False
    most = len(table) if len(table) < FEWEST_TO_DOUBT else min(MOST_CLASSES, len(table) / 2)
    return 1 < n_distinct(table, column) <= most


def _is_first(table: Table, roles: Roles) -> bool:
    """Whether a file without a header has the UCR archive's layout."""
    first, last = table.own_columns[0], table.own_columns[-1]
    is_archived = all(re.search(r"_(TRAIN|TEST)\b", file) for file in table.files)
    if len(table) < FEWEST_TO_DOUBT or (is_archived and is_whole(table, first)):
        return True
    if not is_whole(table, first) or n_distinct(table, first) > len(table) * 0.75:
        return False
    if not table.is_numeric(first):
        return True
    if any(not table.is_numeric(name) for name in [*table.own_columns[1:4], last]):
        return False
    is_rival = _could_be_classes(table, last) and not table.columns[last].null_count
    return not is_rival or n_distinct(table, last) > n_distinct(table, first)
