"""Labelled series from files, tables and arrays, and back to files.

Reading takes three steps, which `loading` calls in turn. `sources` finds the files, and with
`formats` makes one `Table` of them. `inference` gives each column a role, in a `Schema`.
`assembly` joins the rows into series by that schema, and cuts recordings into windows.
"""

from typing import TYPE_CHECKING

from tsclab.lazy import exporter

if TYPE_CHECKING:
    from tsclab.data.files.arrays import as_series, from_arrays
    from tsclab.data.files.loading import load, read, read_by
    from tsclab.data.files.reading import Reading
    from tsclab.data.files.saving import save
    from tsclab.data.files.schema import Schema
    from tsclab.data.files.sources.finding import BUNDLED
    from tsclab.data.files.summary import describe, overview

__all__ = [
    "BUNDLED",
    "Reading",
    "Schema",
    "as_series",
    "describe",
    "from_arrays",
    "load",
    "overview",
    "read",
    "read_by",
    "save",
]

# The command's help lists the reading options, and must not wait for pandas.
__getattr__ = exporter(
    __name__,
    {
        "BUNDLED": "sources.finding",
        "Reading": "reading",
        "Schema": "schema",
        "as_series": "arrays",
        "from_arrays": "arrays",
        "load": "loading",
        "overview": "summary",
        "describe": "summary",
        "read": "loading",
        "read_by": "loading",
        "save": "saving",
    },
)
