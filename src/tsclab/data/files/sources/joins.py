"""Labels and groups from a second file, and labels that are spread over one-hot columns."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsclab.data.files.arrays import is_one_hot
from tsclab.data.files.formats import split_name
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.sources.paths import CHANNEL
from tsclab.data.files.tables.cells import counted, listing
from tsclab.data.files.tables.names import (
    ENDS,
    ROW_NUMBER,
    SPLIT,
    find_name,
    has_usual_name,
    is_bookkeeping,
    is_identifier,
)
from tsclab.data.files.tables.rows import RowSets, running_count
from tsclab.data.files.tables.table import FILE, Table
from tsclab.errors import InputError

ONE_HOT_NAME = re.compile(r"(?i)(?:label|class|target|y)[-_ =.]+(.+)")


def join(table: Table, side: Table, role: str, options: ReadOptions) -> tuple[str, str | None]:
    """Add a second file's columns. Gives the column of the `role`, and the key if there is one."""
    merge_one_hot(side, options.label if role == "label" else None, any_names=role == "label")
    key, rows = _by_id(table, side, options) or (None, _by_row(table, side, options))
    offered = [n for n in side.notable if n != key and not _is_shared(table, side, n, rows)]
    chosen = _choose(side, offered, role, options)
    for name in offered:
        is_asked = any(find_name(value, [name]) for value in (options.group, options.id) if value)
        may_be_subject = has_usual_name(name, "group") or not is_bookkeeping(name)
        if name != chosen and side.has_header and (is_asked or may_be_subject):
            table.add(name, side.coded(name)[0][rows], side.coded(name)[1])
    codes, names = side.coded(chosen)
    return table.add(role if chosen.isdecimal() else chosen, codes[rows], names), key


def merge_one_hot(table: Table, label: str | None, any_names: bool = False) -> str | None:
    """Replace columns that hold a single 1 in each row by one column of labels."""
    names = [name for name in table.notable if name in table.columns]
    if label is not None:
        columns = [table.find(name.strip()) or "" for name in label.split(",")]
        if table.find(label) or len(columns) < 2 or not all(columns):
            return None
    elif any(has_usual_name(name, "label") for name in names):
        return None
    else:
        named = (name for name in names if any_names or ONE_HOT_NAME.fullmatch(name))
        numeric = filter(table.is_numeric, named)
        columns = [name for name in numeric if np.isin(table.sample([name], 50), (0, 1)).all()]
    if len(columns) < 2 or not is_one_hot(marks := table.numbers(columns).T):
        if label is not None:
            raise InputError(f"The columns {listing(columns)} do not have a single 1 in each row.")
        return None
    classes = [match[1] if (match := ONE_HOT_NAME.fullmatch(name)) else name for name in columns]
    classes = classes if table.has_header else [str(i) for i in range(len(columns))]
    for name in columns:
        del table.columns[name]
    table.notes.append(f"The labels are one-hot, in the columns {listing(columns)}.")
    return table.add("label", marks.argmax(axis=1), np.array(classes))


def _by_id(table: Table, side: Table, options: ReadOptions) -> tuple[str, np.ndarray] | None:
    """The second file's column of ids or file names, and its row for each of the table's."""
    if len(side.names) < 2:
        return None
    pairs = [
        (name, found)
        for name in side.notable
        if side.has_header and (found := find_name(name, table.notable))
        if not has_usual_name(name, "label") and name.lower() not in SPLIT
    ]
    if pairs:  # every shared column is part of the key: subject and trial, say
        theirs = pd.MultiIndex.from_arrays([_as_keys(side, name) for name, _ in pairs])
        cases = RowSets.by(table, [found for _, found in pairs])
        ours = pd.MultiIndex.from_arrays(
            [_as_keys(table, found, cases.first) for _, found in pairs]
        )
        key = pairs[0][0]
        if theirs.is_unique or (len(side) != len(table) and len(side.files) == 1):
            return key, _look_up(side, key, theirs, ours)[cases.of_row]
        return None
    for key in side.notable[:10]:
        theirs = pd.Index(_as_keys(side, key))
        for keys, of_row in _own_ids(table, options) if theirs.is_unique else ():
            if 2 * theirs.isin(keys).sum() > len(set(keys)) > 1:
                return key, _look_up(side, key, theirs, pd.Index(keys))[of_row]
    return None


def _own_ids(table: Table, options: ReadOptions) -> Iterator[tuple[list[str], np.ndarray]]:
    """The ways in which a second file might name the table's cases."""
    usual = (n for n in table.notable if has_usual_name(n, "id") or is_identifier(n))
    for column in [*_named_ids(table, options), *usual, *table.fields]:
        if not ROW_NUMBER.fullmatch(column):
            yield _plain(table.coded(column)[1]), table.codes(column)
    if len(table.files) > 1:
        names = [file.rpartition("/")[2] for file in table.files]
        stems = [split_name(name)[0] for name in names]
        numbers = [(re.findall(r"\d+", stem) or [""])[-1] for stem in stems]
        for keys in (table.files, names, stems, numbers):
            if len(set(keys)) == len(keys):
                yield _plain(np.array(keys)), table.file_of_row


