"""Files of named arrays: NumPy's, MATLAB's, and sound."""

import math
import re
import struct
import warnings
import zipfile
from typing import IO, Any

import numpy as np
import pyarrow as pa

from tsclab.data.files.arrays import channels_first, floats, is_one_hot
from tsclab.data.files.limits import check_bytes, check_values
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import not_applicable
from tsclab.data.files.sources.stacking import stack
from tsclab.data.files.tables.cells import key, listing, words
from tsclab.data.files.tables.columns import Columns, channel_columns
from tsclab.data.files.tables.names import find_name, has_usual_name
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

Variables = dict[str, np.ndarray]
SIGNAL = ("x", "data", "series", "signal", "signals")
RATE = ("fs", "sr", "rate", "sfreq", "srate", "samplerate", "samplingrate")
MOST_COLUMNS = 256
"""A matrix with more columns than this cannot be a log, so each of its rows is kept whole."""


def read_npy(file: IO[bytes], options: ReadOptions) -> Table:
    """One array: series, a recording or labels."""
    array = _read_array(file)
    if array.ndim < 2 or (array.ndim == 2 and array.shape[1] == 1):
        cells = _cells(array.ravel())
        return Table(Columns({"1": cells}), np.arange(1, len(cells) + 1), has_header=False)
    return _tabulate({"X": array}, options)


def read_npz(file: IO[bytes], options: ReadOptions) -> Table:
    """Arrays by name."""
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), "unpacked")
        variables = {}
        for name in archive.namelist():
            with archive.open(name) as member:
                variables[name.removesuffix(".npy")] = _read_array(member)
    return _with_split(variables, options)


def read_mat(file: IO[bytes], options: ReadOptions) -> Table:
    """MATLAB's variables, and the fields of its structs."""
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import MatReadError

    try:
        check_values(sum(math.prod(shape) for _, shape, _ in whosmat(file)))
        file.seek(0)
        stored = loadmat(file, simplify_cells=True)
    except NotImplementedError as error:
        raise InputError("It has MATLAB's format 7.3. Save it again with save -v7.") from error
    except (MatReadError, ValueError, TypeError, IndexError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"It is damaged, or no MATLAB file: {error}.") from error
    found = {name: value for name, value in stored.items() if not name.startswith("__")}
    for name in [name for name, value in found.items() if isinstance(value, dict)]:
        found |= found.pop(name)
    # X118_DE_time is named after its file, and must match X105_DE_time in the next.
    prefixes = {re.match(r"([A-Za-z]\d+_?(?=[A-Za-z]))?", name)[0].rstrip("_") for name in found}  # type: ignore[index]
    n_shared = len(prefixes.pop()) if len(prefixes) == 1 else 0
    variables = {name[n_shared:].lstrip("_"): np.asarray(value) for name, value in found.items()}
    return _with_split(variables, options)


def read_wav(file: IO[bytes], options: ReadOptions) -> Table:
    """Sound, between -1 and 1 whatever its depth in bits."""
    from scipy.io import wavfile

    try:
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
            rate, sound = wavfile.read(file)
    except (ValueError, struct.error, UnboundLocalError) as error:
        raise InputError(f"It is damaged, or no WAV file: {error}") from error
    check_values(sound.size)
    if not sound.size or not rate:
        raise InputError("It is empty.")
    if sound.dtype.kind in "iu":
        half = 2.0 ** (8 * sound.itemsize - 1)
        sound = sound / half - (sound.dtype.kind == "u")
    tracks = sound.reshape(len(sound), -1).T.astype(float)
    columns = {f"track {i + 1}": pa.array(track) for i, track in enumerate(tracks)}
    return Table(
        Columns(_clock(len(sound), rate) | columns), np.arange(1, len(sound) + 1, dtype=np.int32)
    )


def _clock(n_points: int, rate: float) -> dict[str, pa.Array]:
    return {"time (s)": pa.array(np.arange(n_points) / rate)}


def _read_array(file: IO[bytes]) -> np.ndarray:
    npy = np.lib.format
    try:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
    except ValueError as error:
        raise InputError(f"It is damaged, or holds no NumPy array: {error}.") from error
    check_values(math.prod(shape))
    check_bytes(math.prod(shape) * dtype.itemsize, "unpacked")
    file.seek(0)
    try:
        return npy.read_array(file, allow_pickle=False)
    except ValueError as error:
        raise InputError(
            "It is damaged or holds Python objects, which are never unpickled. "
            "Save X as numbers padded with NaN, and y as numbers or as y.astype(str)."
        ) from error


def _with_split(variables: Variables, options: ReadOptions) -> Table:
    """Arrays named like X_train and X_test are two tables, one below the other."""
    sides: dict[str, Variables] = {
        side: {
            "_".join(word for word in words(name) if word != side) or "x": array
            for name, array in variables.items()
            if side in words(name) and key(name) != "istest"
        }
        for side in ("train", "test")
    }
    if not all(sides.values()):
        return _tabulate(variables if sides["test"] else _without(variables, "train"), options)
    tables = {side: _tabulate(arrays, options) for side, arrays in sides.items()}
    table = stack(tables, [{"split": side} for side in sides])
    if others := [name for name in variables if not {"train", "test"} & set(words(name))]:
        table.notes.append(f"Arrays that were not read: {listing(others)}.")
    return table


