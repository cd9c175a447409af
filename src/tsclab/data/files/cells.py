"""Numbers, labels and names out of the text of cells."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from tsclab.errors import InputError

NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity)"
GAPS = frozenset({"", "?", "nan", "na", "n/a", "#n/a", "null", "none"})
MINUS = "\N{MINUS SIGN}"


def is_value(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark, or a gap."""
    text = cell.strip().lower().replace(",", ".").replace(MINUS, "-")
    return text in GAPS or re.fullmatch(NUMBER, text) is not None


def parse_numbers(cells: pd.Series, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The cells as floats, and which of them are neither a number nor a gap."""
    text = cells.astype("string[pyarrow]").fillna("").str.strip().str.lower()
    text = text.str.replace(MINUS, "-")
    if decimal == ",":  # a point then marks thousands or is a slip, so it must not parse
        text = text.str.replace(".", "'").str.replace(",", ".")
    is_number = text.str.fullmatch(NUMBER).to_numpy(bool)
    values = np.full(len(text), np.nan)
    values[is_number] = text[is_number].astype("float64[pyarrow]").to_numpy(float)
    return values, ~is_number & ~text.isin(GAPS).to_numpy(bool)


def parse_row(cells: Sequence[str], line: int) -> np.ndarray:
    """The values of one line of a text file."""
    try:
        return np.array(["nan" if cell in GAPS else cell for cell in cells], dtype=float)
    except ValueError:
        values, is_bad = parse_numbers(pd.Series(cells), ".")
    if is_bad.any():
        raise not_a_number(f"Line {line}", cells[int(is_bad.argmax())], ".")
    return values


def not_a_number(place: str, cell: object, decimal: str) -> InputError:
    """The error for a cell that should be part of a series."""
    return InputError(
        f"{place}: {shorten(str(cell))!r} is not a number. Write values like -1234{decimal}5, "
        "with no units or thousands marks, and a gap as NaN."
    )


def tidy(text: object) -> str:
    """Text without the differences that cannot be seen: outer spaces and split accents."""
    return unicodedata.normalize("NFC", str(text)).strip()


@lru_cache(maxsize=2**17, typed=True)
def key(name: object) -> str:
    """A column name without letter case, units in brackets, spaces or punctuation."""
    return re.sub(r"(?<=\w)\s*[(\[].*[)\]]$|[\W_]", "", tidy(name).casefold())


def shorten(text: str) -> str:
    """Text cut to a length that suits a message."""
    return text if len(text) <= 40 else f"{text[:37]}..."


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names in quotes, with the middle of a long list left out."""
    shown = [repr(shorten(str(name))) for name in names]
    if len(shown) > most:
        shown = [*shown[: most - 2], f"({len(shown) - most} more)", *shown[-2:]]
    return ", ".join(shown)
