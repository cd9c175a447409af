"""What a run shows in the terminal. Users' text is never read as markup."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as Bar

from tsclab.engine.plan import Plan
from tsclab.engine.progress import Progress
from tsclab.machine import pace

_MOST_OVERVIEWS = 3  # more sources get a line each
_LOG_SECONDS = 60
_START_SECONDS, _REPORT_SECONDS = 2, 6
ROUNDS_SECONDS = 3
"""What `compare` spends between its rounds."""


def terminal(quiet: bool = False) -> Console:
    """A console that prints text as it is."""
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True, quiet=quiet)


def duration(seconds: float) -> str:
    """A rough length of time, in the unit that suits it."""
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def outline(plan: Plan) -> list[str]:
    """What was read, and how large the study is."""
    sizes = {"dataset": len(plan.datasets), "model": len(plan.models), "fit": plan.n_fits()}
    counts = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in sizes.items())
    remarks = plan.remarks()
    notes = [f"Note: {note}" for note in remarks.notes]
    warnings = [f"Warning: {warning}" for warning in remarks.warnings]
    n_lines = 1 if len(remarks.overviews) > _MOST_OVERVIEWS else None
    overviews = [line for each in remarks.overviews for line in each.splitlines()[:n_lines]]
    return [*overviews, *notes, *warnings, f"Study {plan.study.name}: {counts}."]


def forecast(plan: Plan, progress: Progress, later: float = 0) -> str:
    """How much is left to do, and how long it should take with the seconds that come `later`."""
    if not progress.total:
        return "The fits of the first answer are done." if later else "No fit is left to do."
    outside = [model.name for model in plan.models if not model.built_in]
    workers = f"{progress.workers} worker{'s' * (progress.workers > 1)}"
    caveat = f", plus the unknown time of {', '.join(outside)}" if outside else ""
    first = _START_SECONDS * pace() + progress.wall_seconds(without=outside)
    expected = duration(first + later + _REPORT_SECONDS * pace())
    fits = f"{progress.total:,} fit{'s' * (progress.total > 1)}"
    text = f"Estimated time: {expected} on {workers}{caveat}."
    return f"{text} First answer in {duration(first)}." if later else f"{fits} to do. {text}"


@contextmanager
def progress_bar(
    console: Console, plan: Plan, later: float, announce: bool
) -> Iterator[Callable[[Progress], None]]:
    """A function that shows progress: as a bar in a terminal, and a line a minute in a log."""
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("fits, {task.description}")
    live = (console.is_terminal or console.is_jupyter) and not console.quiet
    with Bar(*columns, console=console, disable=not live, transient=True) as bar:
        task = bar.add_task("starting", total=None)
        logged = time.monotonic()

        def show(progress: Progress) -> None:
            nonlocal logged
            if announce and not progress.done:
                console.print(forecast(plan, progress, later))
            status = f"about {duration(progress.seconds_left() + later)} left"
            status += f", {progress.failed:,} failed" if progress.failed else ""
            if live:
                bar.update(task, total=progress.total, completed=progress.done, description=status)
            elif time.monotonic() > logged + _LOG_SECONDS:
                console.print(f"{progress.done:,}/{progress.total:,} fits, {status}")
                logged = time.monotonic()

        yield show
