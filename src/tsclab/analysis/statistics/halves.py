"""Two halves of a run's test cases, so that a choice made on one can be scored on the other."""

from dataclasses import replace

import pandas as pd

from tsclab.results.run import Run


def halves(run: Run, model: str, datasets: list[str]) -> tuple[Run, Run]:
    """One model's results on some datasets, each over the earlier and the later half of its units.

    A unit is as early as its cases are within their classes. So each half has every class, and
    other windows of the same recordings put the same subjects, or times, in the same half.
    """
    tests = run.predictions
    tests = tests[(tests["model"] == model) & tests["dataset"].isin(datasets)]
    is_early = pd.concat(_is_early(own) for _, own in tests.groupby("dataset", observed=True))
    is_early = is_early.reindex(tests.index)
    return _over(run, tests[is_early]), _over(run, tests[~is_early])


def _is_early(tests: pd.DataFrame) -> pd.Series:
    in_class = tests.groupby("truth", observed=True)["case"]
    along = (in_class.rank(method="dense") - 0.5) / in_class.transform("nunique")
    unit = tests["group" if tests["group"].nunique() > 1 else "case"]
    order = along.groupby(unit).mean().rank(method="first")
    return unit.map(order <= len(order) / 2)


def _over(run: Run, tests: pd.DataFrame) -> Run:
    """The run with the shares of right answers among these tests, whose folds are pooled."""
    is_right = tests["truth"] == tests["predicted"]
    keys = [tests["dataset"].astype(str), tests["model"].astype(str)]
    recalls = is_right.groupby([*keys, tests["truth"]], observed=True).mean()
    scores = {
        "accuracy": is_right.groupby(keys).mean(),
        "balanced_accuracy": recalls.groupby(level=["dataset", "model"]).mean(),
    }
    summary = run.summary.drop(columns=list(scores))
    summary = summary.join(pd.DataFrame(scores), on=["dataset", "model"], how="inner")
    return replace(run, predictions=tests.assign(fold=0), summary=summary)
