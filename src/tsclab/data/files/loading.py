"""One entry for every source: choose the reader, hold the limits, and add the test cases."""

import csv
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from tsclab.data.dataset import Dataset
from tsclab.data.files.arff import read_arff
from tsclab.data.files.arrays import read_npz
from tsclab.data.files.cases import Cases
from tsclab.data.files.cells import listing
from tsclab.data.files.delimited import read_delimited
from tsclab.data.files.layout import read_table
from tsclab.data.files.options import NONE, Options, check_bytes, check_values
from tsclab.data.files.table import Table
from tsclab.data.files.ts import read_ts
from tsclab.data.files.workbook import read_workbook
from tsclab.errors import InputError, unknown

Source: TypeAlias = str | Path | pd.DataFrame

BUNDLED = (
    "ACSF1",
    "ArrowHead",
    "BasicMotions",
    "Covid3Month_disc",
    "GunPoint",
    "ItalyPowerDemand",
    "JapaneseVowels",
    "OSULeaf",
    "PickupGestureWiimoteZ",
    "UnitTest",
)
"""The classification datasets that are installed with aeon."""

DAMAGED = (zipfile.BadZipFile, zlib.error, csv.Error, json.JSONDecodeError, pa.ArrowException)


def load(
    source: Source,
    *,
    test: Source | None = None,
    label: str | None = None,
    group: str | None = None,
    id: str | None = None,
    time: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read labelled series.

    Parameters
    ----------
    source : str, Path or DataFrame
        A .ts, .tsv, .txt, .csv, .arff, .xlsx, .parquet or .npz file, a wide or long DataFrame,
        or one of the names in `BUNDLED`, which come with their own test cases.
    test : str, Path or DataFrame, optional
        Test cases, which are appended and marked in ``is_test``.
    label : str, optional
        The column of classes, if it is not named label, class or target. For a file without a
        header, "first" or "last".
    group : str, optional
        The column of subjects. By default, one that looks like it; "none" turns that off.
    id : str, optional
        The column that says which case a row belongs to, or several with commas between them.
        "none" makes each row a case.
    time : str, optional
        The column that orders the rows of a case. "none" keeps the order of the file.
    sheet : str, optional
        The sheet of a workbook, if several have a label column.

    Returns
    -------
    Dataset
        Its ``notes`` say what was decided about the columns.

    Raises
    ------
    InputError
        If the source cannot be read, is too large, or could be read in more than one way.
    """
    if not isinstance(source, Source) or not isinstance(test, Source | None):
        raise InputError("Give a path, a name or a DataFrame. For arrays, use from_arrays(X, y).")
    given = (None if value is None else str(value) for value in (label, group, id, time, sheet))
    options = Options(*given)
    name = "data" if isinstance(source, pd.DataFrame) else Path(source).stem
    if bundled := _bundled_name(source):
        if test is not None:
            raise InputError(f"{bundled} comes with its own test cases. Leave out --test.")
        name = bundled
        source, test = (_bundled_file(bundled, part) for part in ("TRAIN", "TEST"))
    cases = _read(source, options)
    if test is not None:
        cases = _append_test(cases, _read(test, options))
        name = name.removesuffix("_TRAIN")
    return cases.to_dataset(name)


def _bundled_name(source: Source) -> str | None:
    if isinstance(source, pd.DataFrame) or Path(source).is_file():
        return None
    return next((name for name in BUNDLED if name.lower() == str(source).lower()), None)


def _bundled_file(name: str, part: str) -> Path:
    spec = find_spec("aeon")  # finds the folder without the seconds that an import takes
    if spec is None or spec.origin is None:
        raise InputError(f"{name} comes with aeon, which is not installed.")
    return Path(spec.origin).parent / "datasets" / "data" / name / f"{name}_{part}.ts"


def _read(source: Source, options: Options) -> Cases:
    if isinstance(source, pd.DataFrame):
        cases = read_table(Table.from_frame(source), options)
        cases.check()
        return cases
    path = Path(source).expanduser()
    if not path.suffix and not path.exists():
        raise unknown("file or bundled dataset", str(source), BUNDLED)
    try:
        cases = _read_file(path, options)
        cases.check()
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{source}: It is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}.") from error
    except DAMAGED as error:
        raise InputError(f"{source}: It is damaged, or no {path.suffix} file: {error}.") from error
    return cases


def _read_file(path: Path, options: Options) -> Cases:
    suffix = path.suffix.lower()
    if path.is_dir():
        raise InputError("It is a folder. Name a file.")
    if suffix not in READERS | PLAIN_READERS:
        raise unknown("file type", path.suffix, READERS | PLAIN_READERS)
    if options.sheet is not None and suffix != ".xlsx":
        raise InputError("Only a workbook has sheets. Leave out --sheet.")
    check_bytes(path.stat().st_size, "on disk")
    if suffix in (".xlsx", ".npz"):
        with zipfile.ZipFile(path) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()), "unpacked")
    if suffix in READERS:
        return READERS[suffix](path, options)
    for option, value in vars(options).items():
        if value is not None and value.lower() != NONE:
            raise InputError(f"A {suffix} file has no columns. Leave out --{option} {value}.")
    cases = PLAIN_READERS[suffix](path)
    return cases if options.group is None else replace(cases, groups=None)


def _read_text(path: Path, options: Options) -> Cases:
    with path.open(encoding="utf-8-sig") as file:
        return read_delimited(file, options, ucr=path.suffix.lower() != ".csv")


def _read_parquet(path: Path, options: Options) -> Cases:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    check_values(metadata.num_rows * metadata.num_columns)
    return read_table(Table.from_frame(pd.read_parquet(path)), options)


READERS: dict[str, Callable[[Path, Options], Cases]] = {
    ".csv": _read_text,
    ".tsv": _read_text,
    ".txt": _read_text,
    ".arff": read_arff,
    ".xlsx": read_workbook,
    ".parquet": _read_parquet,
}
PLAIN_READERS: dict[str, Callable[[Path], Cases]] = {".ts": read_ts, ".npz": read_npz}


def _append_test(train: Cases, test: Cases) -> Cases:
    if train.is_test is not None or test.is_test is not None:
        raise InputError("The data already says which cases are for testing. Leave out --test.")
    n_train, n_test = len(train.X), len(test.X)
    groups = None
    if train.groups is not None:
        strangers = np.array([f"test case {i + 1}" for i in range(n_test)])
        groups = np.concatenate([train.groups, strangers if test.groups is None else test.groups])
    order = _channel_order(train, test)
    return Cases(
        X=[*train.X, *(case[order] for case in test.X)],
        y=np.concatenate([train.y, test.y]),
        groups=groups,
        is_test=np.arange(n_train + n_test) >= n_train,
        notes=[*train.notes, *(f"Test file: {n}" for n in test.notes if n not in train.notes)],
    )


def _channel_order(train: Cases, test: Cases) -> list[int]:
    """The test channel that goes with each training channel: by name, where both have names."""
    wanted, given = ([name.casefold() for name in cases.channels] for cases in (train, test))
    n_wanted, n_given = len(train.X[0]), len(test.X[0])
    if wanted and given and max(n_wanted, n_given) > 1:
        if sorted(wanted) != sorted(given):
            raise InputError(
                f"The training channels are {listing(train.channels)}, but the test channels "
                f"are {listing(test.channels)}. Give both the same."
            )
        return [given.index(name) for name in wanted]
    if n_wanted != n_given:
        raise InputError(f"Training cases have {n_wanted} channels, but test cases have {n_given}.")
    return list(range(n_given))
