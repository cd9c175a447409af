"""What the sensor needs: the fewest channels, the lowest rate and the best window."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.variants import (
    LOSS,
    WINDOW,
    Variant,
    best_covered,
    losses,
    variants,
    without,
)
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE, recommend
from tsclab.analysis.statistics.halves import halves
from tsclab.data.corruptions.base import Outline
from tsclab.data.corruptions.channels import number_of

MOST_LOSS = 0.05
"""However few the cases, an option that loses more than this does not keep the score."""


class Saving(StrEnum):
    """What an option changes."""

    CHANNELS = "channels"
    RATE = "rate"
    PART = "part"
    WINDOW = "window"
    SEVERAL = "several"


_SAVINGS = {
    "keep_channels": Saving.CHANNELS,
    "downsample": Saving.RATE,
    "length_fraction": Saving.PART,
    WINDOW: Saving.WINDOW,
}


@dataclass(frozen=True, eq=False)
class Sensor:
    """What one model makes of less data, or of other windows.

    Attributes
    ----------
    options : DataFrame
        A row per option: its `Saving` as ``kind``; its ``channels`` (a tuple), ``downsample``,
        ``length_start``, ``length_fraction`` and ``window`` (in points, before the others); the
        ``share`` of the values that it records. Then, on all cases, the estimate, the
        ``reference`` score of the data as it is, and the loss. ``chosen`` marks the least of each
        kind that keeps the score on the first half of the cases; a kind has none if none does.
    checked : DataFrame
        The same estimates and losses on the second half, for the chosen rows, and whether each
        ``holds`` there too.
    channels : DataFrame
        A row per channel that was left out: ``channel``, the ``loss`` without it, with its
        interval, and the score ``alone``. The most needed comes first.
    ranked : list of str
        The channels by their worth on the first half, alone and beside the others.
    variants : list of Variant
        Those of `options`, by its index.
    """

    model: str
    all_channels: tuple[str, ...]
    window: int
    options: pd.DataFrame
    checked: pd.DataFrame
    channels: pd.DataFrame
    ranked: list[str]
    variants: list[Variant]

    def chosen(self, kind: Saving) -> pd.Series | None:
        """The chosen option of a kind, with its figures from the second half."""
        rows = self.options[self.options["chosen"] & (self.options["kind"] == kind)]
        rows = rows.drop(columns=self.checked.columns, errors="ignore")
        return next((row for _, row in rows.join(self.checked, how="inner").iterrows()), None)

    def tried(self, kind: Saving) -> pd.DataFrame:
        """The options of a kind."""
        return self.options[self.options["kind"] == kind]


@once
def sensor(analysis: Analysis) -> Sensor | None:
    """None if the study tries no such option on a model that beats chance."""
    if (verdict := recommend(analysis)) is None:
        return None
    analysis = verdict.analysis
    pairs = [
        (variant, reference)
        for variant in variants(analysis)
        if variant.names & _SAVINGS.keys() and not variant.test_only
        if variant.names <= {*_SAVINGS, "train_fraction"}
        if (reference := without(analysis, variant, _SAVINGS))
    ]
    tried = [variant for variant, _ in pairs]
    if (model := best_covered(analysis, tried, verdict.skilled)) is None:
        return None
    if (on_all := losses(analysis, model, pairs)).empty:
        return None
    base = analysis.datasets.loc[pairs[0][1].datasets[0]]
    channels = tuple(analysis.run.source(str(base.name)).channel_names(base["n_channels"]))
    options = pd.DataFrame([_describe(analysis, variant, channels) for variant in tried])
    options = options.join(on_all.drop(columns="se"), how="inner")
    used = list({name for pair in pairs for variant in pair for name in variant.datasets})
    first, second = (
        losses(Analysis(half, analysis.metric), model, pairs)
        for half in halves(analysis.run, model, used)
    )
    chosen = _choose(options, first, base["n_timepoints"])
    checked = second.assign(holds=second["loss"] <= _tolerance(second, 1)).drop(columns="se")
    worth = _of_channels(options[["kind", "channels"]].join(first), channels)
    merit = worth["alone"].fillna(0) + worth["loss"].fillna(0)
    table = _of_channels(options, channels).dropna(subset="loss")
    return Sensor(
        model=model,
        all_channels=channels,
        window=int(base["n_timepoints"]),
        options=options.assign(chosen=options.index.isin(chosen)),
        checked=checked[checked.index.isin(chosen)],
        channels=table.sort_values(["loss", "alone"], ascending=False).reset_index(),
        ranked=list(merit.sort_values(ascending=False, kind="stable").index),
        variants=tried,
    )


def _describe(analysis: Analysis, variant: Variant, channels: tuple[str, ...]) -> dict[str, Any]:
    kind, *others = (_SAVINGS[name] for name in variant.names if name in _SAVINGS)
    kept = channels
    if "keep_channels" in variant.changes:
        given = np.atleast_1d(np.array(variant.factor("keep_channels"), object))
        numbers = {number_of(channel, Outline(channels, {})) for channel in given}
        kept = tuple(channels[number - 1] for number in sorted(numbers))
    timing = {k: variant.factor(k) for k in ("downsample", "length_start", "length_fraction")}
    whole = without(analysis, variant, _SAVINGS.keys() - {WINDOW}) or variant
    window = analysis.datasets.at[whole.datasets[0], "n_timepoints"]
    share = len(kept) / len(channels) * timing["length_fraction"] / timing["downsample"]
    kind = Saving.SEVERAL if others else kind
    return {"kind": kind, "channels": kept, **timing, "window": window, "share": share}


def _tolerance(scores: pd.DataFrame, standard_errors: float = 0.5) -> pd.Series:
    """A loss that is negligible, but for what chance may have added."""
    return (NEGLIGIBLE + standard_errors * scores["se"]).clip(upper=MOST_LOSS) + 1e-9


def _choose(options: pd.DataFrame, scores: pd.DataFrame, window: int) -> list[int]:
    """Of each kind, the option that records least and keeps the score; of equals, the best.

    Windows all record the same, and a longer one may gain. So the shortest is chosen that keeps
    the score of the best, unless that is the present one.
    """
    rows = options[["kind", "share", "window"]].join(scores, how="inner")
    is_window = rows["kind"] == Saving.WINDOW
    best_gain = max(-rows.loc[is_window, "loss"].min(), 0) if is_window.any() else 0
    kept = rows[rows["loss"] + is_window * best_gain <= _tolerance(rows)]
    if is_window.any() and best_gain <= _tolerance(rows)[rows.loc[is_window, "loss"].idxmin()]:
        kept = kept[(kept["kind"] != Saving.WINDOW) | (kept["window"] < window)]
    return list(kept.sort_values(["share", "window", "loss"]).drop_duplicates("kind").index)


def _of_channels(options: pd.DataFrame, channels: tuple[str, ...]) -> pd.DataFrame:
    """By channel: the loss without it, and its score alone."""
    rows = options[options["kind"] == Saving.CHANNELS].drop_duplicates("channels")
    position = dict(zip(rows["channels"], rows.index, strict=True))
    others = [position.get(tuple(c for c in channels if c != one), -1) for one in channels]
    alone = rows["value"].reindex([position.get((one,), -1) for one in channels])
    table = rows[LOSS].reindex(others).assign(alone=alone.to_numpy())
    return table.set_axis(pd.Index(channels, name="channel"))
