"""Write a dataset so that `load` gives it back."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset
from tsclab.data.files.formats.ts import write_ts
from tsclab.errors import InputError, unknown


def save(data: Dataset, path: str | Path) -> None:
    """Write series, labels, groups and split, in the format that the extension names.

    Parameters
    ----------
    data : Dataset
    path : str or Path
        Ends in .ts, .csv, .parquet or .npz. A table is wide for one channel, and long for
        several or where a series ends in a gap, which a wide table cannot tell from padding.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in WRITERS:
        raise unknown("file type", path.suffix, WRITERS)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        WRITERS[path.suffix.lower()](data, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


def _write_npz(data: Dataset, path: Path) -> None:
    arrays = {"y": data.y, "groups": data.groups, "is_test": data.is_test, "lengths": data.lengths}
    plain = {name: np.array(array.tolist()) for name, array in arrays.items() if array is not None}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, X=_padded(data), **plain)


def _padded(data: Dataset) -> np.ndarray:
    if isinstance(data.X, np.ndarray):
        return data.X
    X = np.full(data.shape, np.nan)
    for padded, case in zip(X, data.X, strict=True):
        padded[:, : case.shape[1]] = case
    return X


def _table(data: Dataset) -> pd.DataFrame:
    n_cases, n_channels, _ = data.shape
    about = pd.DataFrame({"id": np.arange(n_cases), "label": data.y})
    if data.groups is not None:
        about["group"] = data.groups
    if data.is_test is not None:
        about["split"] = np.where(data.is_test, "test", "train")
    if n_channels == 1 and not any(np.isnan(case[0, -1]) for case in data.X):
        return about.join(pd.DataFrame(_padded(data)[:, 0]).add_prefix("t"))
    rows = about.loc[about.index.repeat(data.lengths)].reset_index(drop=True)
    rows["time"] = rows.groupby("id").cumcount()
    return rows.join(pd.DataFrame(np.hstack(list(data.X)).T).add_prefix("channel_"))


WRITERS: dict[str, Callable[[Dataset, Path], None]] = {
    ".ts": write_ts,
    ".csv": lambda data, path: _table(data).to_csv(path, index=False),
    ".parquet": lambda data, path: _table(data).to_parquet(path, index=False),
    ".npz": _write_npz,
}
