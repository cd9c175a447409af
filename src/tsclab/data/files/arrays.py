"""Datasets from arrays, in memory or in an .npz file."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset, Series
from tsclab.data.files.cases import Cases, as_names, stack_channels, strip_padding
from tsclab.data.files.cells import listing
from tsclab.errors import InputError

SHAPES = (
    "Give (n_cases, n_timepoints), (n_cases, n_channels, n_timepoints), "
    "or a list with one array per case."
)


def from_arrays(X: Any, y: Any, groups: Any = None, name: str = "data") -> Dataset:
    """Check series and labels that are already in memory.

    Parameters
    ----------
    X : array-like, list of array-like or DataFrame
        Shaped (n_cases, n_timepoints) or (n_cases, n_channels, n_timepoints), or one array per
        case. A DataFrame has a row per case, and either a column per time point or a column per
        channel with a series in each cell. NaN is a gap; at the end of a case it is padding.
    y : array-like
        One label per case.
    groups : array-like, optional
        The subject of each case.
    name : str
        What tables and figures call the data.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        On a single class, sizes that disagree, infinities, or a case without values.
    """
    cases = Cases(strip_padding(as_series(X)), _per_case(y, "label"))
    if groups is not None:
        cases.groups = _per_case(groups, "group")
    cases.check()
    return cases.to_dataset(name)


def read_npz(path: Path) -> Cases:
    """The arrays `X` and `y`, and where present `groups`, `is_test` and `lengths`."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name.lower(): np.asarray(archive[name]) for name in archive.files}
    except (ValueError, MemoryError) as error:
        raise InputError(
            "It is damaged or holds Python objects, which are never unpickled. "
            "Save X as numbers padded with NaN, and y as numbers or as y.astype(str)."
        ) from error
    if not {"x", "y"} <= arrays.keys():
        raise InputError(f"It needs arrays named 'X' and 'y', and has {listing(arrays)}.")
    X = as_series(arrays["x"])
    if "lengths" in arrays:
        lengths = arrays["lengths"]
        if lengths.shape != (len(X),) or lengths.dtype.kind not in "iu" or (lengths < 0).any():
            raise InputError("'lengths' must hold the number of time points of each case.")
        X = [case[:, :length] for case, length in zip(X, lengths, strict=True)]
    else:
        X = strip_padding(X)
    cases = Cases(X, _per_case(arrays["y"], "label"))
    if "groups" in arrays:
        cases.groups = _per_case(arrays["groups"], "group")
    if "is_test" in arrays:
        cases.is_test = _per_case(arrays["is_test"], "test mark").astype(bool)
    return cases


def as_series(X: Any) -> Series:
    if isinstance(X, pd.DataFrame | pd.Series):
        X = X.to_numpy(na_value=np.nan) if X.isna().any(axis=None) else X.to_numpy()
    if isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype == object):
        return [_case(case) for case in X]
    array = _floats(X)
    if array.ndim not in (2, 3):
        raise InputError(f"X has the shape {array.shape}. {SHAPES}")
    return array if array.ndim == 3 else array[:, np.newaxis]


def _case(case: Any) -> np.ndarray:
    if isinstance(case, pd.DataFrame):  # a table has time down its rows
        case = case.to_numpy().T
    if isinstance(case, np.ndarray) and case.dtype == object and case.ndim == 1:
        case = list(case)
    if isinstance(case, list | tuple) and case and all(np.ndim(part) == 1 for part in case):
        return stack_channels([_floats(channel) for channel in case])
    array = _floats(case)
    if array.ndim not in (1, 2):
        raise InputError(f"A case of X has the shape {array.shape}. {SHAPES}")
    return np.atleast_2d(array)


def _floats(values: Any) -> np.ndarray:
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold real numbers only: {error}.") from error


def _per_case(values: Any, what: str) -> np.ndarray:
    array = np.asarray(values, dtype=object)
    if array.ndim == 0 or array.size != len(array):
        raise InputError(f"Give one {what} per case, not an array of shape {array.shape}.")
    return as_names(pd.Series(array.ravel(), index=range(1, len(array) + 1)), what, "Case")
