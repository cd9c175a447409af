"""Run a study."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tsclab.api import display
from tsclab.api.folders import mark_origin, output_folder
from tsclab.api.results import Results
from tsclab.engine.backlog import Backlog
from tsclab.engine.execute import execute, local_workers
from tsclab.engine.plan import Plan, planned
from tsclab.engine.progress import Progress
from tsclab.errors import InputError
from tsclab.results.outputs import claim_outputs
from tsclab.results.store import Store
from tsclab.study.spec import Study


def run(
    study: str | Path | Study,
    out: str | Path | None = None,
    *,
    archive: str | Path | None = None,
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
    archive : path, optional
        A folder of problems to use in place of the archive that the study names.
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
    study = _study(study, archive)
    runner = Runner(study.name, study.path or "", out, jobs, scheduler, quiet)
    with planned(study) as plan:
        _check_target(plan)
        with runner.started(plan):
            return written(runner.execute(plan, study), report)


def dry_run(
    study: str | Path | Study,
    out: str | Path | None = None,
    *,
    archive: str | Path | None = None,
    jobs: int | None = None,
) -> str:
    """Check a study, and say how large it is and how long it should take. Writes nothing."""
    study = _study(study, archive)
    store = Runner(study.name, study.path or "", out, jobs).store
    with planned(study) as plan:
        _check_target(plan)
        plan.check_memory(local=True)
        backlog = Backlog(plan, store)
        workers = local_workers(plan, backlog, jobs)
        progress = Progress(backlog.tasks(workers), workers)
        return "\n".join([*display.outline(plan), display.forecast(plan, progress)])


def _study(study: str | Path | Study, archive: str | Path | None) -> Study:
    study = study if isinstance(study, Study) else Study.load(study)
    return study if archive is None else study.on_archive(archive)


def _check_target(plan: Plan) -> None:
    has_curve = any(d.corruptions.share_kept("training") < 1 for d in plan.datasets)
    if plan.study.evaluation.target is not None and not has_curve:
        raise InputError(
            "A target needs a learning curve. Add a block with train_fraction = [0.125, 0.25, 0.5]."
        )


class Runner:
    """Runs plans in one output folder. `origin` tells apart studies that have one `name`."""

    def __init__(
        self,
        name: str,
        origin: Path | str,
        out: str | Path | None,
        jobs: int | None,
        scheduler: Any = None,
        quiet: bool = False,
    ) -> None:
        if jobs is not None and (not isinstance(jobs, int) or not 1 <= jobs <= 1024):
            raise InputError(f"jobs = {jobs!r} is not valid: give a whole number from 1 to 1024.")
        self.store, self.console = Store(output_folder(name, origin, out)), display.terminal(quiet)
        self.store.manifest()  # refuses a newer format
        self._origin, self._jobs, self._scheduler = origin, jobs, scheduler
        self._has_run = False

    @contextmanager
    def started(self, plan: Plan) -> Iterator[None]:
        """Check that the plan can run, claim the folder, and say what was read."""
        plan.check_memory(local=self._scheduler is None)
        claim_outputs(self.store.folder, discard=False)
        with self.store.locked():
            mark_origin(self.store.folder, self._origin)
            self.console.print("\n".join(display.outline(plan)))
            yield

    def execute(self, plan: Plan, study: Study, later: Plan | None = None) -> Results:
        """Fit what the folder lacks. `study` is where the results find their data again, and
        `later` what is likely to follow, for the forecast."""
        rest = 0.0
        if later is not None:
            backlog = Backlog(later, self.store)
            workers = local_workers(later, backlog, self._jobs)
            rest = display.ROUNDS_SECONDS + Progress(backlog.tasks(workers), workers).wall_seconds()
        with display.progress_bar(self.console, plan, rest, announce=not self._has_run) as show:
            run = execute(plan, self.store, self._jobs, self._scheduler, show)
        self._has_run = True
        return Results(self.store.folder, run, study)


def written(results: Results, report: bool) -> Results:
    """The results, once their scores and any report are in their folder."""
    results.write_scores()
    if report:
        results.write_report()
    return results
