"""From time stamps to positions in a series."""

import re

import numpy as np
import pandas as pd

from tsclab.data.files.cells import parse_numbers, shorten
from tsclab.errors import InputError

STEP_TOLERANCE = 0.05
DAY_AND_MONTH = re.compile(r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b,?(.*)")
CLOCK = re.compile(r"(\d+ days? )?\d+:\d\d(:\d\d(\.\d+)?)?")


def parse_times(stamps: pd.Series, unit: str, decimal: str = ".") -> np.ndarray:
    """Numbers, dates or clock times as floats that sort alike. Errors cite the index."""
    codes, distinct = pd.factorize(stamps)
    if (codes < 0).any():
        raise InputError(f"{unit} {stamps.index[codes.argmin()]} has no time.")
    times = pd.Series(distinct)
    if times.dtype.kind not in "iufmM":
        times = _from_text(times.astype(str).str.strip(), decimal)
    is_bad = (times.isna() | times.isin([np.inf, -np.inf])).to_numpy()[codes]
    if is_bad.any():
        row = is_bad.argmax()
        raise InputError(
            f"{unit} {stamps.index[row]}: the time {shorten(str(stamps.iloc[row]))!r} is not "
            "written like the others. Write numbers, or dates like 2024-01-31 14:05:00."
        )
    since_first = times - times.min()  # before the cast, which would round nanoseconds
    if since_first.dtype.kind == "m":
        since_first = since_first.dt.total_seconds()
    return since_first.to_numpy(float)[codes]


def positions(case: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Where each reading goes in its series, for readings sorted by case and then by time.

    On a regular clock, a skipped step is a gap. Otherwise only the order of the readings counts.
    """
    is_first = np.r_[True, case[1:] != case[:-1]]
    steps = np.ones(len(case), dtype=np.int64)
    elapsed = np.diff(time)[~is_first[1:]]
    notes = []
    if len(elapsed):
        ticks = elapsed / np.quantile(elapsed, 0.5, method="lower")
        whole = np.maximum(np.rint(ticks), 1)
        if np.abs(ticks - whole).max() > STEP_TOLERANCE or whole.mean() > 2:
            notes.append("The times are unevenly spaced; only their order is used.")
        elif whole.max() > 1 and _share_a_clock(case, is_first, whole):
            steps[~is_first] = whole
            notes.append(f"Time steps without a reading are gaps: {(whole - 1).sum():,.0f} in all.")
        elif whole.max() > 1:
            notes.append("The cases are sampled at different rates; only the order is used.")
    reached = np.cumsum(steps)
    return reached - np.maximum.accumulate(np.where(is_first, reached, 0)), notes


def _share_a_clock(case: np.ndarray, is_first: np.ndarray, whole: np.ndarray) -> bool:
    """Whether every case of some length takes the usual step at least once."""
    steps = pd.Series(whole).groupby(case[~is_first]).agg(["min", "size"])
    return bool(((steps["min"] == 1) | (steps["size"] < 3)).all())


def _from_text(text: pd.Series, decimal: str) -> pd.Series:
    numbers, is_bad = parse_numbers(text, decimal)
    if not is_bad[0]:
        return pd.Series(numbers)
    if CLOCK.fullmatch(text[0]):
        return pd.to_timedelta(
            text.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True), errors="coerce"
        )
    if re.match(r"\d{4}\D", text[0]):
        return pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    if not DAY_AND_MONTH.match(text[0]):
        return pd.to_datetime(text, format="mixed", utc=True, errors="coerce")
    return _day_or_month_first(text)


def _day_or_month_first(text: pd.Series) -> pd.Series:
    """Dates like 31/01/2024, in the one order that fits them all."""
    first, second, year, rest = (part for _, part in text.str.extract(DAY_AND_MONTH).items())
    clock = pd.to_datetime("1970-01-01 " + rest, format="mixed", utc=True, errors="coerce")
    date = year.str.rjust(3, "0").str.rjust(4, "2") + "-" + first + "-" + second
    one, other = (
        pd.to_datetime(date, format=order, errors="coerce") + (clock - pd.Timestamp(0, tz="UTC"))
        for order in ("%Y-%d-%m", "%Y-%m-%d")
    )
    if one.count() != other.count():
        return max(one, other, key=pd.Series.count)
    if one.count() == len(text) and not (one - one[0]).equals(other - other[0]):
        raise InputError(
            f"Dates such as {text[(one != other).idxmax()]!r} may have the day or the month "
            "first. Write them like 2024-01-31 14:05:00."
        )
    return one
