"""Cut the work that a store still lacks into tasks."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from tsclab.data.recipe import Recipe
from tsclab.engine.plan import Plan
from tsclab.engine.work import Describe, Fit, MeasureMemory
from tsclab.evaluation.selection import INNER_FOLDS, VALIDATION_CASES
from tsclab.results.run import Run
from tsclab.results.scoring import memory_targets
from tsclab.results.store import Store
from tsclab.study.models import Model, Setting
from tsclab.study.problem import Problem

UNKNOWN_SECONDS = 1.0
"""What a fit of an outside estimator is taken to cost until one has been timed."""

_LEAST_TASK_SECONDS = 1.0


def skip_reason(model: Model, problem: Problem) -> str:
    """Why the model cannot run on the problem; empty if it can."""
    if problem.shortest >= model.min_length:
        return ""
    return f"skipped: it needs series of at least {model.min_length} points"


class Backlog:
    """What a plan needs that a store does not hold."""

    def __init__(self, plan: Plan, store: Store, n_workers: int) -> None:
        self._plan = plan
        # Splitting a dataset's folds repeats its first stage. That pays only if workers would idle.
        self._work_per_prepare = 2 if len(plan.problems) < 4 * n_workers else 20
        self._forecast = lru_cache(maxsize=4096)(_forecast)
        self._described = {record["data_key"] for _, record in store.records("datasets")}
        self._finished: dict[tuple[str, str, bool], int] = defaultdict(int)  # a bit per fold
        for _, fit in store.records("fits"):
            if "train_accuracy" in fit or not plan.study.evaluation.train_scores:
                for validated in {False, "validation_accuracy" in fit}:
                    self._finished[fit["data_key"], fit["setting_key"], validated] |= (
                        1 << fit["fold"]
                    )

    def started_settings(self) -> set[str]:
        """The keys of the settings that have a result on some problem of the plan."""
        problems = {problem.key for problem in self._plan.problems}
        return {setting for problem, setting, _ in self._finished if problem in problems}

    def tasks(self) -> Iterator[Describe | Fit]:
        """A dataset at a time, its longest tasks first.

        Datasets come in random order, which no result depends on. An unfinished run then covers
        the whole design, and a model is not given up for failing in one corner of it.
        """
        problems = self._plan.problems
        for problem in random.sample(problems, len(problems)):
            if problem.key not in self._described:
                yield Describe(problem)
            fits = [task for model in self._plan.models for task in self._fits(problem, model)]
            yield from sorted(fits, key=lambda task: -task.seconds)

    def _fits(self, problem: Problem, model: Model) -> Iterator[Fit]:
        if skip_reason(model, problem):
            return
        # Fresh validation cases cost only a prediction, and let the grid grow later for free.
        validate = self._plan.study.evaluation.selection == "validation" and (
            isinstance(problem.origin, Recipe) or len(model.settings) > 1
        )
        together: dict[tuple[int, object], list[Setting]] = defaultdict(list)
        for setting in model.settings:
            finished = self._finished.get((problem.key, setting.key, validate), 0)
            sharing = setting.estimator.random_state if model.built_in else setting.key
            together[finished, sharing].append(setting)
        for (finished, _), settings in together.items():
            part = model if len(together) == 1 else replace(model, settings=tuple(settings))
            if folds := [fold for fold in range(problem.n_folds) if not finished >> fold & 1]:
                yield from self._cut(problem, part, folds, validate)

    def _cut(
        self, problem: Problem, model: Model, folds: list[int], validate: bool
    ) -> Iterator[Fit]:
        n_cases, n_channels, length = problem.shape
        tested = problem.n_tested / problem.n_folds * self._plan.study.evaluation.repeats
        n_train = max(round((n_cases - tested) * problem.corruptions.train_fraction), 2)
        shape = (n_train, n_channels, length)
        prepare, fit = self._forecast(model, shape, len(problem.class_counts))
        generated = isinstance(problem.origin, Recipe)
        prepare *= (n_cases + VALIDATION_CASES * (validate and generated)) / n_train
        if validate and not generated:
            fit *= INNER_FOLDS
        n_tasks = len(folds)
        if model.built_in:
            least = max(self._work_per_prepare * prepare, _LEAST_TASK_SECONDS)
            n_tasks = min(max(math.floor(fit * len(folds) / least), 1), n_tasks)
        for start in range(n_tasks):
            share = tuple(folds[start::n_tasks])
            yield Fit(problem, model, share, validate, prepare + fit * len(share))


def _forecast(model: Model, shape: tuple[int, int, int], n_classes: int) -> tuple[float, float]:
    if not model.built_in:
        return 0.0, UNKNOWN_SECONDS
    cost = model.kind.estimate_cost([s.estimator for s in model.settings], shape, n_classes)
    return cost.prepare_seconds, cost.fit_seconds


def memory_tasks(plan: Plan, run: Run) -> list[MeasureMemory]:
    """A measurement for each model that has results and lacks one."""
    problems = {problem.name: problem for problem in plan.problems}
    models = {model.name: model for model in plan.models}
    tasks = []
    for target in memory_targets(run.scores, run.datasets).itertuples():
        if target.model not in set(run.memory["model"]):
            model = models[target.model]
            setting = tuple(s for s in model.settings if s.label == target.setting)[:1]
            tasks.append(MeasureMemory(problems[target.dataset], replace(model, settings=setting)))
    return tasks
