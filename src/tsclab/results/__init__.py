"""The store on disk, and the tables read from it."""

from tsclab.results.reading import open_run

__all__ = ["open_run"]
