"""Time stamps as numbers."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsclab.data.files.tables.cells import is_text, parse_numbers, shorten
from tsclab.data.files.tables.columns import Cells, whole
from tsclab.errors import InputError

DAY_AND_MONTH = r"^(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<year>\d{4}|\d\d)\b,? *(?P<clock>.*)"
CLOCK = re.compile(r"(\d+ days? )?\d+:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?")
PLAIN_TYPES = (pa.int64(), pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC"))


class Times(NamedTuple):
    """What has elapsed since the earliest time: seconds for dates, else the column's own unit."""

    elapsed: np.ndarray
    origin: Any

    @property
    def are_dates(self) -> bool:
        """Whether the stamps were dates or times of day."""
        return isinstance(self.origin, pd.Timestamp | pd.Timedelta)

    def stamps(self, elapsed: np.ndarray) -> np.ndarray:
        """Elapsed times as the source would write them."""
        if self.are_dates:
            return np.asarray(self.origin + pd.to_timedelta(elapsed, unit="s").round("us"))
        if isinstance(self.origin, np.integer):
            return self.origin + np.rint(elapsed).astype(np.int64)
        return np.round(self.origin + elapsed, 9)


def parse_times(stamps: Cells, place: Callable[[int], str], decimal: str = ".") -> Times:
    """Numbers, dates or times of day. `place` names a row in a message."""
    if stamps.null_count:
        raise InputError(f"{place(pc.index(stamps.is_null(), True).as_py())} has no time.")
    times = _parsed(stamps, decimal)
    is_bad = (times.isna() if times.dtype.kind in "mM" else ~np.isfinite(times)).to_numpy()
    if is_bad.any():
        row = int(is_bad.argmax())
        raise InputError(
            f"{place(row)}: the time {shorten(str(stamps[row]))!r} is not written like the "
            "others. Write numbers, or dates like 2024-01-31 14:05:00."
        )
    origin = times.min()
    elapsed = (times - origin).to_numpy()  # before the cast, which would round nanoseconds
    if elapsed.dtype.kind == "m":
        return Times(elapsed / np.timedelta64(1, "s"), origin)
    return Times(elapsed.astype(float, copy=False), origin)


def _parsed(stamps: Cells, decimal: str) -> pd.Series:
    if pa.types.is_timestamp(stamps.type) or pa.types.is_duration(stamps.type):
        return stamps.to_pandas()
    if pa.types.is_floating(stamps.type):
        return stamps.to_pandas().astype(float)
    stamps = stamps if is_text(stamps) else stamps.cast(pa.string())
    for kind in PLAIN_TYPES:
        with suppress(pa.ArrowInvalid):
            stamps[:100].cast(kind)  # a cast that fails is slow to do so
            if decimal == "." or kind != pa.float64():
                return stamps.cast(kind).to_pandas()
    text = pc.utf8_trim_whitespace(whole(stamps))
    if not parse_numbers(text[:1], decimal)[1][0]:
        return pd.Series(parse_numbers(text, decimal)[0])
    first = text[0].as_py()
    if CLOCK.fullmatch(first):
        return _times_of_day(text)
    if re.match(DAY_AND_MONTH, first):
        return _day_or_month_first(text)
    text = pc.replace_substring_regex(text, r"(:\d\d),(\d)", r"\1.\2")
    written = "ISO8601" if re.match(r"\d{4}\D\d", first) else "mixed"
    return pd.to_datetime(text.to_pandas(), format=written, utc=True, errors="coerce")


def _times_of_day(text: pa.Array) -> pd.Series:
    codes, distinct = pd.factorize(pc.replace_substring(text, ",", ".").to_pandas())
    clock = pd.Series(distinct).str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
    if clock.str.contains(r"(?i)[ap]m|z$|[-+]\d\d:?\d\d$|utc").any():
        dates = pd.to_datetime("1970-01-01 " + clock, format="mixed", utc=True, errors="coerce")
        return pd.Series((dates - pd.Timestamp(0, tz="UTC")).to_numpy()[codes])
    return pd.Series(
        pd.to_timedelta(clock.replace("", "0:00:00"), errors="coerce").to_numpy()[codes]
    )


def _day_or_month_first(text: pa.Array) -> pd.Series:
    """Dates like 31/01/2024, in the one order that fits them all."""
    a, b, year, clock = pc.extract_regex(text, DAY_AND_MONTH).flatten()
    year = pc.utf8_lpad(pc.utf8_lpad(year, 3, "0"), 4, "2")
    days = pc.binary_join_element_wise(year, a, b, pa.scalar("-", a.type)).to_pandas()
    since_midnight = _times_of_day(clock.fill_null("?"))
    one, other = (
        pd.to_datetime(days, format=order, errors="coerce") + since_midnight
        for order in ("%Y-%d-%m", "%Y-%m-%d")
    )
    if one.count() != other.count():
        return max(one, other, key=pd.Series.count)
    if one.count() == len(text) and not (one - one[0]).equals(other - other[0]):
        raise InputError(
            f"Dates such as {text[int((one != other).argmax())].as_py()!r} may have the day or "
            "the month first. Write them like 2024-01-31 14:05:00."
        )
    return one
