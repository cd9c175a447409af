"""How input data affects time-series classifiers."""

from typing import TYPE_CHECKING

from tsclab.errors import InputError
from tsclab.lazy import exporter

if TYPE_CHECKING:
    from tsclab import models
    from tsclab.api.compare import compare
    from tsclab.api.fitting import fit
    from tsclab.api.results import Results
    from tsclab.api.run import dry_run, run
    from tsclab.data.dataset import Dataset
    from tsclab.data.files import from_arrays, load, overview, save
    from tsclab.data.simulation import simulate
    from tsclab.report.wording.answer import Answer
    from tsclab.shipping.model import FittedModel, load_model
    from tsclab.study.spec import Study

__all__ = [
    "Answer",
    "Dataset",
    "FittedModel",
    "InputError",
    "Results",
    "Study",
    "compare",
    "dry_run",
    "fit",
    "from_arrays",
    "load",
    "load_model",
    "models",
    "overview",
    "run",
    "save",
    "simulate",
]

__getattr__ = exporter(
    __name__,
    {
        "Answer": "report.wording.answer",
        "Dataset": "data.dataset",
        "FittedModel": "shipping.model",
        "Results": "api.results",
        "Study": "study.spec",
        "compare": "api.compare",
        "dry_run": "api.run",
        "fit": "api.fitting",
        "from_arrays": "data.files",
        "load": "data.files",
        "load_model": "shipping.model",
        "models": "models",
        "overview": "data.files",
        "run": "api.run",
        "save": "data.files",
        "simulate": "data.simulation",
    },
)
