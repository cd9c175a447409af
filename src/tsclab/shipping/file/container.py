"""An uncompressed zip of one JSON document and numbered .npy arrays, with a checksum."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from tsclab.code import version
from tsclab.errors import InputError
from tsclab.shipping.file.codec import decode, encode

FORMAT = 1
DOCUMENT = "model.json"
MOST_BYTES = 2**33
MOST_DOCUMENT_BYTES = 2**26

_DAMAGE = (
    *(BadZipFile, EOFError, OSError, RuntimeError),  # as the zip is read
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),  # as it is decoded
)


def write_file(model: Any, path: Path) -> None:
    """Write a file that does not exist yet."""
    arrays: list[np.ndarray] = []
    content = encode(model, arrays)
    document = {"format": FORMAT, "tsclab": version("tsclab"), "arrays": len(arrays)}
    document |= {"sha256": _checksum(content, arrays), "model": content}
    text = json.dumps(document, separators=(",", ":")).encode()
    _check_size(sum(array.nbytes + 1000 for array in arrays) + len(text), len(text))
    with new_file(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(DOCUMENT), text)
        for number, array in enumerate(arrays):
            with archive.open(ZipInfo(f"{number}.npy"), "w", force_zip64=True) as entry:
                npy.write_array(entry, array, version=(1, 0), allow_pickle=False)


def read_file(path: Path) -> Any:
    """What `write_file` was given. It takes no more memory for arrays than the file's size."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        with file:
            return _read(file, path.stat().st_size)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is not a tsclab model file, or is damaged: {error}.") from error


def require_new(path: Path) -> None:
    """Refuse a path at which `new_file` would fail, before any work is spent."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists, and is not overwritten. Give another name.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that did not exist, and that is removed again unless it is written whole."""
    require_new(path)
    file = path.open("xb")
    try:
        with file:
            yield file
    except BaseException:
        path.unlink()
        raise


def _read(file: IO[bytes], n_bytes: int) -> Any:
    _check_size(n_bytes)
    with ZipFile(file) as archive:
        entries = archive.infolist()
        if DOCUMENT not in archive.namelist():
            raise ValueError(f"it has no {DOCUMENT}")
        is_compressed = any(entry.compress_type != ZIP_STORED for entry in entries)
        if is_compressed or sum(entry.file_size for entry in entries) > n_bytes:
            raise ValueError("its contents are compressed, or larger than the file")
        _check_size(n_bytes, archive.getinfo(DOCUMENT).file_size)
        document = json.loads(archive.read(DOCUMENT))
        if document["format"] != FORMAT:
            raise InputError(
                f"It has format {document['format']!r}, and this tsclab reads format {FORMAT}. "
                "Upgrade tsclab."
            )
        arrays = [_read_array(archive, f"{number}.npy") for number in range(document["arrays"])]
    if _checksum(document["model"], arrays) != document["sha256"]:
        raise ValueError("its checksum does not match")
    return decode(document["model"], arrays)


def _read_array(archive: ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as entry:
        npy.read_magic(entry)
        shape, _, dtype = npy.read_array_header_1_0(entry)
        if entry.tell() + math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size:
            raise ValueError(f"{name} has another size than it states")
    with archive.open(name) as entry:
        return npy.read_array(entry, allow_pickle=False)


def _check_size(n_bytes: int, n_document_bytes: int = 0) -> None:
    if n_bytes > MOST_BYTES or n_document_bytes > MOST_DOCUMENT_BYTES:
        raise InputError(
            f"A model file may have up to {MOST_BYTES / 2**30:g} GB, of which "
            f"{MOST_DOCUMENT_BYTES / 2**20:g} MB in {DOCUMENT}. This one is larger."
        )


def _checksum(content: Any, arrays: list[np.ndarray]) -> str:
    """Compiled kernels trust the sizes and indices that they are given, so no edit may pass."""
    layouts = [(array.dtype.descr, array.shape) for array in arrays]
    checksum = sha256(json.dumps([content, layouts], separators=(",", ":")).encode())
    for array in arrays:
        checksum.update(array.ravel().view(np.uint8).data)
    return checksum.hexdigest()
