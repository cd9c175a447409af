"""Which model to use, in words."""

from collections.abc import Iterator

import pandas as pd

from tsclab.analysis.measures import title
from tsclab.analysis.recommendation.variants import clean_datasets
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE, Recommendation, Standing
from tsclab.report.wording.phrases import counted, interval, listing, size_text, time_text

FEW_GROUPS = 10


def readable(found: Recommendation) -> pd.DataFrame:
    """A row per model, with each estimate beside its interval. Empty columns are left out."""
    models = found.models
    table = pd.DataFrame(index=pd.Index(list(models.index), name="model"))
    table["verdict"] = [_verdict(found, model) for model in table.index]
    for name, rows in {title(found.metric): models, "behind the best": found.behind}.items():
        if len(rows):
            table[name] = [interval(rows.loc[m]) if m in rows.index else "" for m in table.index]
    table["per case"] = models["case_seconds"].map(time_text).to_numpy()
    if models["model_bytes"].notna().any():
        table["size"] = models["model_bytes"].map(size_text).to_numpy()
    return table.assign(seconds=models["seconds"].to_numpy()).reset_index()


def of_models(found: Recommendation) -> Iterator[str]:
    """The recommendation, its reason, its rivals, and what the intervals cover."""
    learners = found.models[found.models["standing"] != Standing.GUESSES]
    if learners.empty:
        yield "No model that looks at the series has a result, so none is recommended."
        return
    metric, guessing = title(found.metric), f"where guessing gives {found.chance:.3f}"
    if (best := found.recommended) is None:
        yield (
            f"No model clearly beats chance, so none is recommended. {learners.index[0]} has "
            f"{metric} {interval(learners.iloc[0])}, {guessing}."
        )
    else:
        expected = found.expected.loc[best]
        yield (
            f"Recommended: {best}, with {metric} {interval(expected)} on new {_units(found)}, "
            f"{guessing}."
        )
        yield from _reason(learners, best)
        yield _costs(found, best)
        if f"{expected['value']:.3f}" != f"{learners.at[best, 'value']:.3f}":
            yield (
                f"{best} scored {learners.at[best, 'value']:.3f} here, but the best of "
                f"{len(learners)} owes some of that to luck."
            )
        yield from _rivals(found)
    yield _basis(found)


def _verdict(found: Recommendation, model: str) -> str:
    is_cheapest = model == found.cheapest and found.that_are(Standing.AS_GOOD)
    return found.models.at[model, "standing"] + (", cheapest" if is_cheapest else "")


def _units(found: Recommendation) -> str:
    """What the test cases were new to. A warning about the folds withdraws the stronger claim."""
    run = found.analysis.run
    source = run.source(clean_datasets(found.analysis)[0])
    return "cases" if source.subjects is None or run.warnings else f"{source.subject_noun}s"


def _reason(learners: pd.DataFrame, best: str) -> Iterator[str]:
    behind = learners.at[best, "value"] - learners["value"].drop(best)
    if len(equals := behind.index[behind.abs() < 1e-10]):
        among = f"the {len(equals) + 1} models with the best score"
        if learners.at[best, "under_faults"] > learners.loc[equals, "under_faults"].max():
            yield f"Of {among}, it bears faults best."
        else:
            yield f"It is the fastest of {among}."
    elif (behind < 0).any():
        yield "It scored highest of the models that clearly beat chance."
    elif len(behind):
        yield f"It scored highest of {len(learners)}, {behind.min():.3f} above {behind.idxmin()}."


def _costs(found: Recommendation, best: str) -> str:
    def cost(model: str) -> str:
        row = found.models.loc[model]
        size = size_text(row["model_bytes"])
        return f"{time_text(row['case_seconds'])} a case{size and ' and '}{size}"

    if (other := found.alternative) is None:
        return f"It takes {cost(best)}."
    row = found.models.loc[other]
    how = "is as good" if row["standing"] == Standing.AS_GOOD else f"scores {row['value']:.3f}"
    return f"It takes {cost(best)}; {other} {how} with {cost(other)}."


def _rivals(found: Recommendation) -> Iterator[str]:
    as_good, undecided = found.that_are(Standing.AS_GOOD), found.that_are(Standing.UNDECIDED)
    if as_good:
        yield f"As good, to within {NEGLIGIBLE}: {listing(as_good)}."
    if undecided:
        yield f"These cases do not show whether {listing(undecided)} would do worse or as well."
    if not as_good and not undecided and found.that_are(Standing.WORSE, Standing.NEAR_CHANCE):
        yield "Every other model is measurably worse, or does not clearly beat chance."


def _basis(found: Recommendation) -> str:
    n_cases, n_groups = found.cases.n_cases, found.cases.n_groups
    groups = f" in {counted(n_groups, 'group')}" if n_groups < n_cases else ""
    caution = " So few groups make them rough." if groups and n_groups < FEW_GROUPS else ""
    scores = "Scores and gaps allow for how another training set would differ."
    if found.cases.is_single_split:
        scores = "Scores hold for this training set; gaps allow for another, and another seed."
    return (
        f"Ranges are 95% intervals over {counted(n_cases, 'test case')}{groups}. {scores}{caution}"
    )
