"""Feeds tasks to a backend, and stores each outcome as it arrives."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from queue import SimpleQueue

import cloudpickle

from tsclab.engine.backends import Backend
from tsclab.engine.failures import FailureCounts, failure_records
from tsclab.engine.plan import Plan
from tsclab.engine.progress import Progress
from tsclab.engine.sandbox import Outcome, Request
from tsclab.engine.work import Describe, Fit, MeasureMemory, Prepare, Task, perform
from tsclab.errors import InputError
from tsclab.results.store import Writer, encode

_REQUESTS_PER_WORKER = 2
_BATCH_SECONDS = 0.1
_DESCRIBE_SECONDS = 0.005


class Coordinator:
    """Tiny tasks travel in batches. A batch, or a task of several fits, that fails is tried again
    in smaller pieces, so that a fit fails alone."""

    def __init__(
        self,
        plan: Plan,
        backend: Backend,
        writer: Writer,
        failures: FailureCounts,
        progress: Progress,
        watch: Callable[[Progress], None],
    ) -> None:
        self._plan, self._backend, self._writer = plan, backend, writer
        self._failures, self._progress, self._watch = failures, progress, watch
        self._urgent: deque[Task] = deque()
        self._parts: dict[Fit, dict[int, bytes]] = {}

    def run(self, tasks: Iterable[Task]) -> None:
        """Return once every task is stored as done or as failed."""
        batches = self._batches(tasks)
        running: dict[Future[Outcome], list[Task]] = {}
        finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
        while True:
            while len(running) < _REQUESTS_PER_WORKER * self._backend.workers():
                batch = [self._urgent.popleft()] if self._urgent else next(batches, None)
                if batch is None:
                    break
                if len(batch) > 1 or self._is_ready(batch[0]):
                    data = self._plan.data(batch[0].dataset)
                    future = self._backend.submit(self._request(batch), data)
                    running[future] = batch
                    future.add_done_callback(finished.put)
            if not running:
                return
            future = finished.get()
            self._settle(running.pop(future), _outcome(future))

    def _batches(self, tasks: Iterable[Task]) -> Iterator[list[Task]]:
        """Runs of tasks that are short together, and need no file or the same one."""
        batch: list[Task] = []
        total = 0.0
        for task in tasks:
            seconds = self._expected(task)
            if batch and (
                total + seconds > _BATCH_SECONDS
                or self._plan.data(task.dataset) is not self._plan.data(batch[0].dataset)
            ):
                yield batch
                batch, total = [], 0.0
            batch.append(task)
            total += seconds
        if batch:
            yield batch

    def _expected(self, task: Task) -> float:
        """Its seconds. What has not been seen to work may take any time, and so travels alone."""
        if isinstance(task, Fit) and self._failures.has_worked(task) and not task.n_parts:
            return self._progress.expected(task)
        return _DESCRIBE_SECONDS if isinstance(task, Describe) else float("inf")

    def _is_ready(self, task: Task) -> bool:
        """False for a fit that is given up, or that must wait for the parts of its first stage."""
        if not isinstance(task, Fit):
            return True
        if self._failures.gives_up(task):
            self._fail(task, "given up", "Not tried: every fit of this setting has failed.")
        elif task.n_parts:
            self._parts[task] = {}
            self._urgent += [Prepare(task, part) for part in range(task.n_parts)]
        else:
            return True
        return False

    def _request(self, batch: list[Task]) -> Request:
        evaluation = self._plan.study.evaluation
        try:
            call = cloudpickle.dumps((perform, (batch, evaluation)))
        except Exception as error:
            raise InputError(f"An estimator cannot be sent to a worker: {error}.") from error
        time_limit = sum(
            evaluation.time_limit * task.n_fits * task.n_rounds
            if isinstance(task, Fit)
            else max(2 * evaluation.time_limit, 60)
            for task in batch
        )
        # Only Linux can restart a process's high-water mark of memory.
        fresh = isinstance(batch[0], MeasureMemory) and sys.platform != "linux"
        return Request(call, time_limit, evaluation.memory_limit_gb, fresh)

    def _settle(self, batch: list[Task], outcome: Outcome) -> None:
        first = batch[0]
        if isinstance(first, Prepare):
            self._collect(first, outcome)
        elif not outcome.cause:
            for task, (lines, seconds) in zip(batch, outcome.results, strict=True):
                assert not isinstance(task, Prepare)
                self._writer.append(task.log, lines)
                self._report(task, seconds)
        elif len(batch) > 1:
            self._urgent.extendleft(reversed(batch))
        elif isinstance(first, Fit) and (first.n_fits > 1 or first.parts):
            self._urgent.extendleft(reversed(first.smaller()))
        else:
            if isinstance(first, Fit):
                self._failures.note(first, worked=False)
            self._fail(first, outcome.cause, outcome.message)

    def _collect(self, task: Prepare, outcome: Outcome) -> None:
        """With all parts in, share out the folds. If a part failed, the fit does without them."""
        parts = self._parts[task.fit]
        parts[task.part] = b"" if outcome.cause else outcome.results[0][0]
        if len(parts) == task.fit.n_parts:
            ordered = tuple(part for _, part in sorted(self._parts.pop(task.fit).items()))
            fit = replace(task.fit, n_parts=0, parts=ordered if all(ordered) else ())
            self._urgent += fit.by_folds(self._backend.workers() if fit.parts else 1)

    def _fail(self, task: Describe | Fit | MeasureMemory, cause: str, message: str) -> None:
        self._writer.append("failures", encode(failure_records(task, cause, message)))
        self._report(task, None)

    def _report(self, task: Task, seconds: float | None) -> None:
        if isinstance(task, Fit):
            if seconds is not None:
                self._failures.note(task, worked=True)
            self._progress.workers = self._backend.workers()
            self._progress.advance(task, seconds)
            self._watch(self._progress)


def _outcome(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        raise ConnectionError("The connection to the scheduler was lost.")
    try:
        return future.result()
    except InputError:
        raise
    except Exception as error:  # Dask has lost the task's worker several times
        return Outcome(cause="crash", message=f"{type(error).__name__}: {error}")