def _named_ids(table: Table, options: ReadOptions) -> list[str]:
    return [found for name in (options.id or "").split(",") if name and (found := table.find(name))]


def _as_keys(table: Table, column: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    return np.array(_plain(table.coded(column)[1]))[table.codes(column)[rows]]


def _plain(names: np.ndarray) -> list[str]:
    """Ids as two files may both mean them: 007, 7 and 7.0 are one."""
    return [re.sub(r"^0*(\d+)(\.0*)?$", r"\1", name) for name in names.astype(str).tolist()]


def _look_up(side: Table, key: str, theirs: pd.Index, ours: pd.Index) -> np.ndarray:
    kept = np.flatnonzero(~theirs.duplicated())
    if len(kept) < len(theirs):
        first = kept[theirs[kept].get_indexer(theirs)]
        for name in side.names:
            if (differs := side.coded(name)[0] != side.coded(name)[0][first]).any():
                row = differs.argmax()
                raise InputError(f"{side.place(row)} repeats a {key!r}, but with another {name!r}.")
    rows = theirs[kept].get_indexer(ours)
    if (rows < 0).any():
        missing = ["/".join(np.atleast_1d(name)) for name in ours[rows < 0]]
        raise InputError(f"It has no row for {key!r} = {listing(missing)}.")
    return kept[rows]


def _by_row(table: Table, side: Table, options: ReadOptions) -> np.ndarray:
    """The second file's row for each of the table's, where it has one per row, case or file."""
    if len(side) == len(table):
        return np.arange(len(table))
    ids = _named_ids(table, options) or [n for n in table.notable if has_usual_name(n, "id")][:1]
    for columns in (ids, [FILE]):
        if columns and len(cases := RowSets.by(table, columns)) == len(side):
            if (np.diff(cases.first) < 0).any():
                raise InputError(
                    "It has no ids, and the cases are not in the order of theirs, so its rows "
                    f"could be in either order. Give it a column {columns[0]!r}."
                )
            return cases.of_row
    channel = next((name for name in table.fields if has_usual_name(name, "stacked")), CHANNEL)
    kinds = (table.implied | table.fields).get(channel, table.files)
    kind = pd.factorize(np.array(kinds))[0][table.file_of_row]
    if (np.bincount(kind) == len(side)).all() and not table.absent:  # a file per channel
        table.fields[channel] = kinds
        return running_count(kind)
    remedy = "Give it a row for each row or case, or a column of their ids."
    if table.absent:
        remedy = "The files differ in their columns. Give a path that fits only those of series."
    raise InputError(
        f"It has {len(side):,} rows, but the data has {len(table):,} in "
        f"{counted(len(table.files), 'file')}, and none of its columns ({listing(side.names)}) "
        f"names the cases. {remedy}"
    )


def _is_shared(table: Table, side: Table, name: str, rows: np.ndarray) -> bool:
    """Whether both have a column, such as the side of a split. It must then agree."""
    found = side.has_header or name in side.fields
    if not found or not (ours := find_name(name, table.notable)) or has_usual_name(name, "label"):
        return False
    if (differs := _as_keys(side, name)[rows] != _as_keys(table, ours)).any():
        raise InputError(
            f"Its {name!r} differs from the data's at {table.place(differs.argmax())}."
        )
    return True


def _choose(side: Table, offered: list[str], role: str, options: ReadOptions) -> str:
    if role == "label" and options.label is not None:
        found = side.find(options.label) or (
            options.label in ENDS and side.names[ENDS[options.label]]
        )
        if found not in offered:
            raise InputError(f"It has no column {options.label!r}, only {listing(offered)}.")
        return str(found)
    others = ("id", "time", "group" if role == "label" else "label")
    plain = [
        name
        for name in offered
        if not any(has_usual_name(name, other) for other in others)
        and name not in side.fields
        and name.lower() not in SPLIT
        and not ROW_NUMBER.fullmatch(name.lower().replace(": ", ""))
        and not (options.group and find_name(options.group, [name]))
    ]
    usual = [name for name in offered if has_usual_name(name, role)]
    repeating = [name for name in plain if len(side.coded(name)[1]) < len(side)]
    for candidates in (usual, plain, repeating):
        if len(candidates) == 1:
            return candidates[0]
    cause = f"It is not clear which of {listing(offered)} is the {role}."
    if role != "label":
        raise InputError(f"{cause} Call that column group.")
    raise Question(
        cause, *(Choice(f"If it is {n!r}", {"label": n}) for n in (repeating or plain)[:4])
    )
