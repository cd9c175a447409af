"""Run a study."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tsclab.api import display
from tsclab.api.results import Results
from tsclab.engine.execute import execute
from tsclab.engine.plan import Plan, planned
from tsclab.engine.progress import Progress
from tsclab.engine.tasks import Backlog
from tsclab.errors import InputError
from tsclab.report.files import remove_exhibits
from tsclab.results.store import OUTPUTS, Store
from tsclab.study.spec import Study


def run(
    study: str | Path | Study,
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    report: bool = True,
    quiet: bool = False,
) -> Results:
    """Run a study, computing only what its output folder lacks.

    Parameters
    ----------
    study : path, str or Study
        A study file, the name of a built-in study, or a `Study`.
    out : path, optional
        The output folder. By default, ``results/<the study's name>``.
    jobs : int, optional
        Worker processes. By default, one per usable core, as far as memory allows.
    scheduler : str or distributed.Client, optional
        A Dask cluster to run on.
    report : bool, default True
        Whether to write the report, beside ``scores.csv`` and ``summary.csv``.
    quiet : bool, default False
        Whether to print nothing.

    Returns
    -------
    Results
        Also when some fits failed: see `Results.failures`.

    Raises
    ------
    InputError
        Before any fit, if the study cannot be run as written.
    """
    with opened(study, out, jobs) as (plan, store, workers), store.locked():
        return carry_out(plan, store, workers, scheduler, report, quiet)


def dry_run(
    study: str | Path | Study, out: str | Path | None = None, *, jobs: int | None = None
) -> str:
    """Check a study, and say how large it is and how long it should take. Writes nothing."""
    with opened(study, out, jobs) as (plan, store, workers):
        progress = Progress(Backlog(plan, store, workers).tasks(), workers)
        return "\n".join([*display.outline(plan), display.forecast(plan, progress)])


@contextmanager
def opened(
    source: str | Path | Study, out: str | Path | None, jobs: int | None
) -> Iterator[tuple[Plan, Store, int]]:
    """The checked plan, its store and the number of local workers."""
    if jobs is not None and (not isinstance(jobs, int) or not 1 <= jobs <= 1024):
        raise InputError(f"jobs = {jobs!r} is not valid: give a whole number from 1 to 1024.")
    study = source if isinstance(source, Study) else Study.load(source)
    store = Store(output_folder(study.name, out))
    store.manifest()  # refuses a newer format
    with planned(study) as plan:
        yield plan, store, jobs or plan.default_workers()


def carry_out(
    plan: Plan, store: Store, workers: int, scheduler: Any, report: bool, quiet: bool
) -> Results:
    """Fit, and write the outputs, in a locked store."""
    console = display.terminal(quiet)
    console.print("\n".join(display.outline(plan)))
    with display.progress_bar(console, plan) as show:
        tables = execute(plan, store, workers, scheduler, show, lambda: _discard_outputs(store))
    results = Results(store.folder, tables, plan.study)
    results.write_scores()
    if report:
        results.write_report()
    return results


def _discard_outputs(store: Store) -> None:
    """An earlier study's outputs must not pass for those of one that is then interrupted."""
    for name in OUTPUTS:
        (store.folder / name).unlink(missing_ok=True)
    remove_exhibits(store.folder)


def output_folder(name: str, out: str | Path | None) -> Path:
    """`out`, or a folder under ``results`` whatever characters the name holds."""
    if out is not None:
        return Path(out)
    return Path("results", re.sub(r"[^\w-]+", "-", name).strip("-")[:100] or "study")
