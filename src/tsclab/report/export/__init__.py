"""Results in the formats that papers and other tools take."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from tsclab.analysis.benchmark.standings import by_problem, is_benchmark, own_model
from tsclab.analysis.overview import Analysis
from tsclab.errors import InputError, unknown
from tsclab.report.export.latex import write_latex
from tsclab.report.export.tsml import write_tsml
from tsclab.report.export.workbook import write_workbook

__all__ = ["FORMATS", "export"]

FORMATS = ("xlsx", "latex", "tsml")


def export(
    analysis: Analysis, tables: Mapping[str, pd.DataFrame], format: str, folder: Path
) -> Path:
    """Write a run under `folder`, in place of an earlier export of the same format.

    Parameters
    ----------
    analysis : Analysis
    tables : mapping of DataFrame
        The report's tables, by name.
    format : {"xlsx", "latex", "tsml"}
        ``results.xlsx``, with the summary, the scores and every table; ``latex/``, with a file
        per table; or ``tsml/``, with a tsml-eval result file per model, dataset and resample.
    folder : Path

    Returns
    -------
    Path
        The workbook, or the folder of files.
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    run, path = analysis.run, Path(folder) / ("results.xlsx" if format == "xlsx" else format)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if format == "xlsx":
            write_workbook(
                [("summary", run.summary), ("scores", run.scores), *tables.items()], path
            )
        elif format == "latex" and is_benchmark(analysis):
            write_latex(tables, run.factors, path, by_problem(analysis), own_model(analysis))
        elif format == "latex":
            write_latex(tables, run.factors, path)
        else:
            write_tsml(run, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error
    return path
