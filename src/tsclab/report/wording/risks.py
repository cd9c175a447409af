"""What would break the model, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsclab.analysis.measures import title
from tsclab.analysis.recommendation.risks import risks
from tsclab.analysis.recommendation.stress import stress_curves
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE, Recommendation
from tsclab.data.corruptions import CORRUPTIONS, Corruptions
from tsclab.report.wording.phrases import listing

MOST_NAMED = 3
SERIOUS = 0.05


def in_words(risk: pd.Series) -> str:
    """A row of `risks`, such as "noise of 0.25 SD"."""
    return CORRUPTIONS[risk["stress"]].in_words(risk["level"])


def of_risks(found: Recommendation) -> Iterator[str]:
    """The worst risks, the mildest levels that already hurt, and what would help."""
    table = risks(found.analysis)
    if table.empty:
        return
    harmful = table[(table["loss"] > NEGLIGIBLE) & (table["loss_low"] > 0)]
    worst, metric = harmful.drop_duplicates("stress"), title(found.metric)
    if worst.empty:
        lowest = table.loc[table["value"].idxmin()]
        yield (
            f"No fault that was tried clearly lowers its {metric}, which is at least "
            f"{lowest['value']:.3f}, with {in_words(lowest)}."
        )
    else:
        start = f"In use, its {metric} would fall from {worst['reference'].iloc[0]:.3f}"
        yield f"{start} {_falls(worst.head(MOST_NAMED))}."
        yield from _better(harmful)
        if len(milder := _milder(harmful)):
            yield f"Milder faults hurt too: it falls {_falls(milder.head(MOST_NAMED - 1))}."
        if len(worst) > MOST_NAMED:
            yield f"It also falls {_falls(worst.iloc[MOST_NAMED:])}."
        most = table.groupby("stress", sort=False)["loss"].max()
        if borne := [CORRUPTIONS[name].title for name in most.index[most <= NEGLIGIBLE]]:
            yield f"These cost at most {NEGLIGIBLE} at every level tried: {listing(borne)}."
    yield from _trained_in_noise(found, harmful)
    tested = next(c for key, c in stress_curves(found.analysis).items() if key[1]).datasets.index[0]
    cases = found.analysis.results.set_index("dataset").loc[[tested], "error"].iloc[0].cases
    if cases.n_cases < found.cases.n_cases:
        yield f"Faults were tried on {cases.n_cases:,} of the test cases."


def _falls(rows: pd.DataFrame) -> str:
    return listing(f"to {row['value']:.3f} with {in_words(row)}" for _, row in rows.iterrows())


def _milder(harmful: pd.DataFrame) -> pd.DataFrame:
    """Of each fault, the mildest level that is serious, if that is not also its worst."""
    rows = harmful[(harmful["loss"] >= SERIOUS) & (harmful["stress"] != "dead_channel")]
    level, unchanged = rows["level"].astype(float), rows["stress"].map(Corruptions.defaults())
    strength = level.abs().where(unchanged == 0, np.log(level.abs()).abs())
    is_milder = strength < 0.9 * strength.groupby(rows["stress"]).transform("first")
    mildest = rows.loc[strength[is_milder].sort_values().index].drop_duplicates("stress")
    return mildest.sort_values("loss", ascending=False)


def _better(harmful: pd.DataFrame) -> Iterator[str]:
    rows = harmful.dropna(subset="better_model").drop_duplicates("stress").head(2)
    if len(rows):
        parts = [
            f"{row['better_model']} keeps {row['better_value']:.3f} with {in_words(row)}"
            for _, row in rows.iterrows()
        ]
        yield f"{', and '.join(parts)}."


def _trained_in_noise(found: Recommendation, harmful: pd.DataFrame) -> Iterator[str]:
    """Whether noise in training makes up for the worst noise in use."""
    curves = stress_curves(found.analysis).get(("added_noise", False))
    if curves is None:
        return
    points = curves.points.set_index(["model", "level"])["value"]
    for _, risk in harmful[harmful["stress"] == "added_noise"].iterrows():
        for model in (m for m in found.skilled if (m, risk["level"]) in points.index):
            score = points[model, risk["level"]]
            yield f"With {in_words(risk)} in training too, {model} scores {score:.3f}."
            return
