"""From the times of readings to evenly spaced points."""

import numpy as np

STEP_TOLERANCE = 0.05
"""In ready-cut cases, a clock is regular if no step is further than this from a whole number."""
JITTER = 0.25
"""In a recording, a reading this close to a step of the clock is left as it is."""
SAME_RATE = 0.02
PAUSE = 3.5
"""A step this many times as long as nine in ten steps is a pause."""


def positions(bounds: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, float | None, list[str]]:
    """Where each reading goes in its case, the step if the clock is regular, and notes.

    On a regular clock, a skipped step is a gap. Otherwise only the order of the readings counts.
    """
    is_first = np.zeros(len(times), dtype=bool)
    is_first[bounds[:-1]] = True
    steps = np.ones(len(times), dtype=np.int64)
    elapsed = np.diff(times)[~is_first[1:]]
    interval, notes = None, []
    if len(elapsed):
        ticks = elapsed / np.quantile(elapsed, 0.5, method="lower")
        whole = np.maximum(np.rint(ticks), 1)
        if np.abs(ticks - whole).max() > STEP_TOLERANCE or whole.mean() > 2:
            notes.append("The times are unevenly spaced; only their order is used.")
        elif whole.max() > 1 and not _share_a_clock(np.diff(bounds) - 1, whole):
            notes.append("The cases are sampled at different rates; only the order is used.")
        else:
            steps[~is_first] = whole
            interval = elapsed.sum() / whole.sum()
            if skipped := (whole - 1).sum():
                notes.append(f"Time steps without a reading are gaps: {skipped:,.0f} in all.")
    reached = np.cumsum(steps)
    return reached - np.repeat(reached[bounds[:-1]], np.diff(bounds)), interval, notes


def longest_step(steps: np.ndarray) -> float:
    """The longest step from one reading to the next that is no pause."""
    forward = steps[:: 1 + 2 * (len(steps) // 10**6)]
    forward = forward[forward > 0]
    return PAUSE * float(np.quantile(forward, 0.9, method="lower")) if len(forward) else np.inf


def usual_step(steps: np.ndarray) -> float:
    """The mean step, but on a regular clock without those that skip a reading."""
    median = np.median(steps[:: 1 + 2 * (len(steps) // 10**6)])
    is_single = np.abs(steps - median) <= 0.55 * median
    if is_single.mean() > 0.7 and median > 0:
        whole = np.maximum(np.rint(steps / steps[is_single].mean()), 1)
        return float(steps.sum() / whole.sum())
    return float(steps.mean())


def common_step(steps: np.ndarray, durations: np.ndarray) -> float:
    """The slowest clock that a tenth of the recorded time has.

    A faster one would make up points, and their smoothness would tell how each was recorded.
    """
    slow = np.quantile(steps, 0.9, weights=durations, method="inverted_cdf")
    is_near = np.abs(steps / slow - 1) < 0.1
    return float(
        np.quantile(steps[is_near], 0.5, weights=durations[is_near], method="inverted_cdf")
    )


def round_rate(rate: float) -> float:
    """A measured rate as the round one that was meant: 20 for 19.998, or 1/60."""
    value = rate if rate >= 1 else 1 / rate
    nearest = (float(f"{value:.{digits}g}") for digits in (2, 3, 6))
    value = next(near for near in nearest if abs(near / value - 1) < 1e-3)
    return value if rate >= 1 else 1 / value


def spread_ties(times: np.ndarray) -> np.ndarray:
    """Space out readings that share a time stamp, as when a fast sensor's log has whole seconds."""
    firsts = np.flatnonzero(np.diff(times, prepend=-np.inf) > 0)
    if len(firsts) == len(times) or len(firsts) < 2:
        return times
    sizes = np.diff(firsts, append=len(times))
    tick = np.median(np.diff(times[firsts]))
    spans = np.minimum(np.diff(times[firsts], append=np.inf), tick)
    room = np.maximum(sizes, np.median(sizes))
    rank = np.arange(len(times)) - np.repeat(firsts, sizes).astype(float)
    rank[: sizes[0]] += room[0] - sizes[0]  # the log began within its first tick
    return times + rank * np.repeat(spans / room, sizes)


def on_clock(values: np.ndarray, times: np.ndarray, own: float, step: float) -> np.ndarray | None:
    """Readings that keep to a clock, with gaps for those skipped. None if they do not."""
    ticks = np.diff(times) / own
    whole = np.rint(ticks)
    if abs(own / step - 1) > SAME_RATE or (np.abs(ticks - whole) > JITTER).any() or 0 in whole:
        return None
    if (whole == 1).all():
        return values
    placed = np.full((len(values), int(whole.sum()) + 1), np.nan)
    placed[:, np.cumsum(np.r_[0, whole]).astype(int)] = values
    return placed


def resample(values: np.ndarray, times: np.ndarray, own: float, step: float) -> np.ndarray:
    """Readings at even steps: interpolated, and low-pass filtered where the step is longer."""
    factor = int(np.ceil(step / own - 0.1)) or 1
    n_points = max(1, round((times[-1] - times[0] + own) / step - 1e-6))
    grid = times[0] + np.arange(n_points * factor) * (step / factor)
    resampled = np.full((len(values), n_points), np.nan)
    for row, channel in zip(resampled, values, strict=True):
        is_known = ~np.isnan(channel)
        if not is_known.any():
            continue
        fine = np.interp(grid, times[is_known], channel[is_known])
        if factor > 1 and len(fine) > 1:
            from scipy.signal import resample_poly

            fine = resample_poly(fine - fine.mean(), 1, factor, padtype="antireflect") + fine.mean()
        row[:] = fine
        if not is_known.all():
            row[np.interp(grid[::factor], times, is_known) == 0] = np.nan
    return resampled


def _share_a_clock(n_steps: np.ndarray, whole: np.ndarray) -> bool:
    """Whether every case of some length takes the usual step at least once."""
    n_steps = n_steps[n_steps > 0]
    least = np.minimum.reduceat(whole, np.cumsum(n_steps) - n_steps)
    return bool(((least == 1) | (n_steps < 3)).all())
