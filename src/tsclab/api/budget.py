"""How much work `compare` gives to each question, and which models that affords.

It goes by forecasts, which depend on the size of the data and never on the machine. So the same
data always gets the same budget.
"""

from dataclasses import replace
from math import prod

from tsclab.engine.backlog import Backlog
from tsclab.engine.plan import Plan, skip_reason
from tsclab.engine.work import Fit
from tsclab.models.ensemble.classifier import MEMBERS

AUTO, ANOTHER_MODEL, STRESS = 0.7, 0.06, 0.08
LEARNING, SECOND_CURVE, SENSOR, WORSE_TRAINING = 0.45, 0.15, 0.25, 0.04
"""The most that each may take, as a share of the `budget`."""


def budget(plan: Plan) -> float:
    """Seconds of one core. Ten times the values get a little over three times as many."""
    return 0.25 * prod(plan.datasets[0].shape) ** 0.53


def seconds(plan: Plan, name: str | None = None) -> float:
    """What all the plan's fits should take on one core, or those of one model by itself."""
    if name is not None:
        plan = replace(plan, models=[model for model in plan.models if model.name == name])
    return sum(task.seconds for task in Backlog(plan).tasks() if isinstance(task, Fit))


def within_budget(plan: Plan) -> Plan:
    """The plan of the default models on the clean data, less what would take too long there.

    `auto` stays, and fits its members for nothing. If it must, it takes fewer of them.
    """
    allowed, clean = budget(plan), plan.datasets[0]
    entries, free = dict(plan.study.models), {"auto", *MEMBERS}
    if seconds(plan, "auto") > AUTO * allowed:
        entries["auto"] = {"time_budget": round(AUTO * allowed / clean.folding.n_folds, 1)}
        free = {"auto", "centroid"}
    for model in plan.models:
        is_slow = model.name not in free and seconds(plan, model.name) > ANOTHER_MODEL * allowed
        if is_slow or skip_reason(model, clean, plan.study.evaluation):
            del entries[model.name]
    return plan.with_models(entries)
