"""What a run shows in the terminal. Users' text is never read as markup."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as Bar

from tsclab.engine.plan import Plan
from tsclab.engine.progress import Progress

_LOG_SECONDS = 60
_START_SECONDS = 2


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
    notes = [f"Note: {note}" for note in dict.fromkeys(plan.files.notes)]
    warnings = [f"Warning: {warning}" for warning in dict.fromkeys(plan.files.warnings)]
    return [*plan.files.overviews, *notes, *warnings, f"Study {plan.study.name}: {counts}."]


def forecast(plan: Plan, progress: Progress) -> str:
    """How much is left to do, and how long it should take."""
    if not progress.total:
        return "No fit is left to do."
    outside = [model.name for model in plan.models if not model.built_in]
    workers = f"{progress.workers} worker{'s' * (progress.workers > 1)}"
    caveat = f", plus the unknown time of {', '.join(outside)}" if outside else ""
    expected = duration(_START_SECONDS + progress.seconds_left(without=outside))
    fits = f"{progress.total:,} fit{'s' * (progress.total > 1)}"
    return f"{fits} to do. Estimated time: {expected} on {workers}{caveat}."


@contextmanager
def progress_bar(console: Console, plan: Plan) -> Iterator[Callable[[Progress], None]]:
    """A function that shows progress: as a bar in a terminal, and a line a minute in a log."""
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("fits, {task.description}")
    live = (console.is_terminal or console.is_jupyter) and not console.quiet
    with Bar(*columns, console=console, disable=not live, transient=True) as bar:
        task = bar.add_task("starting", total=None)
        logged = time.monotonic()

        def show(progress: Progress) -> None:
            nonlocal logged
            if not progress.done:
                console.print(forecast(plan, progress))
            status = f"about {duration(progress.seconds_left())} left"
            status += f", {progress.failed:,} failed" if progress.failed else ""
            if live:
                bar.update(task, total=progress.total, completed=progress.done, description=status)
            elif time.monotonic() > logged + _LOG_SECONDS:
                console.print(f"{progress.done:,}/{progress.total:,} fits, {status}")
                logged = time.monotonic()

        yield show
