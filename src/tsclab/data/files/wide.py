"""Tables with a row per case and a column per time point."""

import re
from collections import defaultdict

import numpy as np

from tsclab.data.dataset import Series
from tsclab.data.files.cases import strip_padding
from tsclab.data.files.columns import counts_rows, is_bookkeeping
from tsclab.data.files.options import check_values
from tsclab.data.files.table import Table
from tsclab.errors import InputError

Grid = dict[str, dict[float, str]]
"""For each channel, the column of each time."""

NUMBER = re.compile(r"((?:^-)?\d+(?:[.,]\d+)?(?:e-\d+)?)")
DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+.*|\d+[-/:]\d+[\d:. ]*")
TIME_STEM = re.compile(r"(.*[\W_\d])?(t|time|timepoint|step|att|point|sample)[\W_]*")
CHANNEL_STEM = re.compile(r"(ch|chan|channel|dim|sensor|electrode|eeg|emg|lead)[\W_]*")
MOST_CHANNELS = 32


def numbered_columns(columns: list[str]) -> Grid:
    """The columns whose names count time: t0, t1, ... or x_0, y_0, x_1, ... or dates."""
    families: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
    dates = []
    for column in columns:
        if DATE.fullmatch(column):
            dates.append(column)
        elif len(parts := NUMBER.split(column.casefold())) > 1 and not is_bookkeeping(column):
            families[tuple(parts[::2])][column] = parts
    grid: Grid = defaultdict(dict)
    if dates:  # only dates that start with the year sort as text; others keep the file's order
        is_iso = all(re.match(r"\d{4}-\d\d", date) for date in dates)
        grid[""] = dict(enumerate(sorted(dates) if is_iso else dates))
    for family in families.values():
        levels = [len(set(part)) for part in zip(*family.values(), strict=True)]
        clock = max(range(len(levels) - 2, 0, -2), key=levels.__getitem__)
        for column, parts in family.items():
            channel = grid["".join(parts[:clock] + parts[clock + 1 :])]
            time = float(parts[clock].replace(",", "."))
            if channel.setdefault(time, column) != column:
                raise InputError(f"The columns {channel[time]!r} and {column!r} name one time.")
    longest = max(map(len, grid.values()), default=0)
    return {name: times for name, times in grid.items() if 2 * len(times) > longest}


def names_time(grid: Grid) -> bool:
    """Whether numbered columns are called time points, as t0, t1, t2 are."""
    return any(TIME_STEM.fullmatch(stem) and len(times) > 1 for stem, times in grid.items())


def suggests_time(grid: Grid) -> bool:
    """Whether numbered columns are called time points, or are too many to be channels."""
    many = (stem for stem, times in grid.items() if len(times) > MOST_CHANNELS)
    return names_time(grid) or any(not CHANNEL_STEM.fullmatch(stem) for stem in many)


def read_wide(table: Table, grid: Grid) -> tuple[Series, list[str]]:
    """The series, and the columns that they came from."""
    times = sorted({time for channel in grid.values() for time in channel})
    check_values(len(table.frame) * len(grid) * len(times))
    X = np.full((len(table.frame), len(grid), len(times)), np.nan)
    for i, channel in enumerate(grid.values()):
        X[:, i, np.searchsorted(times, list(channel))] = table.numbers(list(channel.values()))
    used = [channel[time] for channel in grid.values() for time in sorted(channel)]
    if len(grid) == 1 and counts_rows(X[:, 0]):
        X, used = X[:, :, 1:], used[1:]
    return strip_padding(X), used
