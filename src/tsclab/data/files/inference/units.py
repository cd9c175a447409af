"""The unit of a time column, and numbers that stand for no data."""

import numpy as np

from tsclab.data.files.options import seconds_in
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.tables.cells import words
from tsclab.data.files.tables.table import Table

WRITTEN_CODES = (-999, -9999, -99999, -999.9, -999.25, 9999, 99999)
INTEGER_LIMITS = (-(2**15), 2**15 - 1, 2**16 - 1, -(2**31), 2**31 - 1, 2**32 - 1)
UNIX_TIMES = (9.4e8, 4.2e9)
"""The seconds from 1970 to about 2000 and 2100."""


def time_unit(table: Table, time: list[str]) -> float | None:
    """The seconds in one unit of a column, if its name says so or it holds Unix times."""
    if len(time) != 1:
        return None
    name = time[0].replace("\N{MICRO SIGN}", "u")
    if unit := seconds_in((words(name) or [""])[-1]):
        return unit
    if table.is_numeric(time[0]):
        first = table.sample(time, 1).item()
        for unit in (1.0, 1e-3, 1e-6, 1e-9):
            if UNIX_TIMES[0] < first * unit < UNIX_TIMES[1]:
                return unit
    return None


def ask_about_codes(values: np.ndarray) -> None:
    """Ask where a channel's extreme is a well-known code, far from all its other values."""
    for channel in values if values.size else ():
        for code in (np.fmin.reduce(channel), np.fmax.reduce(channel)):
            if not np.isclose(code, WRITTEN_CODES + INTEGER_LIMITS, rtol=1e-7).any():
                continue
            others = channel[(channel != code) & ~np.isnan(channel)]
            if len(others) and np.abs(others - code).min() > np.ptp(others) > 0:
                raise Question(
                    f"The value {code:.10g} may be a code for no data: it occurs "
                    f"{(channel == code).sum():,} times in a channel whose other values lie "
                    f"between {others.min():.6g} and {others.max():.6g}.",
                    Choice("If it is a gap", {"na": f"{code:.7g}" if code % 1 else f"{code:.0f}"}),
                    Choice("If it is a reading", {"na": "none"}),
                )
