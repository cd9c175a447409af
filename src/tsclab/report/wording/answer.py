"""The verdict on one file, as a table and as sentences for its owner."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE, Recommendation, Standing, recommend
from tsclab.analysis.statistics.intervals import ESTIMATE
from tsclab.report.wording.phrases import counted, listing

FEW_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Answer:
    """The verdict on one file.

    Attributes
    ----------
    recommended : str or None
        The best-scoring model that looks at the series and beats chance; None if none does.
    tied : list of str
        The other models that beat chance and are not shown to be worse. They may still be.
    cheapest : str or None
        The fastest to train and predict of `recommended` and those of `tied` that are shown to be
        within 0.02 of it.
    table : DataFrame
        A row per model, best first, with each interval written out for a reader.
    estimates : DataFrame
        The same as numbers: ``model``, ``quantity``, ``value``, ``low`` and ``high``. Quantities
        are the metric, ``expected`` (the recommended model's score, less the luck of being the
        best), ``behind`` (the recommended model), ``noise`` and ``test_noise`` (which cost half the
        lead over chance; empty beyond the levels tried) and ``gain`` (from the last training cases
        added).
    sentences : list of str
        The verdict in words, after any reason to doubt it.
    """

    recommended: str | None
    tied: list[str]
    cheapest: str | None
    table: pd.DataFrame
    estimates: pd.DataFrame
    sentences: list[str]


@once
def answer(analysis: Analysis) -> Answer | None:
    """`recommend`, as its reader sees it."""
    if (found := recommend(analysis)) is None:
        return None
    estimates = {found.metric: found.models, "expected": found.expected, "behind": found.behind}
    estimates |= {"gain": found.gain, "noise": found.noise, "test_noise": found.test_noise}
    stacked = pd.concat({name: rows[ESTIMATE] for name, rows in estimates.items()})
    numbers = stacked.astype(float).rename_axis(["quantity", "model"]).swaplevel().reset_index()
    tied = found.that_are(Standing.AS_GOOD, Standing.UNDECIDED)
    words = [*data_warnings(analysis), *sentences(found)]
    return Answer(found.recommended, tied, found.cheapest, readable(found), numbers, words)


def data_warnings(analysis: Analysis) -> list[str]:
    """What is wrong with the data or its folds."""
    labels = analysis.run.predictions["truth"].cat.categories
    tested = [error.cases for error in analysis.results["error"]]
    stray = dict.fromkeys(code for cases in tested for code in cases.labels[cases.is_unlearnable])
    if not stray:
        return analysis.run.warnings
    return [
        *analysis.run.warnings,
        f"No model can learn {listing(repr(labels[code]) for code in stray)}, since a class with a "
        "single case or group is never in training when it is tested. That lowers every score. "
        "Check for a mistyped label.",
    ]


def readable(found: Recommendation) -> pd.DataFrame:
    """A row per model, with each estimate beside its interval. Empty columns are left out."""
    columns: dict[str, tuple[pd.DataFrame, Callable[[pd.Series], str]]] = {
        title(found.metric): (found.models, _interval),
        "behind the best": (found.behind, _interval),
        "noise tolerated": (found.noise, _level),
        "in test only": (found.test_noise, _level),
        f"gain from {found.fraction:.0%} to all cases": (found.gain, _interval),
    }
    table = pd.DataFrame(index=pd.Index(list(found.models.index), name="model"))
    table["verdict"] = [_verdict(found, model) for model in table.index]
    for name, (rows, write) in columns.items():
        if len(rows):
            table[name] = [write(rows.loc[m]) if m in rows.index else "" for m in table.index]
    return table.assign(seconds=found.models["seconds"].to_numpy()).reset_index()


def sentences(found: Recommendation) -> list[str]:
    """The recommendation, its rivals, the stress test, and what the intervals cover."""
    learners = found.models[found.models["standing"] != Standing.GUESSES]
    if learners.empty:
        return ["No model that looks at the series has a result, so none is recommended."]
    metric, guessing = title(found.metric), f"where guessing gives {found.chance:.3f}"
    if (best := found.recommended) is None:
        return [
            f"No model clearly beats chance, so none is recommended. {learners.index[0]} has "
            f"{metric} {_interval(learners.iloc[0])}, {guessing}.",
            _basis(found),
        ]
    expected, scored = found.expected.loc[best], learners.at[best, "value"]
    verdict = f"Recommended: {best}, with {metric} {_interval(expected)}, {guessing}."
    if f"{expected['value']:.3f}" != f"{scored:.3f}":
        verdict += (
            f" It scored {scored:.3f}, but the best of {len(learners)} owes some of that to luck."
        )
    elif len(equal := learners.index[(learners["value"] - scored).abs() < 1e-10]) > 1:
        verdict += f" It is the fastest of the {len(equal)} models with this score."
    stress = [*_noise(found, best), *_more_cases(found, best)]
    return [verdict, *_rivals(found, best), *stress, _basis(found)]


def _verdict(found: Recommendation, model: str) -> str:
    is_cheapest = model == found.cheapest and found.that_are(Standing.AS_GOOD)
    return found.models.at[model, "standing"] + (", cheapest" if is_cheapest else "")


def _rivals(found: Recommendation, best: str) -> Iterator[str]:
    as_good, undecided = found.that_are(Standing.AS_GOOD), found.that_are(Standing.UNDECIDED)
    seconds = found.models["seconds"].map(_seconds)
    if as_good:
        against = "" if found.cheapest == best else f", against {seconds[best]}"
        yield (
            f"As good, to within {NEGLIGIBLE}: {listing(as_good)}. The cheapest of them all is "
            f"{found.cheapest}, at {seconds[found.cheapest]} to train and predict{against}."
        )
    if undecided:
        yield f"These cases do not show whether {listing(undecided)} would do worse or as well."
    if not as_good and not undecided and found.that_are(Standing.WORSE, Standing.NEAR_CHANCE):
        yield "Every other model is measurably worse, or does not clearly beat chance."


def _noise(found: Recommendation, best: str) -> Iterator[str]:
    places = {"training and test cases": found.noise, "test cases alone": found.test_noise}
    for place, breaks in places.items():
        if best in breaks.index:
            yield (
                f"With noise added to {place}, {best} keeps half of its lead over chance up to a "
                f"level of {_level(breaks.loc[best])}, in units of the data's standard deviation."
            )


def _more_cases(found: Recommendation, best: str) -> Iterator[str]:
    if best not in found.gain.index:
        return
    gain = found.gain.loc[best]
    if 1 - found.models.at[best, "low"] < NEGLIGIBLE:
        verdict = "More cases have little room to help"
    elif gain["low"] > 0:
        verdict = "More cases would probably help"
    elif gain["high"] < NEGLIGIBLE:
        verdict = "More cases would probably help little"
    else:
        verdict = "It is not clear whether more cases would help"
    yield (
        f"{verdict}: going from {found.fraction:.0%} of the training cases to all of them "
        f"changed the {title(found.metric)} of {best} by {_interval(gain)}."
    )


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


def _interval(row: pd.Series) -> str:
    bounds = "" if pd.isna(row["low"]) else f" ({row['low']:z.3f} to {row['high']:z.3f})"
    return f"{row['value']:z.3f}{bounds}"


def _level(row: pd.Series) -> str:
    """A breaking point. What lies beyond the last level tried is only known to be above it."""
    value = f"over {row['to']:g}" if pd.isna(row["value"]) else f"{row['value']:.2g}"
    if pd.isna(row["low"]):
        return value
    upper = "or more" if pd.isna(row["high"]) else f"to {row['high']:g}"
    return f"{value} ({row['low']:g} {upper})"


def _seconds(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
