"""The data that `compare` and `fit` are given, in any of its forms."""

from pathlib import Path
from typing import Any

import pandas as pd

from tsclab.data.dataset import Dataset
from tsclab.data.files import from_arrays, load
from tsclab.errors import InputError


def as_dataset(X: Any, y: Any, groups: Any, reading: dict[str, Any]) -> Dataset:
    """Series with their labels, a dataset, or a source with its reading options."""
    if y is not None:
        if unused := [option for option in reading if option != "time_axis"]:
            raise InputError(f"{', '.join(unused)}: not used when y is given.")
        return from_arrays(X, y, groups, **reading)
    if groups is not None:
        raise InputError("groups goes with y. For a file or a table, name its column with group.")
    if isinstance(X, Dataset):
        if reading:
            raise InputError(f"{', '.join(reading)}: a dataset has been read already.")
        return X
    if not isinstance(X, str | Path | pd.DataFrame):
        raise InputError("Series need their labels: give X and y.")
    return load(X, **reading)
