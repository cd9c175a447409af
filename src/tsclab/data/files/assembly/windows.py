"""Cases from evenly spaced series: each whole, or cut into windows."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tsclab.data.dataset import Places, Series
from tsclab.data.files.arrays import strip_padding
from tsclab.data.files.assembly.pacing import Paced, pace
from tsclab.data.files.assembly.stretches import Stretches
from tsclab.data.files.limits import check_values
from tsclab.data.files.options import duration
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.reading import Reading
from tsclab.data.files.schema import Schema
from tsclab.data.files.tables.cells import listing
from tsclab.errors import InputError


def make_cases(stretches: Stretches, schema: Schema, name: str) -> Reading:
    """The cases that a schema makes of some stretches."""
    X: Series
    if schema.window or stretches.times or np.ptp(np.diff(stretches.bounds)):
        paced = pace(stretches, schema)
        X, schema, notes = paced.series, paced.schema, paced.notes
    else:
        shape = len(stretches.values), len(stretches.bounds) - 1, -1
        X, notes = stretches.values.reshape(shape).swapaxes(0, 1), []
    X = strip_padding(X) if stretches.is_padded else X
    if schema.window:
        return _cut(stretches, replace(paced, series=list(X)), name)
    return Reading(X, stretches.about, schema.channel_names, schema, name=name, notes=notes)


def sensible_window(sizes: np.ndarray, labels: np.ndarray) -> int:
    """A round number of points that fits several times into most stretches of each class."""
    typical = min(
        np.quantile(sizes[is_class], 0.5, weights=sizes[is_class], method="inverted_cdf")
        for is_class in (labels == label for label in np.unique(labels)[:100])
    )
    most = 1000 if typical >= 20_000 else min(typical / 4, 100)
    return max(n for n in (2, 5, 10, 20, 30, 50, 100, 1000) if n <= max(most, 2))


def _cut(stretches: Stretches, paced: Paced, name: str) -> Reading:
    schema, notes = paced.schema, paced.notes
    length = _points(schema.window, paced)
    step = _points(schema.step or schema.window, paced)
    sizes = np.array([series.shape[1] for series in paced.series])
    counts = np.maximum((sizes - length) // step + 1, 0)
    is_used = np.ones(len(sizes), dtype=bool)
    if stretches.is_labelled is not None and not stretches.is_labelled.all():
        is_used = stretches.is_labelled[paced.stretch]
        counts[~is_used] = 0
        notes.append(f"Points without a label were left out: {sizes[~is_used].sum():,} in all.")
    if not counts.any():
        raise InputError(
            f"No window of {length:,} points fits: the longest stretch without a pause or a change "
            f"of label, subject or file has {sizes[is_used].max(initial=0):,}. "
            "Give longer recordings, or train on a shorter window."
        )
    check_values(
        int(counts.sum()) * schema.n_channels * length,
        f"They are {counts.sum():,} windows. Give a longer step, a lower rate or fewer channels.",
    )
    piece = np.repeat(np.arange(len(counts)), counts)
    firsts = np.cumsum(counts) - counts
    offset = (np.arange(len(piece)) - firsts[piece]) * step
    X = np.empty((len(piece), schema.n_channels, length))
    for i in np.flatnonzero(counts):
        windows = sliding_window_view(paced.series[i], length, axis=1)[:, ::step]
        X[firsts[i] : firsts[i] + counts[i]] = windows.swapaxes(0, 1)
    if (is_empty := np.isnan(X).all(axis=(1, 2))).any():
        X, piece, offset = X[~is_empty], piece[~is_empty], offset[~is_empty]
        notes.append(f"Windows of nothing but gaps were left out: {is_empty.sum():,} in all.")
    stretch = paced.stretch[piece]
    about = stretches.about[stretch]
    if short := int(sizes[is_used & (counts == 0)].sum()):
        notes.append(
            f"{short:,} of {sizes[is_used].sum():,} points lie in stretches shorter than a window."
        )
    if (y := stretches.about.y) is not None:
        lost = np.setdiff1d(y[paced.stretch[is_used]], y[stretch])
        if len(lost):
            notes.append(f"No window fits into the classes {listing(lost)}, so they are left out.")
    start = _starts(sizes, stretches.recording[paced.stretch])[piece] + offset
    names = stretches.about.names
    recording = np.full(len(X), name) if names is None else names[stretch]
    about.ids["start"] = start
    if stretches.times and paced.began is not None:
        began = stretches.times.stamps(paced.began[piece] + offset * paced.interval)
        about.ids[schema.time[-1]] = began
    places = Places(recording, start, start + length)
    return Reading(X, about, schema.channel_names, schema, places, name, notes)


def _starts(sizes: np.ndarray, recording: np.ndarray) -> np.ndarray:
    """The number of points before each series in its recording."""
    before = np.cumsum(sizes) - sizes
    return before - before[np.searchsorted(recording, recording)]


def _points(span: int | str | None, paced: Paced) -> int:
    if not isinstance(span, str):
        return int(span or 0)
    seconds = duration(span) or 0
    if (rate := paced.schema.rate) is not None:
        if (points := round(seconds * rate)) < 1:
            raise InputError(f"{span} is less than one point, at {rate:g} points per second.")
        return points
    if not (interval := paced.schema.interval):
        raise InputError(
            f"To count the points in {span}, give the samples per second with the option rate. "
            "Or give window and step as numbers of points."
        )
    units = ("seconds", "milliseconds", "microseconds", "nanoseconds")
    rates = {unit: float(f"{1000**i / interval:.6g}") for i, unit in enumerate(units)}
    fitting = [(unit, rate) for unit, rate in rates.items() if rate * seconds >= 2]
    raise Question(
        f"The time column steps by {interval:g}, in a unit that it does not name. To count the "
        f"points in {span}, give the samples per second with the option rate.",
        *(Choice(f"If it counts {unit}", {"rate": rate}) for unit, rate in fitting[:2]),
    )
