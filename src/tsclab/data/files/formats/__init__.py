"""Each format's reader, which makes a `Table` of one file. It is imported when it is needed."""

import bz2
import csv
import gzip
import json
import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any

import pyarrow as pa

from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Question, not_applicable
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError, unknown

TEXT = (".csv", ".tsv", ".txt", ".dat", ".data", ".log", "")
ARRAYS = (".npz", ".npy", ".mat")
WORKBOOK = ".xlsx"
READERS = dict.fromkeys(TEXT, "text.read_text") | {
    ".ts": "ts.read_ts",
    ".arff": "arff.read_arff",
    WORKBOOK: "workbook.read_workbook",
    ".parquet": "frames.read_parquet",
    ".npz": "variables.read_npz",
    ".npy": "variables.read_npy",
    ".mat": "variables.read_mat",
    ".wav": "variables.read_wav",
}
COMPRESSIONS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGED = (
    *(zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError),
    *(csv.Error, json.JSONDecodeError, pa.ArrowException),
)


def split_name(name: str) -> tuple[str, str, str]:
    """A file's stem, and the suffixes of its format and of its compression, in lower case."""
    stem, suffix = posixpath.splitext(posixpath.basename(name))  # pathlib takes ten times as long
    if suffix.lower() in COMPRESSIONS:
        return *split_name(stem)[:2], suffix.lower()
    return stem, suffix.lower(), ""


def read_table(name: str, file: IO[bytes], options: ReadOptions) -> Table:
    """The table in an open file, by the format that its name gives."""
    _, suffix, compression = split_name(name)
    if suffix not in READERS:
        raise unknown("file type", suffix, [*filter(None, READERS), ".zip"])
    if options.sheet is not None and suffix != WORKBOOK:
        raise not_applicable("sheet", "only a workbook has sheets")
    if options.time_axis is not None and suffix not in ARRAYS:
        raise not_applicable("time_axis", "only a 3-D array has such an axis")
    if compression:
        if suffix not in (*TEXT, ".ts", ".arff"):
            raise InputError(f"Only text may be compressed. Unpack the {suffix} file.")
        file = COMPRESSIONS[compression](file)
    module, function = READERS[suffix].split(".")
    table = getattr(import_module(f"{__name__}.{module}"), function)(file, options)
    if not table.has_header and suffix in (".tsv", ".txt", ""):  # as in the UCR archive
        table.default_label = "1"
    return table


@contextmanager
def blamed_on(name: object) -> Iterator[None]:
    """Make whatever is wrong with a file an error that names it."""
    try:
        yield
    except Question as error:
        raise Question(f"{name}: {error.cause}", *error.choices) from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: It is not UTF-8 text. Save it as UTF-8.") from error
    except DAMAGED as error:
        raise InputError(f"{name}: It is damaged, or of another format: {error}.") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}.") from error
