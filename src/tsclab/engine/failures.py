"""Recording what failed, and giving up what never works."""

from collections import Counter, defaultdict

from tsclab.engine.work import Describe, Fit, MeasureMemory
from tsclab.results.records import FailureRecord

_HOPELESS_FOLDS = 3
_HOPELESS_DATASETS = 8


class FailureCounts:
    """Gives up a setting that has never worked: on a training set after three of its folds, and
    altogether after eight training sets."""

    def __init__(self, working: set[str]) -> None:
        self._working = working
        self._failures: dict[str, Counter[str]] = defaultdict(Counter)

    def note(self, task: Fit, worked: bool) -> None:
        for setting in task.grid.settings:
            if worked:
                self._working.add(setting.key)
            else:
                self._failures[setting.key][task.dataset.training_key] += 1

    def has_worked(self, task: Fit) -> bool:
        return all(setting.key in self._working for setting in task.model.settings)

    def gives_up(self, task: Fit) -> bool:
        """Never with members on board: should it fail, they are tried by themselves."""
        training, settings = task.dataset.training_key, task.model.settings
        return not task.members and all(self._hopeless(s.key, training) for s in settings)

    def _hopeless(self, setting: str, training: str) -> bool:
        failures = self._failures[setting]
        return setting not in self._working and (
            failures[training] >= _HOPELESS_FOLDS or len(failures) >= _HOPELESS_DATASETS
        )


def failure_records(
    task: Describe | Fit | MeasureMemory, cause: str, message: str
) -> list[FailureRecord]:
    """A record for each fit of a task, or one for a task of another kind."""
    if isinstance(task, Describe):
        model, settings = "(ceiling and descriptors)", [""]
    else:
        model, settings = task.model.name, [setting.label for setting in task.model.settings]
    return [
        FailureRecord(dataset=d.name, model=model, setting=s, fold=f, cause=cause, message=message)
        for d in (task.datasets if isinstance(task, Fit) else [task.dataset])
        for s in settings
        for f in (task.folds if isinstance(task, Fit) else [None])
    ]
