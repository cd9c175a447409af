"""What would break the model, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsclab.analysis.measures import title
from tsclab.analysis.recommendation.risks import risks
from tsclab.analysis.recommendation.stress import stress_curve, sweeps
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
        start = f"{_where(found)}, its {metric} falls from {worst['reference'].iloc[0]:.3f}"
        yield f"{start} {_falls(worst.head(MOST_NAMED))}."
        yield from _better(harmful)
        if len(milder := _milder(harmful)):
            yield f"Milder faults hurt too: it falls {_falls(milder.head(MOST_NAMED - 1))}."
        if len(worst) > MOST_NAMED:
            yield f"It also falls {_falls(worst.iloc[MOST_NAMED:])}."
        if len(borne := _borne(table)):
            faults = listing(in_words(row) for _, row in borne.iterrows())
            yield f"It loses at most {NEGLIGIBLE} with {'any of ' * (len(borne) > 1)}{faults}."
    yield from _trained_in_noise(found, harmful)


def _where(found: Recommendation) -> str:
    """Says so if faults were tried on fewer cases, whose own score may differ from the whole's."""
    sweep = next(sweep for (_, test_only), sweep in sweeps(found.analysis).items() if test_only)
    results = found.analysis.results
    cases = results.loc[results["dataset"] == sweep.reference.datasets[0], "error"].iloc[0].cases
    is_part = cases.n_cases < found.cases.n_cases
    return f"On {cases.n_cases:,} of the test cases" if is_part else "In use"


def _falls(rows: pd.DataFrame) -> str:
    return listing(f"to {row['value']:.3f} with {in_words(row)}" for _, row in rows.iterrows())


def _milder(harmful: pd.DataFrame) -> pd.DataFrame:
    """Of each fault, the mildest level that is serious, if that is not also its worst."""
    rows = harmful[(harmful["loss"] >= SERIOUS) & (harmful["stress"] != "dead_channel")]
    strength = _strength(rows)
    is_milder = strength < 0.9 * strength.groupby(rows["stress"]).transform("first")
    mildest = rows.loc[strength[is_milder].sort_values().index].drop_duplicates("stress")
    return mildest.sort_values("loss", ascending=False)


def _borne(table: pd.DataFrame) -> pd.DataFrame:
    """The strongest level of each fault that costs little at every level."""
    is_borne = table.groupby("stress")["loss"].transform("max") <= NEGLIGIBLE
    rows = table[is_borne & (table["stress"] != "dead_channel")]
    return rows.loc[_strength(rows).sort_values().index].drop_duplicates("stress", keep="last")


def _strength(rows: pd.DataFrame) -> pd.Series:
    """How far each level is from doing nothing. Those that multiply count by their logarithm."""
    level, unchanged = rows["level"].astype(float).abs(), rows["stress"].map(Corruptions.defaults())
    return level.where(unchanged == 0, np.log(level).abs())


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
    curves = [stress_curve(found.analysis, "added_noise", alone) for alone in (True, False)]
    scores = [each.points.set_index(["model", "level"])["value"] for each in curves if each]
    if len(scores) < 2:
        return
    both = pd.concat(scores, axis=1, join="inner")
    for _, risk in harmful[harmful["stress"] == "added_noise"].iterrows():
        for model in (m for m in found.skilled if (m, risk["level"]) in both.index):
            before, after = both.loc[model, risk["level"]]
            yield (
                f"With {in_words(risk)}, training on such data too takes {model} from "
                f"{before:.3f} to {after:.3f}."
            )
            return
