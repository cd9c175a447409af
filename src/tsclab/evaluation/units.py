"""What a fold keeps whole, and an interval counts as one: a subject, a recording or a block."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from tsclab.data.dataset import Dataset, Places
from tsclab.evaluation.overlaps.chains import components

NEARLY_ALL = 0.9
"""A class with more than this share of its cases in one unit cannot be tested on another."""
FEWEST_BLOCKS = 5


class Units(NamedTuple):
    """For some cases: the number of each one's `unit`; whether it was `parted` from its subject or
    recording; and, if it is in a block of time, how far `along` its class it lies, from 0 to 1."""

    unit: np.ndarray
    parted: np.ndarray
    along: np.ndarray

    @property
    def in_blocks(self) -> np.ndarray:
        return ~np.isnan(self.along)

    @property
    def are_cases(self) -> bool:
        """Whether every case stands alone."""
        return self.unit.max() + 1 == len(self.unit) and not self.parted.any()


def units_of(data: Dataset, cases: np.ndarray) -> Units:
    """The largest units of `cases` that leave each class in more than one.

    They are subjects, joined where they share a recording. The windows of a class that has only
    one subject go by recording, and those of a class with only one recording by block of time.
    """
    n_cases, known = len(cases), timelines(data, cases)
    recording = reduce(_joined, (timeline.recording for timeline in known), np.arange(n_cases))
    subject = recording if data.groups is None else _joined(codes(data.groups[cases]), recording)
    unit, along = subject.copy(), np.full(n_cases, np.nan)
    if known:
        time, is_window = known[0], _is_window(known[0])
        for of_class in _rows_by_class(data.y[cases]):
            rows = _in_dominant(subject, of_class)
            if not len(rows) or is_window[rows].mean() < 0.5:
                continue
            if not len(of_one := _in_dominant(recording, rows)):
                unit[rows] = n_cases + recording[rows]
            elif (n_apart := windows_end_to_end(time[of_one])) >= 2:
                start = time.start[of_one]
                along[of_one] = np.searchsorted(np.sort(start), start) / len(start)
                # The square root is the rule of batch means: more blocks, and longer ones too.
                n_blocks = min(max(FEWEST_BLOCKS, int(np.sqrt(n_apart))), int(n_apart))
                first_block = max(unit.max() + 1, 2 * n_cases)
                unit[of_one] = first_block + (along[of_one] * n_blocks).astype(int)
    # Numbered by first case, so that folds do not depend on what units are called.
    _, first_case, unit_code = np.unique(unit, return_index=True, return_inverse=True)
    return Units(codes(first_case)[unit_code], unit != subject, along)


def groups_of(data: Dataset, cases: np.ndarray) -> np.ndarray | None:
    """The unit of each of `cases`, or None if every case stands alone."""
    units = units_of(data, cases)
    return None if units.are_cases else units.unit


def timelines(data: Dataset, cases: np.ndarray) -> list[Places]:
    """Where `cases` were cut, and where their overlaps put them, as far as either is known.

    Recordings are numbered from 0, and their points are counted as if one came after another.
    """
    known = []
    for places in (data.places, data.links):
        if places is not None:
            recording = codes(places.recording[cases])
            offset = recording * (places.stop.max() - places.start.min() + 1)
            known.append(
                Places(recording, places.start[cases] + offset, places.stop[cases] + offset)
            )
    return known


def near(time: Places, others: np.ndarray, within: int) -> np.ndarray:
    """Whether each case of a timeline is fewer than `within` points from one of `others`.

    So 0 asks for a shared point, and 1 also finds windows that touch.
    """
    others = others[np.argsort(time.start[others])]
    n_before = np.searchsorted(time.start[others], time.stop + within)
    furthest_stop = np.maximum.accumulate(time.stop[others])[n_before - 1]
    return (n_before > 0) & (furthest_stop + within > time.start)


def codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _joined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Codes shared by the cases that either of two sets of codes connects."""
    return codes(components(one, len(one) + other, 2 * len(one))[one])


def _rows_by_class(y: np.ndarray) -> list[np.ndarray]:
    labels = codes(y)
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def _in_dominant(unit: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The `rows` in the unit that holds nearly all of them; none if no unit does."""
    inside = rows[unit[rows] == np.bincount(unit[rows]).argmax()]
    return inside if len(inside) > NEARLY_ALL * len(rows) else inside[:0]


def _is_window(places: Places) -> np.ndarray:
    """Whether each case's recording holds more than that case and its copies."""
    a_start = np.zeros(len(places.start), int)
    a_start[places.recording] = places.start
    return np.isin(places.recording, places.recording[places.start != a_start[places.recording]])


def windows_end_to_end(places: Places) -> float:
    """How many windows would cover the same points without overlap."""
    length = np.median(places.stop - places.start)
    return 1 + np.minimum(np.diff(np.sort(places.start)), length).sum() / length
