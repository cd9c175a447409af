"""The user's own series: by class, and under each stress."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from tsclab.analysis.recommendation.risks import risks
from tsclab.analysis.recommendation.sensor import sensor
from tsclab.analysis.recommendation.stress import sweeps
from tsclab.analysis.recommendation.variants import clean_datasets
from tsclab.analysis.recommendation.verdict import Recommendation
from tsclab.data.corruptions import CORRUPTIONS, Corruptions
from tsclab.data.corruptions.base import Outline
from tsclab.report.exhibits import Chart, Exhibit, with_points
from tsclab.report.plots.series import AHEAD, BEHIND, CHANNELS, series
from tsclab.report.text import capital
from tsclab.report.wording.phrases import listing
from tsclab.results.sources import SourceFacts

MOST_POINTS = 2000
DRAWS = 4
"""Of so many draws of a random fault, the one that shows best is drawn."""
RECORDED, FAULTY = "as recorded", "with the fault"


def source_of(found: Recommendation) -> SourceFacts:
    """What is known of the data as it is."""
    return found.analysis.run.source(clean_datasets(found.analysis)[0])


def by_class(found: Recommendation) -> Iterator[Exhibit]:
    """A case of each class in its most useful channels; of one channel, a few cases."""
    source, analysis = source_of(found), found.analysis
    if (examples := source.examples) is None:
        return
    names, best = _channels(found, source)
    shown = [name for name in names if name in best[: len(CHANNELS)]]
    frames = []
    for label in dict.fromkeys(examples.y):
        cases = [examples.X[i] for i in np.flatnonzero(examples.y == label)][: len(CHANNELS)]
        drawn = {f"example {number}": case[0] for number, case in enumerate(cases, start=1)}
        if len(names) > 1:
            drawn = {name: cases[0][names.index(name)] for name in shown}
        frames += [_points({"class": label, "line": k}, v, source) for k, v in drawn.items()]
    points = pd.concat(frames).astype({"class": str})
    caption = "A few cases of each class, on one scale."
    if len(names) > 1:
        some = f"{len(shown)} of the {len(names):,} channels" if len(shown) < len(names) else ""
        caption = f"A case of each class, on one scale, in {some or 'channels ' + listing(shown)}."
    styles = dict(zip(points["line"].unique(), CHANNELS, strict=False))
    draw = partial(series, points, styles, alike=True, title="Class {}")
    n_shown, n_classes = points["class"].nunique(), analysis.datasets["n_classes"].max()
    heading = f"Series of {'each class' if n_shown == n_classes else f'{n_shown} of the classes'}"
    yield from with_points(Chart("series", heading, caption + _cut(source), draw), points.copy)


def under_stress(found: Recommendation) -> Iterator[Exhibit]:
    """One case before and after each fault, at the level that costs most."""
    source, table = source_of(found), risks(found.analysis)
    if (examples := source.examples) is None or table.empty:
        return
    is_worst = table["loss"] == table.groupby("stress")["loss"].transform("max")
    worst = table[is_worst].drop_duplicates("stress", keep="last")
    names, best = _channels(found, source)
    first = names.index(best[0])
    position = int(np.argmax([np.nan_to_num(np.nanstd(case[first])) for case in examples.X]))
    case, frames = examples.X[position], []
    for name, level in zip(worst["stress"], worst["level"], strict=True):
        factors = dict(sweeps(found.analysis)[name, True].levels)[level].changes[name]
        fault, _ = Corruptions.build(factors).bind(Outline.of(len(names), {}, tuple(names)), 0)
        channel = names.index(level) if level in names else first
        draws = [each[channel] for each in fault.series([case] * DRAWS, 0, source.sd)]
        changes = [np.nansum(abs(draw - np.resize(case[channel], len(draw)))) for draw in draws]
        panel = capital(CORRUPTIONS[name].in_words(level))
        for kind, values in {FAULTY: draws[np.argmax(changes)], RECORDED: case[channel]}.items():
            frames.append(_points({"fault": panel, "line": kind}, values, source))
    points = pd.concat(frames)
    where = f", in channel {best[0]} or the one that died" if len(names) > 1 else ""
    caption = f"A case of class {examples.y[position]}{where}, at the level that costs most."
    draw = partial(series, points, {RECORDED: BEHIND, FAULTY: AHEAD}, alike=False)
    chart = Chart("stress_series", "What each fault looks like", caption + _cut(source), draw)
    yield from with_points(chart, points.copy)


def _channels(found: Recommendation, source: SourceFacts) -> tuple[list[str], list[str]]:
    """Their names, in their own order and by their worth."""
    assert source.examples is not None
    names, needs = source.channel_names(len(source.examples.X[0])), sensor(found.analysis)
    return names, needs.ranked if needs else names


def _points(names: dict[str, str], values: np.ndarray, source: SourceFacts) -> pd.DataFrame:
    places = np.arange(min(len(values), MOST_POINTS))
    time = {"time_point": places + 1} if source.rate is None else {"seconds": places / source.rate}
    return pd.DataFrame({**names, **time, "value": values[places]})


def _cut(source: SourceFacts) -> str:
    assert source.examples is not None
    is_cut = any(case.shape[-1] > MOST_POINTS for case in source.examples.X)
    return f" Only the first {MOST_POINTS:,} points are shown." * is_cut
