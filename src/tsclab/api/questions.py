"""The blocks of data with which `compare` asks its questions.

The first round has the data as it is and the faults of a deployed sensor, for which no model is
trained again. Later rounds train one good model on less data, and each follows from the last.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from math import prod
from operator import or_
from typing import Any, TypeAlias

from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.sensor import Saving, Sensor, sensor
from tsclab.analysis.recommendation.variants import Variant
from tsclab.analysis.recommendation.verdict import recommend
from tsclab.api.budget import (
    LEARNING,
    SECOND_CURVE,
    SENSOR,
    STRESS,
    WORSE_TRAINING,
    budget,
    seconds,
)
from tsclab.data.corruptions import CORRUPTIONS
from tsclab.data.corruptions.channels import each_channel
from tsclab.data.files.options import duration
from tsclab.engine.plan import Plan, skip_reason
from tsclab.errors import InputError

Block: TypeAlias = dict[str, Any]

STRESS_CASES = 100, 2000
"""The fewest and the most test cases on which faults are tried."""
MOST_CASES = 4000
"""Channels, rates and windows are compared on so many training cases, and as many test cases."""
FRACTIONS = [0.125, 0.25, 0.5]
WINDOWS = (0.5, 2, 4)
WORSE: list[Block] = [{"added_noise": [0.25, 1, 4]}, {"label_noise": 0.2}]
MOST_VALUES_TO_CUT_AGAIN = 20_000_000
FEWEST_POINTS, FEWEST_PER_CLASS, FEWEST_SUBJECTS = 8, 10, 4
SET_SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32)
GOOD_LEAD = 0.8
"""A model may stand in for the best if it has this share of its lead over chance."""


class Questions:
    """Given the plan of the clean data alone, whose one block is the source."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._clean, self._budget = plan, plan.datasets[0], budget(plan)
        self._source = plan.study.data[0]

    def plan(self, blocks: list[Block]) -> Plan:
        """The plan of some blocks on the source."""
        return self._plan.with_data([self._source | block for block in blocks])

    @cached_property
    def first_round(self) -> list[Block]:
        """The clean data, and each fault on as many test cases as the budget allows."""
        clean, kinds = self._clean, CORRUPTIONS.values()
        factors = filter(None, (kind.stress(clean.outline, clean.shape[2]) for kind in kinds))
        faults = [each | {"noise_on": "test"} for each in factors]
        cost = seconds(self.plan([{}, *faults])) - seconds(self._plan)
        is_known = all(model.built_in for model in self._plan.models)
        affordable = clean.folding.n_tested * STRESS * self._budget / max(cost, 1e-9) * is_known
        n_cases = min(max(affordable, STRESS_CASES[0]), STRESS_CASES[1])
        fewer = _fraction("test_fraction", n_cases / clean.folding.n_tested)
        return [{}, *[fewer] * bool(fewer), *(fault | fewer for fault in faults)]

    def follow_ups(self, analysis: Analysis) -> list[Block]:
        """Every further block that the results so far call for."""
        verdict = recommend(analysis)
        if verdict is None or verdict.recommended is None:
            return []
        models = verdict.models.loc[verdict.skilled]
        lead = models["value"] - verdict.chance
        good = models.loc[lead >= GOOD_LEAD * lead.max(), "seconds"]
        needs = sensor(analysis)
        return self._second_round(good.to_dict()) + (self._narrowed(needs) if needs else [])

    def likely_to_follow(self) -> Plan:
        """The second round, if the models turn out as good as their order in the study says."""
        learners = [model.name for model in self._plan.models if not model.guesses]
        return self.plan(self._second_round(dict.fromkeys(learners, 0.0)) if learners else [])

    def _second_round(self, models: dict[str, float]) -> list[Block]:
        """Each question for the first of `models` that it can afford, or else for the quickest.
        Worse training data is only tried if it can be afforded.

        A model's value is the seconds that a fold took, which only an outside estimator goes by.
        """
        grids = {model.name: model for model in self._plan.models}
        has_subjects = self._clean.outline.n_subjects >= FEWEST_SUBJECTS
        questions: list[tuple[float, Callable[[int], list[Block]]]] = [
            (LEARNING, lambda _: [{"group_fraction": FRACTIONS}] * has_subjects),
            (SECOND_CURVE if has_subjects else LEARNING, lambda _: [{"train_fraction": FRACTIONS}]),
            (SENSOR, self._sensor),
            (WORSE_TRAINING, lambda _: WORSE),
        ]
        chosen = []
        for share, ask in questions:
            offers = []
            for name, took in models.items():
                blocks = [block | {"models": [name]} for block in ask(grids[name].min_length)]
                cost = seconds(self.plan(blocks), name) * (1 if grids[name].built_in else took)
                offers.append((cost, blocks))
                if cost <= share * self._budget:
                    break
            cost, blocks = min(offers, key=lambda offer: offer[0])
            if share != WORSE_TRAINING or cost <= share * self._budget:
                chosen += blocks
        return chosen

    def _sensor(self, min_length: int) -> list[Block]:
        """Each channel alone and left out, lower rates, and other windows or parts."""
        names, length = each_channel(self._clean.outline), self._clean.folding.shortest
        shortest = max(min_length, FEWEST_POINTS)
        others = [[other for other in names if other != name] for name in names]
        channels = [[name] for name in names] + (others if len(names) > 2 else [])
        steps = [2**power for power in range(1, 7) if length / 2**power >= shortest]
        blocks: list[Block] = [{"keep_channels": channels}] * bool(channels)
        blocks += [{"downsample": steps}] * bool(steps)
        blocks += [block for times, block in self._windows.items() if times * length >= shortest]
        data = self._plan.data(self._clean)
        is_cut_anywhere = data is not None and data.places is not None
        for fraction, starts in {0.25: [0, 0.25, 0.5, 0.75], 0.5: [0, 0.25, 0.5]}.items():
            if fraction * length >= shortest and not self._windows:
                start: Block = {} if is_cut_anywhere else {"length_start": starts}
                blocks.append({"length_fraction": fraction} | start)
        return self._sized(blocks)

    @cached_property
    def _windows(self) -> dict[float, Block]:
        """Shorter and longer windows of a recording, as far as they leave enough of each class."""
        if "window" not in self._source or prod(self._clean.shape) > MOST_VALUES_TO_CUT_AGAIN:
            return {}
        cutting = {key: self._source[key] for key in ("window", "step") if key in self._source}
        found: dict[float, Block] = {}
        for times in WINDOWS:
            block: Block = {key: _scaled(span, times) for key, span in cutting.items()}
            with suppress(InputError):
                counts = self.plan([block]).datasets[0].outline.class_counts
                least = min(FEWEST_PER_CLASS, *self._clean.outline.class_counts.values())
                if all(counts.get(label, 0) >= least for label in self._clean.outline.class_counts):
                    found[times] = block
        return found

    def _narrowed(self, needs: Sensor) -> list[Block]:
        """Sets of the best channels, unless one will do. After those, the savings together."""
        fewest = needs.chosen(Saving.CHANNELS)
        sizes = [n for n in SET_SIZES if n < len(needs.channels) - 1]
        if fewest is not None and len(fewest["channels"]) == 1:
            sizes = []
        sets = [[name for name in needs.all_channels if name in needs.ranked[:n]] for n in sizes]
        blocks: list[Block] = [{"keep_channels": sets}] * bool(sets)
        if set(map(tuple, sets)) <= set(needs.options["channels"]):
            blocks += self._together(needs)
        return [block | {"models": [needs.model]} for block in self._sized(blocks)]

    def _together(self, needs: Sensor) -> list[Block]:
        """The first two savings that were chosen, and then one more at a time."""
        rows = [needs.chosen(kind) for kind in Saving if kind != Saving.SEVERAL]
        savings = [_saving(needs.variants[row.name]) for row in rows if row is not None]
        blocks = list(accumulate(savings, or_))[1:]
        model = next(model for model in self._plan.models if model.name == needs.model)
        plans = [(block, self.plan([block])) for block in blocks]
        return [b for b, p in plans if not skip_reason(model, p.datasets[0], p.study.evaluation)]

    def _sized(self, blocks: list[Block]) -> list[Block]:
        """The blocks on a part of large data, after that part as it is, to compare them with."""
        n_cases, folding = self._clean.shape[0], self._clean.folding
        n_train = n_cases - folding.n_tested / folding.n_folds
        fewer = _fraction("train_fraction", MOST_CASES / n_train)
        if fewer:
            fewer |= _fraction("test_fraction", MOST_CASES / folding.n_tested)
        return [*[fewer] * bool(fewer and blocks), *(block | fewer for block in blocks)]


def _saving(variant: Variant) -> Block:
    changes = (variant.changes[name] for name in variant.names - {"train_fraction"})
    return {key: level for each in changes for key, level in each.items() if level is not None}


def _fraction(factor: str, share: float) -> Block:
    """A round share, unless it saves too little to be worth a dataset of its own."""
    return {factor: float(f"{share:.2g}")} if share < 0.8 else {}


def _scaled(span: int | str, times: float) -> int | str:
    """A window or a step, in the way in which it was written."""
    if isinstance(span, int):
        return max(round(span * times), 1)
    return f"{(duration(span) or 0) * times:.6f}".rstrip("0").rstrip(".") + "s"
