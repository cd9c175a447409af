"""The columns of a wide table whose names count time."""

import re
from collections import defaultdict
from operator import itemgetter

from tsclab.data.files.options import duration
from tsclab.data.files.tables.names import is_bookkeeping
from tsclab.errors import InputError

Grid = dict[tuple[str, str], dict[float, str]]
"""For each channel, known by the text before and after its number, the column of each time."""

PLAIN = ("", "")
"""The channel of the columns whose names are nothing but numbers or dates."""

NUMBER = re.compile(r"((?:^-)?\d+(?:[.,]\d+)?(?:e-\d+)?)")
DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+.*|\d+[-/:]\d+[\d:. ]*")
TIME_WORD = re.compile(r"(?i)(^|(?<=[\W_\d]))(t|ts|time|timepoint|step|att|point|sample)[\W_]*$")
CHANNEL_WORD = re.compile(
    r"(?i)[\W_]*(ch|chan|channel|dim|sensor|electrode|eeg|emg|lead|track)[\W_]*"
)
MOST_CHANNELS = 32


def numbered_columns(columns: list[str]) -> Grid:
    """The columns whose names count time: t0, t1, ... or x_0, y_0, x_1, ... or dates."""
    families: dict[str, list[str]] = defaultdict(list)
    dates = []
    for column in columns:
        stem = column.rstrip("0123456789")
        if stem.isalpha() or not stem:  # the usual case, and a quick one
            family = f"{stem}0" if stem != column else ""
        elif DATE.fullmatch(column):
            dates.append(column)
            continue
        else:
            family = NUMBER.sub("0", column)
        if "0" in family:
            families[family.casefold()].append(column)
    grid: Grid = defaultdict(dict)
    if dates:  # only dates that start with the year sort as text; others keep the file's order
        is_iso = all(re.match(r"\d{4}-\d\d", date) for date in dates)
        grid[PLAIN] = dict(enumerate(sorted(dates) if is_iso else dates))
    for members in families.values():
        if not is_bookkeeping(members[0]):
            _add_family(grid, members)
    longest = max(map(len, grid.values()), default=0)
    return {name: times for name, times in grid.items() if 2 * len(times) > longest}


def names_time(grid: Grid) -> bool:
    """Whether numbered columns are called time points, as t0, t1 or 0 min, 10 min are."""
    runs = (around for around, times in grid.items() if len(times) > 1)
    return any(TIME_WORD.search(before) or duration(f"{before}1{after}") for before, after in runs)


def names_channels(grid: Grid) -> bool:
    """Whether numbered columns are called channels, as ch1, ch2, ch3 are."""
    return any(CHANNEL_WORD.fullmatch(before) for before, _ in grid)


def suggests_time(grid: Grid) -> bool:
    """Whether numbered columns are called time points, or are too many to be channels."""
    is_long = any(len(times) > MOST_CHANNELS for times in grid.values())
    return names_time(grid) or (is_long and not names_channels(grid))


def channels_of(grid: Grid) -> dict[str, list[str]]:
    """Each channel's name, and its column for each time that any channel has."""
    times = sorted(set().union(*grid.values()))
    names = [
        (TIME_WORD.sub("", a).rstrip("_-. ([") + b.rstrip(")]")).strip("_-. ") for a, b in grid
    ]
    if len(set(names)) < len(names) or (len(names) > 1 and "" in names):
        names = ["".join(around) for around in grid]
    return {
        name: [columns.get(time, "") for time in times]
        for name, columns in zip(names, grid.values(), strict=True)
    }


def _add_family(grid: Grid, members: list[str]) -> None:
    """Of several numbers in a name, time is the one called so, or else the one of most values."""
    first = NUMBER.split(members[0])
    if len(first) == 3:
        start, stop = len(first[0]), len(first[2])
        times = [float(name[start : len(name) - stop].replace(",", ".")) for name in members]
        entries = {(first[0], first[2]): list(zip(times, members, strict=True))}
    else:
        parts = [NUMBER.split(name) for name in members]

        def likeness(i: int) -> tuple[bool, bool, bool, int]:
            levels = len(set(map(itemgetter(i), parts)))
            is_time, is_channel = (
                TIME_WORD.search(first[i - 1]),
                CHANNEL_WORD.fullmatch(first[i - 1]),
            )
            return levels > 1, bool(is_time), not is_channel, levels

        at = max(range(len(first) - 2, 0, -2), key=likeness)
        entries = defaultdict(list)
        for name, pieces in zip(members, parts, strict=True):
            pieces[::2] = first[::2]
            around = "".join(pieces[:at]), "".join(pieces[at + 1 :])
            entries[around].append((float(pieces[at].replace(",", ".")), name))
    for around, pairs in entries.items():
        channel = grid[around]
        for time, name in pairs:
            if channel.setdefault(time, name) != name:
                raise InputError(f"The columns {channel[time]!r} and {name!r} name one time.")
