"""How a finished run ends in the terminal."""

from collections.abc import Callable

import typer

from tsclab.api.display import terminal
from tsclab.api.results import Results
from tsclab.models.catalog import BUILT_IN
from tsclab.results.run import Status

_MOST_LINES = 10
_ANSWER_COLUMNS = 3


def conclude(results: Results, fit_command: Callable[[str], str] | None = None) -> None:
    """Print the ranking and the findings, and exit with status 1 if any fit failed."""
    console = terminal()
    answer = results.answer()
    table = results.ranking() if answer is None else answer.table
    if answer is not None:  # the other columns would not fit, and the report has them
        table = table[list(dict.fromkeys([*table.columns[:_ANSWER_COLUMNS], "seconds"]))]
    if "datasets" in table and table["datasets"].nunique() == 1:
        table = table.drop(columns="datasets")  # the findings give it
    if len(table):
        text = table.set_index("model").to_string(
            na_rep="", float_format="{:.3f}".format, index_names=False, line_width=console.width
        )
        console.print(f"\n{text}\n")
    for sentence in results.findings():
        console.print(sentence)
    skipped = results.missing[results.missing["status"] == Status.SKIPPED]
    for (model, reason), count in skipped.value_counts(["model", "reason"]).items():
        console.print(f"{model} on {count} of {len(results.datasets)} datasets was {reason}.")
    causes = results.failures.value_counts(["model", "cause", "message"], sort=False)
    for (model, cause, message), count in causes.head(_MOST_LINES).items():
        console.print(f"Failed: {model}, {count} x {cause}. {message}")
    console.print(f"Report: {results.folder / 'report.html'}")
    if len(causes):
        console.print("The same command retries what failed.")
    if fit_command and answer and (name := answer.recommended):
        way = f"in Python:\n  tsclab.Results({str(results.folder)!r}).best_model()"
        if name.lower() in BUILT_IN:
            way = f"and save it:\n  {fit_command(name.lower())}"
        console.print(f"To fit {name} {way}")
    if len(causes):
        raise typer.Exit(1)
