"""Tables, figures and the HTML report of a run. The statistics come from `tsclab.analysis`."""

from tsclab.report.outputs import figures, tables, write_report

__all__ = ["figures", "tables", "write_report"]
