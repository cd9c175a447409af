"""How far a run has come, and how long the rest should take."""

from collections import defaultdict
from collections.abc import Iterable

from tsclab.engine.work import Fit, Task
from tsclab.machine import pace


class Progress:
    """Counts fits, and corrects each model's forecast: first by the speed of this machine, and
    then by the tasks that the model has finished."""

    def __init__(self, tasks: Iterable[Task], workers: int) -> None:
        self.workers = workers
        self.total = self.done = self.failed = 0
        self._left: dict[str, float] = defaultdict(float)
        self._forecast: dict[str, float] = defaultdict(float)
        self._took: dict[str, float] = defaultdict(float)
        self._longest = 0.0
        for task in tasks:
            if isinstance(task, Fit):
                self.total += task.n_fits
                if task.model.built_in and not task.n_parts:
                    self._longest = max(self._longest, task.seconds)
                self._left[task.model.name] += task.seconds

    def advance(self, task: Fit, seconds: float | None) -> None:
        """Count a task that took `seconds`, or that failed."""
        name = task.model.name
        self.done += task.n_fits
        self._left[name] -= task.seconds
        if seconds is None:
            self.failed += task.n_fits
        elif not task.parts:
            self._forecast[name] += task.seconds
            self._took[name] += seconds

    def expected(self, task: Fit) -> float:
        """The seconds that a task should take."""
        return task.seconds * self._pace(task.model.name)

    def seconds_left(self, without: Iterable[str] = ()) -> float:
        """The wall time that the remaining fits should take, but for those of some models."""
        names = self._left.keys() - set(without)
        return max(sum(self._left[name] * self._pace(name) for name in names), 0.0) / self.workers

    def wall_seconds(self, without: Iterable[str] = ()) -> float:
        """As `seconds_left`, before the start. One long task cannot be shared out."""
        return max(self.seconds_left(without), self._longest * pace())

    def _pace(self, model: str) -> float:
        return self._took[model] / self._forecast[model] if self._forecast[model] else pace()
