"""Labelled series from files, tables and arrays, and back to files."""

from tsclab.data.files.arrays import from_arrays
from tsclab.data.files.loading import BUNDLED, load
from tsclab.data.files.overview import overview
from tsclab.data.files.saving import save

__all__ = ["BUNDLED", "from_arrays", "load", "overview", "save"]
