"""Bring the stretches of a source to one clock."""

from dataclasses import dataclass, replace

import numpy as np

from tsclab.data.files.assembly import clock
from tsclab.data.files.assembly.stretches import Stretches
from tsclab.data.files.limits import check_values
from tsclab.data.files.schema import Schema, rate_text
from tsclab.data.files.tables.cells import counted
from tsclab.data.files.tables.table import FILE
from tsclab.data.files.tables.times import Times

FEWEST_STEPS = 20
"""A shorter stretch cannot show its own rate."""
UNITS = (1.0, 1e-3, 1e-6, 1e-9, 86400.0)
SPREADSHEET_DAYS = (30_000, 60_000)
"""A spreadsheet writes the years from 1982 to 2064 as these numbers of days."""


@dataclass
class Paced:
    """Evenly spaced series, each a whole stretch or the part of one between two pauses.

    `began` is the elapsed time of each one's first point, and `interval` the time between points.
    """

    series: list[np.ndarray]
    stretch: np.ndarray
    schema: Schema
    notes: list[str]
    began: np.ndarray | None = None
    interval: float = 1.0


def pace(stretches: Stretches, schema: Schema) -> Paced:
    """Windows, files and a given rate need one clock. Ready-cut cases only need an order."""
    values, bounds, times = stretches.values, stretches.bounds, stretches.times
    whole = np.arange(len(bounds) - 1)
    if times is None or len(whole) == values.shape[1]:
        return Paced(np.split(values, bounds[1:-1], axis=1), whole, schema, [])
    if times.are_dates:
        schema = replace(schema, time_unit=1.0)
    if schema.window or schema.rate or schema.interval or FILE in schema.id:
        return _on_one_clock(stretches, times, schema)
    position, interval, notes = clock.positions(bounds, times.elapsed)
    ends = np.cumsum(position[bounds[1:] - 1] + 1)
    if ends[-1] > len(position):
        check_values(len(values) * int(ends[-1]))
        placed = np.full((len(values), ends[-1]), np.nan)
        placed[:, np.repeat(np.r_[0, ends[:-1]], np.diff(bounds)) + position] = values
        values = placed
    if interval and (unit := schema.time_unit or _unit_of([interval], None, times.origin)):
        schema = replace(schema, rate=clock.round_rate(1 / (interval * unit)), time_unit=unit)
    return Paced(np.split(values, ends[:-1], axis=1), whole, schema, notes)


def _on_one_clock(stretches: Stretches, stamps: Times, schema: Schema) -> Paced:
    bounds, elapsed = stretches.bounds, stamps.elapsed
    cuts = _pauses(elapsed, bounds) if schema.window else bounds[:0]
    edges = np.union1d(bounds, cuts)
    stretch = np.searchsorted(bounds, edges[:-1], side="right") - 1
    times = [
        clock.spread_ties(part) if len(part) > 2 else part
        for part in np.split(elapsed, edges[1:-1])
    ]
    spans = np.array([part[-1] - part[0] for part in times])
    sizes = np.diff(edges)
    parts = np.split(stretches.values, edges[1:-1], axis=1)
    if not spans.any():
        return Paced(parts, stretch, schema, ["The clock stands still; only the order is used."])
    is_telling = (sizes > min(FEWEST_STEPS, sizes[spans > 0].max() - 1)) & (spans > 0)
    steps = np.full(len(times), np.nan)
    steps[is_telling] = [clock.usual_step(np.diff(times[i])) for i in np.flatnonzero(is_telling)]
    schema, step, notes = _settle_rate(schema, steps[is_telling], spans[is_telling], stamps.origin)
    for i in np.flatnonzero(~is_telling):
        steps[i] = np.median(np.diff(times[i])) if sizes[i] > 3 and spans[i] else step
        steps[i] = step if abs(steps[i] / step - 1) < clock.JITTER or not steps[i] else steps[i]
    check_values(len(stretches.values) * int(spans.sum() / step), "Give a lower rate.")
    n_resampled = n_gaps = 0
    for i in np.flatnonzero(spans):
        placed = clock.on_clock(parts[i], times[i], steps[i], step)
        n_resampled += placed is None
        n_gaps += 0 if placed is None else placed.shape[1] - sizes[i]
        parts[i] = clock.resample(parts[i], times[i], steps[i], step) if placed is None else placed
    if len(cuts):
        notes.append(f"The clock pauses or starts again {counted(len(cuts), 'time')}.")
    if n_gaps:
        notes.append(f"Time steps without a reading are gaps: {n_gaps:,} in all.")
    if n_resampled:
        target = rate_text(schema.rate) if schema.rate else f"a step of {step:.6g}"
        notes.append(
            f"{n_resampled:,} of {len(parts):,} series had another or an uneven rate, "
            f"and were resampled to {target}."
        )
    began = np.array([part[0] for part in times])
    return Paced(parts, stretch, schema, notes, began, step)


def _pauses(elapsed: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The points before which the clock stops for a while, or goes back."""
    steps = np.diff(elapsed)
    steps[bounds[1:-1] - 1] = 0
    longest = np.full(len(bounds) - 1, clock.longest_step(steps))
    for i in np.flatnonzero(np.diff(bounds) > FEWEST_STEPS):
        longest[i] = clock.longest_step(steps[bounds[i] : bounds[i + 1] - 1])
    doubtful = np.flatnonzero((steps > longest.min()) | (steps < 0))
    limit = longest[np.searchsorted(bounds, doubtful, side="right") - 1]
    return doubtful[(steps[doubtful] > limit) | (steps[doubtful] < 0)] + 1


def _settle_rate(
    schema: Schema, steps: np.ndarray, spans: np.ndarray, origin: float
) -> tuple[Schema, float, list[str]]:
    """The schema with its rate, and the step of that rate in the time column's unit."""
    usual = clock.common_step(steps, spans)
    unit, notes = schema.time_unit, []
    if (
        unit is None
        and (unit := _unit_of(steps.tolist(), schema.rate, origin)) == 1
        and not schema.rate
    ):
        notes.append("The times are taken to be seconds. If they are not, give the rate.")
    if unit is None and schema.rate:
        unit = 1 / (schema.rate * usual)
        notes.append(f"The usual step of the time column, {usual:.6g}, is taken to be one point.")
    if unit is None:
        interval = schema.interval or 1 / clock.round_rate(1 / usual)
        return replace(schema, interval=interval), interval, notes
    rate = schema.rate or clock.round_rate(1 / (usual * unit))
    return replace(schema, rate=rate, time_unit=unit, interval=None), 1 / (rate * unit), notes


def _unit_of(steps: list[float], rate: float | None, origin: float) -> float | None:
    """The unit of a column that names none: one that fits the rate, or seconds for fractions."""
    is_fraction = max(steps) < 0.75
    if rate is None:
        return (
            1.0 if is_fraction and not SPREADSHEET_DAYS[0] < origin < SPREADSHEET_DAYS[1] else None
        )
    misses = np.abs(np.log(np.outer(UNITS, steps) * rate)).min(axis=1)
    fits = misses.min() < (np.log(20) if is_fraction else 0.05)
    return UNITS[misses.argmin()] if fits else None
