"""How much is read. Each limit is checked before the memory is taken."""

from tsclab.errors import InputError

MAX_BYTES = 2**31
MAX_CELLS = 2**28
MAX_VALUES = 2**27
MAX_FILES = 200_000


def check_bytes(n_bytes: int, state: str) -> None:
    """Refuse a source that is too large, on disk or unpacked."""
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"It takes {n_bytes / 2**20:,.0f} MiB {state}, and the limit is "
            f"{MAX_BYTES / 2**20:,.0f} MiB. Keep fewer cases or time points."
        )


def check_files(n_files: int) -> None:
    """Refuse a folder or zip of too many files."""
    if n_files > MAX_FILES:
        raise InputError(f"It holds more than {MAX_FILES:,} files, which is the limit.")


def check_cells(n_cells: int) -> None:
    """Refuse too large a table. Its labels, ids and times count too."""
    if n_cells > MAX_CELLS:
        raise InputError(
            f"It holds {n_cells:,} cells, and the limit is {MAX_CELLS:,}. "
            "Keep fewer rows or columns."
        )


def check_values(n_values: int, remedy: str = "Keep fewer cases or time points.") -> None:
    """Refuse more numbers than fit in memory beside the models."""
    if n_values > MAX_VALUES:
        raise InputError(f"It holds {n_values:,} values, and the limit is {MAX_VALUES:,}. {remedy}")
