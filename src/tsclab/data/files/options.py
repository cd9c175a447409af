"""What the user may say about a table, and the limits on what is read."""

from dataclasses import dataclass

from tsclab.errors import InputError

MAX_BYTES = 2**30
MAX_VALUES = 2**27
NONE = "none"
READ_OPTIONS = ("test", "label", "group", "id", "time", "sheet")
"""The keywords of `load`, which every command and a study's [[data]] block take too."""


@dataclass(frozen=True)
class Options:
    """Column and sheet names. None looks for a usual name; "none" says that there is none."""

    label: str | None = None
    group: str | None = None
    id: str | None = None
    time: str | None = None
    sheet: str | None = None


def check_bytes(n_bytes: int, state: str) -> None:
    """Refuse a file that is too large, on disk or unpacked."""
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"It takes {n_bytes / 2**20:,.0f} MiB {state}, and the limit is "
            f"{MAX_BYTES / 2**20:,.0f} MiB. Keep fewer cases or time points."
        )


def check_values(n_values: int) -> None:
    """Refuse more numbers than fit in memory beside the models."""
    if n_values > MAX_VALUES:
        raise InputError(
            f"It holds {n_values:,} values, and the limit is {MAX_VALUES:,}. "
            "Keep fewer cases or time points."
        )
