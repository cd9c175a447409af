"""Feeds tasks to a backend, and stores each outcome as it arrives."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from queue import SimpleQueue

import cloudpickle

from tsclab.engine.backends import Backend
from tsclab.engine.plan import Plan
from tsclab.engine.sandbox import Outcome, Request
from tsclab.engine.work import Describe, Fit, MeasureMemory, Task, perform
from tsclab.errors import InputError
from tsclab.evaluation.selection import INNER_FOLDS
from tsclab.results.store import Record, Writer, encode

_TASKS_PER_WORKER = 2
_HOPELESS_FOLDS = 3
_HOPELESS_DATASETS = 8


class Patience:
    """Gives up a setting that has never worked: on a dataset after three of its folds, and
    altogether after eight datasets."""

    def __init__(self, working: set[str]) -> None:
        self._working = working
        self._failures: dict[str, Counter[str]] = defaultdict(Counter)

    def note(self, task: Fit, worked: bool) -> None:
        for setting in task.model.settings:
            if worked:
                self._working.add(setting.key)
            else:
                self._failures[setting.key][task.problem.key] += 1

    def gives_up(self, task: Fit) -> bool:
        return all(self._hopeless(s.key, task.problem.key) for s in task.model.settings)

    def _hopeless(self, setting: str, problem: str) -> bool:
        failures = self._failures[setting]
        return setting not in self._working and (
            failures[problem] >= _HOPELESS_FOLDS or len(failures) >= _HOPELESS_DATASETS
        )


class Coordinator:
    """A task of several fits that fails is tried again in parts, so that a fit fails alone."""

    def __init__(
        self,
        plan: Plan,
        backend: Backend,
        writer: Writer,
        patience: Patience,
        on_fit: Callable[[Fit, float | None], None],
    ) -> None:
        self._plan, self._backend, self._writer = plan, backend, writer
        self._patience, self._on_fit = patience, on_fit
        self._retries: deque[Task] = deque()

    def run(self, tasks: Iterable[Task]) -> None:
        """Return once every task is stored as done or as failed."""
        fresh = iter(tasks)
        running: dict[Future[Outcome], Task] = {}
        finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
        while True:
            while len(running) < _TASKS_PER_WORKER * self._backend.workers():
                task = self._retries.popleft() if self._retries else next(fresh, None)
                if task is None:
                    break
                if isinstance(task, Fit) and self._patience.gives_up(task):
                    self._fail(task, "given up", "Not tried: every fit of this setting has failed.")
                    continue
                future = self._backend.submit(self._request(task), self._plan.data(task.problem))
                running[future] = task
                future.add_done_callback(finished.put)
            if not running:
                return
            future = finished.get()
            self._settle(running.pop(future), _outcome(future))

    def _request(self, task: Task) -> Request:
        evaluation = self._plan.study.evaluation
        time_limit = evaluation.time_limit
        if isinstance(task, Fit):
            time_limit *= task.n_fits * (1 + INNER_FOLDS * task.runs_inner_folds)
        else:
            time_limit = max(2 * time_limit, 60)
        try:
            call = cloudpickle.dumps((perform, (task, evaluation)))
        except Exception as error:
            raise InputError(f"An estimator cannot be sent to a worker: {error}.") from error
        return Request(call, time_limit, evaluation.memory_limit_gb, type(task) is MeasureMemory)

    def _settle(self, task: Task, outcome: Outcome) -> None:
        if not outcome.cause:
            self._writer.append(task.table, outcome.lines)
            if isinstance(task, Fit):
                self._patience.note(task, worked=True)
                self._on_fit(task, outcome.seconds)
        elif isinstance(task, Fit) and task.n_fits > 1:
            self._retries.extendleft(reversed(task.parts()))
        else:
            if isinstance(task, Fit):
                self._patience.note(task, worked=False)
            self._fail(task, outcome.cause, outcome.message)

    def _fail(self, task: Task, cause: str, message: str) -> None:
        failure = {"dataset": task.problem.name, "cause": cause, "message": message}
        parts: list[Record]
        if isinstance(task, Describe):
            parts = [{"model": "(ceiling and descriptors)", "setting": "", "fold": None}]
        else:
            folds = task.folds if isinstance(task, Fit) else [None]
            parts = [
                {"model": task.model.name, "setting": setting.label, "fold": fold}
                for setting in task.model.settings
                for fold in folds
            ]
        self._writer.append("failures", encode(failure | part for part in parts))
        if isinstance(task, Fit):
            self._on_fit(task, None)


def _outcome(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        raise ConnectionError("The connection to the scheduler was lost.")
    try:
        return future.result()
    except InputError:
        raise
    except Exception as error:  # Dask has lost the task's worker several times
        return Outcome(cause="crash", message=f"{type(error).__name__}: {error}")
