"""Datasets from arrays in memory, and the shapes that arrays of series and labels may have."""

from typing import Any

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset, Series
from tsclab.data.files.limits import check_values
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question, not_applicable
from tsclab.data.files.reading import About, Reading
from tsclab.data.files.tables.cells import as_names
from tsclab.data.files.tables.grid import numbered_columns, suggests_time
from tsclab.errors import InputError

SHAPES = (
    "Give (n_cases, n_timepoints), (n_cases, n_channels, n_timepoints), "
    "or a list with one array per case."
)
FEWEST_POINTS = 8


def from_arrays(
    X: Any, y: Any, groups: Any = None, name: str = "data", *, time_axis: int | None = None
) -> Dataset:
    """Check series and labels that are already in memory.

    Parameters
    ----------
    X : array-like, list of array-like or DataFrame
        Shaped (n_cases, n_timepoints) or (n_cases, n_channels, n_timepoints), or one array per
        case. A DataFrame has a row per case, and either a column per time point or a column per
        channel with a series in each cell. If its index has two levels, the case and the time,
        it has a column per channel. NaN is a gap; at the end of a case it is padding.
    y : array-like
        One label per case, or a one-hot matrix.
    groups : array-like, optional
        The subject of each case.
    name : str
        What tables and figures call the data.
    time_axis : 1 or 2, optional
        Where time runs in a 3-D array. It is needed where axis 1 is the longer.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        On a single class, sizes that disagree, infinities, or a case without values.
    """
    notes: list[str] = []
    time_axis = ReadOptions.parse({"time_axis": time_axis}).time_axis
    if np.ndim(X) == 3 if hasattr(X, "ndim") else time_axis:
        X = channels_first(floats(X), time_axis, notes)
    elif time_axis:
        raise not_applicable("time_axis", "X is no 3-D array")
    channels = tuple(map(str, X.columns)) if _is_panel(X) else ()
    about = About({}, _per_case(X, y, "label"))
    if groups is not None:
        about.groups = _per_case(X, groups, "group")
    reading = Reading(as_series(X), about, channels, name=name, notes=notes)
    reading.check()
    return reading.to_dataset()


def as_series(X: Any) -> Series:
    """Series in any form that `from_arrays` takes, as floats and without their padding."""
    if _is_panel(X):
        X = [case.sort_index() for _, case in X.groupby(level=0, sort=False)]
    elif isinstance(X, pd.DataFrame | pd.Series):
        X = X.to_numpy(na_value=np.nan) if X.isna().any(axis=None) else X.to_numpy()
    if isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype == object):
        return strip_padding([_case(case) for case in X])
    array = floats(X)
    if array.ndim not in (2, 3):
        raise InputError(f"X has the shape {array.shape}. {SHAPES}")
    return strip_padding(array if array.ndim == 3 else array[:, np.newaxis])


def channels_first(X: np.ndarray, time_axis: int | None, notes: list[str]) -> np.ndarray:
    """A 3-D array as (cases, channels, points). More channels than points need a word."""
    if X.ndim != 3:
        raise not_applicable("time_axis", "X is no 3-D array")
    _, one, two = X.shape
    if time_axis is None and one > two and one >= FEWEST_POINTS:
        if two > 1:
            raise Question(
                f"The array has the shape {X.shape}, and time may run along either axis.",
                Choice(f"If a case has {two:,} channels of {one:,} points", {"time_axis": 1}),
                Choice(f"If it has {one:,} channels of {two:,} points", {"time_axis": 2}),
            )
        time_axis = 1
        notes.append(f"The array of shape {X.shape} is read as one channel of {one:,} points.")
    return X.swapaxes(1, 2) if time_axis == 1 else X


def floats(values: Any) -> np.ndarray:
    """An array of real numbers, with NaN for what is masked."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold real numbers only: {error}.") from error


def is_one_hot(array: np.ndarray) -> bool:
    """Whether each row of a matrix has a single 1, among zeros."""
    if array.ndim != 2 or min(array.shape) < 2 or array.dtype.kind not in "biuf":
        return False
    return bool((array.sum(axis=1) == 1).all() and np.isin(array, (0, 1)).all())


def _is_panel(X: Any) -> bool:
    """Whether a DataFrame's index is the case and the time. The cases then share its times."""
    if not isinstance(X, pd.DataFrame) or X.index.nlevels != 2 or X.empty:
        return False
    is_flat = not X[:1].map(pd.api.types.is_list_like).any(axis=None)
    return is_flat and not suggests_time(numbered_columns(list(map(str, X.columns))))


def strip_padding(X: Series) -> Series:
    """The series without the time points at their ends at which every channel is a gap."""
    if isinstance(X, np.ndarray) and not np.isnan(X[:, :, -1:]).any():
        return X
    lengths = [np.flatnonzero(~np.isnan(case).all(axis=0)).max(initial=-1) + 1 for case in X]
    if all(length == case.shape[1] for case, length in zip(X, lengths, strict=True)):
        return X
    return [case[:, :length] for case, length in zip(X, lengths, strict=True)]


def _case(case: Any) -> np.ndarray:
    if isinstance(case, pd.DataFrame):  # a table has time down its rows
        case = case.to_numpy().T
    if isinstance(case, np.ndarray) and case.dtype == object and case.ndim == 1:
        case = list(case)
    if isinstance(case, list | tuple) and case and all(np.ndim(part) == 1 for part in case):
        return _stack_channels([floats(channel) for channel in case])
    array = floats(case)
    if array.ndim not in (1, 2):
        raise InputError(f"A case of X has the shape {array.shape}. {SHAPES}")
    return np.atleast_2d(array)


def _stack_channels(channels: list[np.ndarray]) -> np.ndarray:
    """One case from its channels. Those that end early end in gaps."""
    shape = len(channels), max(map(len, channels))
    check_values(shape[0] * shape[1])
    case = np.full(shape, np.nan)
    for row, values in zip(case, channels, strict=True):
        row[: len(values)] = values
    return case


def _per_case(X: Any, values: Any, what: str) -> np.ndarray:
    array = np.asarray(values, dtype=object)
    if array.ndim == 2 and is_one_hot(matrix := np.asarray(values)):
        columns = getattr(values, "columns", pd.RangeIndex(array.shape[1]))
        array = columns.to_numpy(object)[matrix.argmax(axis=1)]
    if array.ndim == 0 or array.size != len(array):
        raise InputError(f"Give one {what} per case, not an array of shape {array.shape}.")
    slots, distinct = pd.factorize(array.ravel())
    codes, names = as_names(distinct)
    codes = np.append(codes, -1)[slots]
    if (codes < 0).any():
        raise InputError(f"Case {codes.argmin() + 1} has no {what}. Fill it in, or remove it.")
    if _is_panel(X) and len(codes) == len(X):
        by_case = pd.Series(codes, X.index).groupby(level=0, sort=False)
        if (mixed := by_case.nunique() > 1).any():
            raise InputError(f"The rows of the case {mixed.idxmax()!s} differ in their {what}.")
        codes = by_case.first().to_numpy()
    return names[codes]
