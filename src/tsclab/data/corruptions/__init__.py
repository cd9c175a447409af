"""Ways to make any dataset harder, generated or read from a file."""

from tsclab.data.corruptions.catalog import CORRUPTIONS
from tsclab.data.corruptions.combined import Corruptions

__all__ = ["CORRUPTIONS", "Corruptions"]
