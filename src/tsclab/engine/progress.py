"""How far a run has come, and how long the rest should take."""

from collections import defaultdict
from collections.abc import Iterable

from tsclab.engine.work import Fit, Task


class Progress:
    """Counts fits, and corrects each model's forecast by the tasks that it has finished."""

    def __init__(self, tasks: Iterable[Task], workers: int) -> None:
        self.workers = workers
        self.total = self.done = self.failed = 0
        self._left: dict[str, float] = defaultdict(float)
        self._forecast: dict[str, float] = defaultdict(float)
        self._took: dict[str, float] = defaultdict(float)
        for task in tasks:
            if isinstance(task, Fit):
                self.total += task.n_fits
                self._left[task.model.name] += task.seconds

    def advance(self, task: Fit, seconds: float | None) -> None:
        """Count a task that took `seconds`, or that failed."""
        name = task.model.name
        self.done += task.n_fits
        self._left[name] -= task.seconds
        if seconds is None:
            self.failed += task.n_fits
        else:
            self._forecast[name] += task.seconds
            self._took[name] += seconds

    def seconds_left(self, without: Iterable[str] = ()) -> float:
        """The wall time that the remaining fits should take, but for those of some models."""
        names = self._left.keys() - set(without)
        pace = {name: self._took[name] / total for name, total in self._forecast.items()}
        return max(sum(self._left[n] * pace.get(n, 1.0) for n in names), 0.0) / self.workers