def _without(variables: Variables, word: str) -> Variables:
    return {re.sub(f"(?i)_{word}$|^{word}_", "", name): array for name, array in variables.items()}


def _tabulate(variables: Variables, options: ReadOptions) -> Table:
    """The signal's first axis makes the rows, and each vector of that length is a column."""
    signal = _signal(variables, options)
    vectors = {
        name: array.argmax(axis=1) if is_one_hot(array) else array.ravel()
        for name, array in variables.items()
        if name != signal and array.ndim and (array.size in array.shape or is_one_hot(array))
    }
    if signal:
        table = _signal_table(variables[signal], vectors, options)
        if (y := find_name("y", vectors)) and "label" not in vectors:
            vectors["label"] = vectors.pop(y)
    elif vectors:
        table = Table(Columns(), np.arange(1, max(map(len, vectors.values())) + 1, dtype=np.int32))
    else:
        raise InputError(f"It holds no array of series, only {listing(variables) or 'nothing'}.")
    if options.time_axis and not (signal and variables[signal].ndim == 3):
        raise not_applicable("time_axis", "it holds no 3-D array")
    for name, vector in vectors.items():
        if len(vector) == len(table) and key(name) == "istest":
            table.columns["split"] = pa.array(np.where(vector, "test", "train"))
        elif len(vector) == len(table):
            table.columns[name] = _cells(vector)
        elif has_usual_name(name, "label") or has_usual_name(name, "group"):
            raise InputError(f"There are {len(table)} series but {len(vector)} values in {name!r}.")
        else:
            table.notes.append(f"The array {name!r} has another length, and was not read.")
    rates = [a for name, a in variables.items() if key(name) in RATE and a.size == 1]
    is_log = not any(table.holds_series(c) or has_usual_name(c, "time") for c in table.columns)
    if rates and is_log and not signal and rates[0].dtype.kind in "iuf" and rates[0].item() > 0:
        table.columns.update(_clock(len(table), rates[0].item()))
    return table


def _signal(variables: Variables, options: ReadOptions) -> str | None:
    """The name of the array of series. None where there are only vectors, as in a recording."""
    matrices = [
        name
        for name, array in variables.items()
        if (array.ndim > 1 and array.size not in array.shape) or _is_cell_array(array)
    ] or [name for name, array in variables.items() if array.ndim > 1 and key(name) == "x"]
    usual = [name for name in matrices if key(name) in SIGNAL]
    matrices = usual or [name for name in matrices if not is_one_hot(variables[name])]
    if len(matrices) > 1:
        raise InputError(f"The arrays {listing(matrices)} could each be the series. Name one X.")
    return next(iter(matrices), None)


def _signal_table(X: np.ndarray, vectors: Variables, options: ReadOptions) -> Table:
    lengths = vectors.pop(find_name("lengths", vectors) or "", None)
    counts = {len(vector) for vector in vectors.values()}
    notes: list[str] = []
    if _is_cell_array(X):  # MATLAB has time down the rows
        cases: Any = [np.atleast_2d(floats(case).T) for case in X]
    else:
        X = floats(X)
        if X.ndim > 3 or not X.size:
            raise InputError(f"The series have the shape {X.shape}, not (cases, channels, points).")
        if len(X) not in counts and X.shape[-1] in counts:
            X = np.moveaxis(X, -1, 0)
            notes.append("The cases run along the array's last axis, as the labels do.")
        if X.ndim == 2 and X.shape[1] <= MOST_COLUMNS and lengths is None:
            columns = {str(i + 1): pa.array(column) for i, column in enumerate(X.T)}
            return Table(Columns(columns), np.arange(1, len(X) + 1), has_header=False, notes=notes)
        axis = options.time_axis or (2 if lengths is not None else None)
        cases = channels_first(X, axis, notes) if X.ndim == 3 else X[:, np.newaxis]
    if lengths is not None:
        if lengths.shape != (len(X),) or lengths.dtype.kind not in "iu" or (lengths < 0).any():
            raise InputError("'lengths' must hold the number of time points of each case.")
        cases = [case[:, :n] for case, n in zip(cases, lengths, strict=True)]
    lines = np.arange(1, len(X) + 1)
    nested = Columns(channel_columns(cases, lines.tolist(), "Case"))
    return Table(nested, lines, "Case", has_header=False, is_padded=lengths is None, notes=notes)


def _is_cell_array(array: np.ndarray) -> bool:
    is_list = array.dtype == object and array.ndim == 1 and len(array) > 0
    return is_list and all(isinstance(cell, np.ndarray) for cell in array)


def _cells(vector: np.ndarray) -> pa.Array:
    if vector.dtype.kind in "biuf":
        return pa.array(vector.astype(vector.dtype.newbyteorder("=")), from_pandas=True)
    if vector.dtype.kind == "c":
        floats(vector)  # refuses it
    return pa.array(vector if vector.dtype.kind in "mMS" else vector.astype(str))
