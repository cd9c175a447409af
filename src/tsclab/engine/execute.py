"""Run a plan to its end, in a store that the caller has locked."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from tsclab.engine.backends import Backend, LocalBackend
from tsclab.engine.cluster import DaskBackend
from tsclab.engine.coordinator import Coordinator, Patience
from tsclab.engine.manifest import manifest_of
from tsclab.engine.plan import Plan
from tsclab.engine.progress import Progress
from tsclab.engine.tasks import Backlog, memory_tasks
from tsclab.engine.work import Fit
from tsclab.results import open_run
from tsclab.results.run import Run
from tsclab.results.store import Store, Writer


def execute(
    plan: Plan,
    store: Store,
    jobs: int,
    scheduler: Any,
    watch: Callable[[Progress], None],
    on_new_study: Callable[[], None] = lambda: None,
) -> Run:
    """Compute what the store lacks. `watch` is called before the first fit and after each task."""
    backend: Backend = (
        LocalBackend(jobs) if scheduler is None else DaskBackend(scheduler, plan.user_sources())
    )
    with closing(backend):
        manifest = manifest_of(plan)
        if not store.holds(manifest):
            on_new_study()
        writer = Writer(store, manifest)
        del manifest  # it can be large
        backlog = Backlog(plan, store, backend.workers())
        progress = Progress(backlog.tasks(), backend.workers())
        watch(progress)

        def on_fit(task: Fit, seconds: float | None) -> None:
            progress.workers = backend.workers()
            progress.advance(task, seconds)
            watch(progress)

        patience = Patience(backlog.started_settings())
        coordinator = Coordinator(plan, backend, writer, patience, on_fit)
        coordinator.run(backlog.tasks())
        run = open_run(store.folder)
        if plan.study.evaluation.measure_memory and (measurements := memory_tasks(plan, run)):
            del run  # large runs should not be held twice
            coordinator.run(measurements)
            run = open_run(store.folder)
    return run
