"""Run a plan to its end, in a store that the caller has locked."""

import math
from collections.abc import Callable
from typing import Any

from tsclab.code import module_key
from tsclab.engine.backends import Backend, LocalBackend
from tsclab.engine.backlog import Backlog
from tsclab.engine.cluster import DaskBackend
from tsclab.engine.coordinator import Coordinator
from tsclab.engine.failures import FailureCounts
from tsclab.engine.manifest import manifest_of
from tsclab.engine.plan import Plan
from tsclab.engine.progress import Progress
from tsclab.results import open_run
from tsclab.results.outputs import claim_outputs
from tsclab.results.run import Run
from tsclab.results.store import Store, Writer

_SECONDS_PER_WORKER = 1.0
"""A worker is not worth starting for less work than this."""


def local_workers(plan: Plan, backlog: Backlog, jobs: int | None) -> int:
    """`jobs`, or as many as the cores, the memory and the work call for."""
    if jobs:
        return jobs
    wanted = math.ceil(Progress(backlog.tasks(), 1).seconds_left() / _SECONDS_PER_WORKER)
    return max(min(plan.most_workers(), wanted), 1)


def execute(
    plan: Plan, store: Store, jobs: int | None, scheduler: Any, watch: Callable[[Progress], None]
) -> Run:
    """Compute what the store lacks. `watch` is called before the first fit and after each task."""
    backlog, manifest = Backlog(plan, store), manifest_of(plan)
    backend: Backend
    if scheduler is None:
        code_key = module_key("tsclab.engine.work", *plan.modules())
        backend = LocalBackend(local_workers(plan, backlog, jobs), code_key)
    else:
        backend = DaskBackend(scheduler, plan.user_sources())
    try:
        if not store.holds(manifest):  # the last study's outputs must not pass for this one's
            claim_outputs(store.folder, discard=True)
        writer = Writer(store, manifest)
        del manifest  # it can be large
        workers = backend.workers()
        progress = Progress(backlog.tasks(workers), workers)
        watch(progress)
        failures = FailureCounts(backlog.started_settings())
        coordinator = Coordinator(plan, backend, writer, failures, progress, watch)
        coordinator.run(backlog.tasks(workers))
        run = open_run(store.folder)
        if measurements := backlog.measurements(run):
            del run  # large runs should not be held twice
            coordinator.run(measurements)
            run = open_run(store.folder)
        backend.finish()
        return run
    finally:
        backend.close()
