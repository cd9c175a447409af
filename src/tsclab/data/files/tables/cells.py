"""Numbers, labels and names out of cells."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsclab.errors import InputError

NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity)"
GAPS = frozenset({"", "?", "nan", "na", "n/a", "#n/a", "null", "none"})
MINUS = "\N{MINUS SIGN}"
_NUMBER = re.compile(NUMBER)
_SAVETXT = re.compile(r"-?\d\.\d{4,}e[-+]\d+")
_DECORATION = re.compile(r"(?<=\w)\s*[(\[].*[)\]]$|[\W_]")


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return bool(_NUMBER.fullmatch(cell.strip().lower().replace(",", ".").replace(MINUS, "-")))


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a gap."""
    return is_number(cell) or cell.strip().lower() in GAPS


def is_text(cells: pa.Array | pa.ChunkedArray) -> bool:
    """Whether cells hold text, which may yet spell numbers."""
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def parse_numbers(
    cells: pa.Array, decimal: str = ".", gaps: Iterable[str] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """The cells as floats, and which of them are neither a number nor a gap."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if is_text(cells) and decimal == ",":  # a point then marks thousands, so it must not parse
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".")
    try:
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return values, np.zeros(len(values), dtype=bool)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null("")))
    text = pc.replace_substring(text, MINUS, "-")
    parses = pc.match_substring_regex(text, f"^{NUMBER}$")
    is_gap = pc.is_in(text, pa.array([*GAPS, *map(str.lower, gaps)]))
    values = pc.if_else(parses, text, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values, ~pc.or_(parses, is_gap).to_numpy(zero_copy_only=False)


def parse_row(cells: Sequence[str], line: int) -> np.ndarray:
    """The values of one line of a text file."""
    try:
        return np.array(["nan" if cell in GAPS else cell for cell in cells], dtype=float)
    except ValueError:
        values, is_bad = parse_numbers(pa.array(cells))
    if is_bad.any():
        raise not_a_number(f"Line {line}", cells[int(is_bad.argmax())], ".")
    return values


def not_a_number(place: str, cell: object, decimal: str) -> InputError:
    """The error for a cell that should be part of a series."""
    return InputError(
        f"{place}: {shorten(str(cell))!r} is not a number. Write values like -1234{decimal}5, "
        "with no units or thousands marks. If it means a gap, list it in the option na."
    )


def as_names(distinct: Any) -> tuple[np.ndarray, np.ndarray]:
    """The code of each of some labels, groups or ids, and the names that the codes stand for.

    Numbers stay numbers, and the rest becomes text. The code of an empty one is -1.
    """
    names = np.asarray(pd.Series(distinct).infer_objects())
    if names.dtype.kind in "biuf":
        return pd.factorize(names)
    text = [name.decode(errors="replace") if isinstance(name, bytes) else name for name in names]
    text = ["" if pd.isna(name) else tidy(name) for name in text]
    if all(map(_SAVETXT.fullmatch, text)):  # as numpy.savetxt writes 0 and 1
        text = [repr(float(name)).removesuffix(".0") for name in text]
    codes, names = pd.factorize(np.array([None if t in ("", "?") else t for t in text], object))
    return codes, names.astype(str)


def tidy(text: object) -> str:
    """Text without the differences that cannot be seen: outer spaces and split accents."""
    return unicodedata.normalize("NFC", str(text)).strip()


def key(name: object) -> str:
    """A column name without letter case, units in brackets, spaces or punctuation."""
    return _DECORATION.sub("", tidy(name).casefold())


def words(name: str) -> list[str]:
    """The words and numbers in a name such as DatasetGroup_2, in lower case."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def natural(name: object) -> list[Any]:
    """A key that sorts s2 before s10."""
    parts = re.split(r"([0-9]+)", str(name))
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def shorten(text: str) -> str:
    """Text cut to a length that suits a message."""
    return text if len(text) <= 40 else f"{text[:37]}..."


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names in quotes, with the middle of a long list left out."""
    names = list(names)
    ends = names if len(names) <= most else [*names[: most - 2], *names[-2:]]
    shown = [repr(shorten(str(name))) for name in ends]
    if len(names) > most:
        shown.insert(-2, f"({len(names) - most:,} more)")
    return ", ".join(shown)


def counted(n: int | np.integer, noun: str) -> str:
    """A number with its noun: 1 case, 1,200 cases."""
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith('s') else 's'}"
