"""How input data affects time-series classifiers."""

from typing import TYPE_CHECKING

from tsclab.errors import InputError
from tsclab.lazy import exporter

if TYPE_CHECKING:
    from tsclab import models
    from tsclab.api.compare import compare
    from tsclab.api.results import Results
    from tsclab.api.run import dry_run, run
    from tsclab.data.dataset import Dataset
    from tsclab.data.files import load
    from tsclab.data.recipe import simulate
    from tsclab.study.spec import Study

__all__ = [
    "Dataset",
    "InputError",
    "Results",
    "Study",
    "compare",
    "dry_run",
    "load",
    "models",
    "run",
    "simulate",
]

__getattr__ = exporter(
    __name__,
    {
        "Dataset": "data.dataset",
        "Results": "api.results",
        "Study": "study.spec",
        "compare": "api.compare",
        "dry_run": "api.run",
        "load": "data.files",
        "models": "models",
        "run": "api.run",
        "simulate": "data.recipe",
    },
)
