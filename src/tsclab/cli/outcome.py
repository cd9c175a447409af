"""How a finished run ends in the terminal."""

from collections.abc import Callable, Iterator

import typer

from tsclab.api.display import terminal
from tsclab.api.results import Results
from tsclab.api.screen import LINES, brief, folded, models_text, table_text
from tsclab.models.catalog import BUILT_IN
from tsclab.results.run import Status

_MOST_FAILURES = 10


def conclude(
    results: Results, fit_command: Callable[[str], str] | None = None, with_table: bool = True
) -> None:
    """Print the ranking and the findings, and exit with status 1 if any fit failed.

    The answer for one source takes one screen, below its table.
    """
    console, answer, findings = terminal(), results.answer(), results.findings()
    closing = list(_closing(results, fit_command))
    if answer is None:
        table = results.ranking().drop(columns="shared_noise", errors="ignore")  # a finding says so
        if "datasets" in table and table["datasets"].nunique() == 1:
            table = table.drop(columns="datasets")  # the findings give it
        if len(table):
            console.print(f"\n{table_text(table, console.width)}\n")
    else:
        console.print(f"\n{models_text(answer)}\n" if with_table else "")
        cautions = findings[: len(findings) - sum(map(len, answer.parts.values()))]
        findings = [line for caution in cautions for line in folded(caution)]
        taken = len(findings) + sum(len(line) // 80 + 1 for line in closing)
        findings += brief(answer.parts, LINES - taken)
    console.print("\n".join([*findings, *closing]))
    if len(results.failures):
        raise typer.Exit(1)


def _closing(results: Results, fit_command: Callable[[str], str] | None) -> Iterator[str]:
    """What did not run, where the report is, and what to do next."""
    skipped = results.missing[results.missing["status"] == Status.SKIPPED]
    for (model, reason), count in skipped.value_counts(["model", "reason"]).items():
        yield f"{model} on {count} of {len(results.datasets)} datasets was {reason}."
    causes = results.failures.value_counts(["model", "cause", "message"], sort=False)
    for (model, cause, message), count in causes.head(_MOST_FAILURES).items():
        yield f"Failed: {model}, {count} x {cause}. {message}"
    yield f"Report: {results.folder / 'report.html'}"
    if len(causes):
        yield "The same command retries what failed."
    if fit_command and (answer := results.answer()) and (name := answer.recommended):
        settings = results.scores.loc[results.scores["model"] == name, "setting"]
        if name.lower() in BUILT_IN and settings.eq("default").all():
            yield f"To fit {name} and save it:"
            yield f"  {fit_command(name.lower())}"
        else:
            yield f"To fit {name} in Python:"
            yield f"  tsclab.Results({str(results.folder)!r}).best_model()"
