"""Run a study."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tsclab.api import display
from tsclab.api.folders import mark_origin, output_folder
from tsclab.api.results import Results
from tsclab.engine.backlog import Backlog
from tsclab.engine.execute import execute, local_workers
from tsclab.engine.plan import planned
from tsclab.engine.progress import Progress
from tsclab.errors import InputError
from tsclab.results.outputs import claim_outputs
from tsclab.results.store import Store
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
        The output folder. By default, ``results/<the study's name>``, with a number added if
        that belongs to another study of the same name.
    jobs : int, optional
        Worker processes. By default, one per usable core, as far as memory and the work allow.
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
    study = study if isinstance(study, Study) else Study.load(study)
    return run_study(study, study.path or "", out, jobs, scheduler, report, quiet)


def dry_run(
    study: str | Path | Study, out: str | Path | None = None, *, jobs: int | None = None
) -> str:
    """Check a study, and say how large it is and how long it should take. Writes nothing."""
    study = study if isinstance(study, Study) else Study.load(study)
    store = _store(study, study.path or "", out, jobs)
    with planned(study) as plan:
        plan.check_memory(local=True)
        backlog = Backlog(plan, store)
        workers = local_workers(plan, backlog, jobs)
        progress = Progress(backlog.tasks(workers), workers)
        return "\n".join([*display.outline(plan), display.forecast(plan, progress)])


def run_study(
    study: Study,
    origin: Path | str,
    out: str | Path | None,
    jobs: int | None,
    scheduler: Any,
    report: bool,
    quiet: bool,
    on_start: Callable[[Path], None] = lambda folder: None,
) -> Results:
    """Plan, fit, and write the outputs. `origin` tells apart studies that have one name."""
    store, console = _store(study, origin, out, jobs), display.terminal(quiet)
    with planned(study) as plan:
        plan.check_memory(local=scheduler is None)
        claim_outputs(store.folder, discard=False)
        with store.locked():
            mark_origin(store.folder, origin)
            on_start(store.folder)
            console.print("\n".join(display.outline(plan)))
            with display.progress_bar(console, plan) as show:
                results = Results(store.folder, execute(plan, store, jobs, scheduler, show), study)
            results.write_scores()
            if report:
                results.write_report()
            return results


def _store(study: Study, origin: Path | str, out: str | Path | None, jobs: int | None) -> Store:
    if jobs is not None and (not isinstance(jobs, int) or not 1 <= jobs <= 1024):
        raise InputError(f"jobs = {jobs!r} is not valid: give a whole number from 1 to 1024.")
    store = Store(output_folder(study.name, origin, out))
    store.manifest()  # refuses a newer format
    return store
