"""The evidence on one file, as a table and as sentences for its owner."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.verdict import ESTIMATE, Evidence, recommend
from tsclab.report.wording.phrases import counted, listing

SMALL_GAIN = 0.02
FEW_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Answer:
    """The verdict on one file.

    Attributes
    ----------
    recommended : str or None
        The best-scoring model that looks at the series and beats chance; None if none does.
    tied : list of str
        The other models that beat chance and cannot be told from it.
    cheapest : str or None
        The fastest to train and predict of `recommended` and `tied`.
    table : DataFrame
        A row per model, best first, with each interval written out for a reader.
    estimates : DataFrame
        The same as numbers: ``model``, ``quantity``, ``value``, ``low`` and ``high``. Quantities
        are the metric, ``behind`` (the recommended model), ``noise`` and ``test_noise`` (which
        cost half the lead over chance; empty beyond the levels tried) and ``gain`` (from the
        last training cases added).
    sentences : list of str
        The verdict in words.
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
    estimates = {found.metric: found.models, "behind": found.behind, "gain": found.gain}
    estimates |= {"noise": found.noise, "test_noise": found.test_noise}
    stacked = pd.concat({name: rows[ESTIMATE] for name, rows in estimates.items()})
    numbers = stacked.astype(float).rename_axis(["quantity", "model"]).swaplevel().reset_index()
    return Answer(
        found.recommended, found.tied, found.cheapest, readable(found), numbers, sentences(found)
    )


def readable(found: Evidence) -> pd.DataFrame:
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


def sentences(found: Evidence) -> list[str]:
    """The recommendation, its rivals, the stress test, and what the intervals cover."""
    if not found.learners:
        return ["No model that looks at the series has a result, so none is recommended."]
    best = found.recommended or found.learners[0]
    score = (
        f"{title(found.metric)} {_interval(found.models.loc[best])}, "
        f"where guessing gives {found.chance:.3f}"
    )
    if found.recommended is None:
        verdict = f"No model clearly beats chance, so none is recommended. {best} has {score}."
        return [verdict, _basis(found)]
    stress = [*_noise(found, best), *_more_cases(found, best)]
    return [f"Recommended: {best}, with {score}.", *_rivals(found, best), *stress, _basis(found)]


def _verdict(found: Evidence, model: str) -> str:
    if model not in found.above_chance:
        return "near chance" if model in found.learners else "guesses"
    standing = (
        "recommended" if model == found.recommended else "tied" if model in found.tied else "worse"
    )
    return f"{standing}, cheapest" if found.tied and model == found.cheapest else standing


def _rivals(found: Evidence, best: str) -> Iterator[str]:
    if not found.tied:
        if len(found.learners) > 1:
            yield "Every other model is measurably worse, or does not clearly beat chance."
        return
    yield f"On these cases, {listing(found.tied)} cannot be told from it."
    own, least = (found.models.at[model, "seconds"] for model in (best, found.cheapest))
    if found.cheapest == best:
        yield f"{best} is also the cheapest of them, at {_seconds(own)} to train and predict."
    else:
        yield (
            f"The cheapest of them is {found.cheapest}, at {_seconds(least)} to train and predict "
            f"against {_seconds(own)}. It is behind by "
            f"{_interval(found.behind.loc[found.cheapest])}."
        )


def _noise(found: Evidence, best: str) -> Iterator[str]:
    places = {"training and test cases": found.noise, "test cases alone": found.test_noise}
    for place, breaks in places.items():
        if best in breaks.index:
            yield (
                f"With noise added to {place}, {best} keeps half of its lead over chance up to a "
                f"level of {_level(breaks.loc[best])}, in units of the data's standard deviation."
            )


def _more_cases(found: Evidence, best: str) -> Iterator[str]:
    if best not in found.gain.index:
        return
    gain = found.gain.loc[best]
    if 1 - found.models.at[best, "low"] < SMALL_GAIN:
        verdict = "More cases have little room to help"
    elif gain["low"] > 0:
        verdict = "More cases would probably help"
    elif gain["high"] < SMALL_GAIN:
        verdict = "More cases would probably help little"
    else:
        verdict = "It is not clear whether more cases would help"
    yield (
        f"{verdict}: going from {found.fraction:.0%} of the training cases to all of them "
        f"changed the {title(found.metric)} of {best} by {_interval(gain)}."
    )


def _basis(found: Evidence) -> str:
    n_cases, n_groups = len(found.cases), found.cases["group"].nunique()
    groups = f" in {counted(n_groups, 'group')}" if n_groups < n_cases else ""
    caution = " So few groups make them rough." if groups and n_groups < FEW_GROUPS else ""
    return (
        f"Ranges are 95% intervals over {counted(n_cases, 'test case')}{groups}, widened between "
        "models for the number of pairs. They leave out how another training set might differ."
        f"{caution}"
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
