"""A labelled collection of series."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

Series: TypeAlias = np.ndarray | list[np.ndarray]
"""float64, (n_cases, n_channels, n_timepoints); where lengths differ, a list of
(n_channels, n_timepoints) arrays. NaN is a gap."""


@dataclass(frozen=True, eq=False)
class Places:
    """Where each window was cut. Two overlap if they share a recording and some of its points.

    Attributes
    ----------
    recording : ndarray of str
        The name of each case's recording: one file's or subject's log, through which labels may
        change and the clock may pause.
    start, stop : ndarray of int
        The case's first point in that recording, and the point after its last.
    """

    recording: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    def __getitem__(self, cases: np.ndarray | slice) -> "Places":
        return Places(self.recording[cases], self.start[cases], self.stop[cases])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Series with their labels.

    Attributes
    ----------
    X : ndarray or list of ndarray
        Shaped (n_cases, n_channels, n_timepoints), or one (n_channels, n_timepoints) array per
        case where lengths differ. NaN marks a gap.
    y : ndarray
        One label per case, as it was written.
    groups : ndarray or None
        The subject of each case. Cases of one subject are never split between training and test.
    is_test : ndarray of bool or None
        The test cases, where the data comes with a split of its own.
    name : str
        What tables and figures call the data.
    notes : tuple of str
        What the reader decided or found odd.
    channels : tuple of str
        The name of each channel. Empty where the source names none.
    rate : float or None
        Time points per second, where it is known.
    ids : ndarray of str or None
        What the source calls each case. A window is called by its recording and its start.
    places : Places or None
        Where each case was cut, if the cases are windows of recordings.
    links : Places or None
        Set by a study that finds cases which overlap or copy each other: where each lies in the
        numbered recordings that they piece together.
    schema : dict or None
        How the source was read, by which a fitted model reads new ones.
    """

    X: Series
    y: np.ndarray
    groups: np.ndarray | None = None
    is_test: np.ndarray | None = None
    name: str = "data"
    notes: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()
    rate: float | None = None
    ids: np.ndarray | None = None
    places: Places | None = None
    links: Places | None = None
    schema: dict[str, Any] | None = None

    def take(self, cases: np.ndarray) -> "Dataset":
        """Some of the cases, by their positions."""
        per_case = ("y", "groups", "is_test", "ids", "places", "links")
        known = {name: v[cases] for name in per_case if (v := getattr(self, name)) is not None}
        X = self.X[cases] if isinstance(self.X, np.ndarray) else [self.X[case] for case in cases]
        return replace(self, X=X, **known)

    @property
    def subjects(self) -> np.ndarray | None:
        """Each case's group or else, where windows were cut from several, its recording."""
        if self.groups is None and self.places is not None:
            recording = self.places.recording
            return recording if (recording != recording[0]).any() else None
        return self.groups

    @property
    def lengths(self) -> np.ndarray:
        """The number of time points of each case."""
        if isinstance(self.X, np.ndarray):
            return np.full(len(self.X), self.X.shape[2])
        return np.array([case.shape[1] for case in self.X])

    @property
    def shape(self) -> tuple[int, int, int]:
        """Cases, channels, and the time points of the longest case."""
        return len(self.X), len(self.X[0]), int(self.lengths.max())

    @property
    def class_counts(self) -> dict[str, int]:
        """The number of cases of each label, in sorted order."""
        labels, counts = np.unique(self.y, return_counts=True)
        return {str(label): int(n) for label, n in zip(labels, counts, strict=True)}
