"""What the sensor needs, in the user's channel names, seconds and hertz."""

from collections.abc import Iterator

import pandas as pd

from tsclab.analysis.recommendation.sensor import MOST_LOSS, Saving, Sensor, sensor
from tsclab.analysis.recommendation.variants import clean_datasets
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE, Recommendation
from tsclab.data.corruptions.channels import MOST_CHANNELS
from tsclab.report.text import capital
from tsclab.report.wording.phrases import interval, listing, rounded, span_text

_NEEDED = {
    Saving.CHANNELS: "fewer channels",
    Saving.RATE: "a lower rate",
    Saving.PART: "a part of the series",
}


def in_words(option: pd.Series, needs: Sensor, rate: float | None) -> str:
    """A row of `Sensor.options`, such as "channel x at 5 Hz in windows of 10 s"."""
    words, kept, window = [], option["channels"], option["window"]
    left_out = [name for name in needs.all_channels if name not in kept]
    if len(left_out) == 1 and len(kept) > 2:
        words.append(f"all channels but {left_out[0]}")
    elif left_out:
        words.append(f"channel{'s' * (len(kept) > 1)} {listing(kept, 6)}")
    if option["length_fraction"] < 1:
        words.append(f"{'over ' * bool(words)}{_part(option, rate)}")
    if (step := option["downsample"]) > 1:
        words.append(f"{'at ' * bool(words)}{_rate(step, rate)}")
    if window != needs.window:
        words.append(f"{'in ' * bool(words)}windows of {span_text(window, rate)}")
    return " ".join(words)


def _part(option: pd.Series, rate: float | None) -> str:
    start = round(option["length_start"] * option["window"])
    stop = min(start + round(option["length_fraction"] * option["window"]), option["window"])
    if rate is None:
        return f"points {start + 1} to {stop}"
    if not start:
        return f"the first {span_text(stop, rate)}"
    return f"the part from {span_text(start, rate)} to {span_text(stop, rate)}"


def _rate(step: int, rate: float | None) -> str:
    if rate is None:
        return f"1/{step} of the rate"
    if rate < 1:
        return f"a point every {span_text(step, rate)}"
    return f"{rounded(rate / step, 3)} Hz"


def of_sensor(found: Recommendation) -> Iterator[str]:
    """The least that will do, each saving by itself, and where the signal lies."""
    if (needs := sensor(found.analysis)) is None:
        return
    rate = found.analysis.run.source(clean_datasets(found.analysis)[0]).rate
    chosen = {kind: row for kind in Saving if (row := needs.chosen(kind)) is not None}
    window, several = chosen.pop(Saving.WINDOW, None), chosen.pop(Saving.SEVERAL, None)
    savings = sorted(chosen.values(), key=lambda row: row["share"])
    verdicts = [_enough(row, needs, rate) for row in savings]
    if len(savings) > 1:
        verdicts = [f"By itself, {_lowered(verdict)}" for verdict in verdicts]
    if several is not None:
        verdicts.insert(0 if several["holds"] else 2, _enough(several, needs, rate))
    elif len(together := needs.tried(Saving.SEVERAL)):
        verdicts.insert(2, f"Together, savings lose {together['loss'].min():.3f} or more.")
    if refused := [w for k, w in _NEEDED.items() if k not in chosen and len(needs.tried(k))]:
        verdicts.insert(1, f"The score falls with {listing(refused)}.")
    verdicts[1:1] = _of_window(window, needs, rate)
    if needs.model != found.recommended:
        verdicts[0] = f"For {needs.model}, {_lowered(verdicts[0])}"
    yield from verdicts
    yield from _where(needs, rate)
    yield (
        f"Each option was chosen on one half of the test cases, and its loss is from the other. "
        f"The choice allows a loss of {NEGLIGIBLE}, and a little more where cases are few."
    )
    if len(needs.all_channels) > MOST_CHANNELS and needs.channels.empty:
        yield f"Past {MOST_CHANNELS} channels, they are not tried one by one."


def _lowered(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def _enough(option: pd.Series, needs: Sensor, rate: float | None) -> str:
    what, loss = capital(in_words(option, needs, rate)), option["loss"]
    if not option["holds"]:
        return f"{what} seemed enough, but lost {loss:.3f} on other cases."
    if option["loss_high"] > 2 * MOST_LOSS:
        return f"{what} may do, but these cases leave room for a loss of {option['loss_high']:.3f}."
    lost = f"a loss of {loss:.3f}" if loss >= 0.0005 else "no loss"
    bound = f" (at most {option['loss_high']:.3f})" * bool(option["loss_high"] >= 0.0005)
    return f"{what} would do, with {lost}{bound}."


def _of_window(option: pd.Series | None, needs: Sensor, rate: float | None) -> Iterator[str]:
    tried = sorted(needs.tried(Saving.WINDOW)["window"])
    if option is None and tried:
        others = listing(span_text(window, rate) for window in tried)
        yield f"Keep windows of {span_text(needs.window, rate)}: no gain was found at {others}."
    elif option is not None and option["window"] < needs.window:
        yield _enough(option, needs, rate)
    elif option is not None:
        gain = {"value": -option["loss"], "low": -option["loss_high"], "high": -option["loss_low"]}
        verdict = f"{'may ' * bool(gain['low'] <= 0)}do better, by {interval(pd.Series(gain))}"
        verdict = verdict if gain["value"] > 0 else "seemed better, but were not on other cases"
        yield f"{capital(in_words(option, needs, rate))} {verdict}."


def _where(needs: Sensor, rate: float | None) -> Iterator[str]:
    """The channels that cannot be spared, and the parts that tell most and least."""
    channels = needs.channels
    vital = channels[(channels["loss_low"] > 0) & (channels["loss"] > NEGLIGIBLE)].head(3)
    if len(vital):
        lost = zip(vital["loss"], vital["channel"], strict=True)
        yield f"It loses {listing(f'{loss:.3f} without channel {name}' for loss, name in lost)}."
    parts = needs.tried(Saving.PART)
    parts = parts[parts["length_fraction"] == parts["length_fraction"].min()]
    if len(parts) > 1 and parts["low"].max() > parts["high"].min():
        best, worst = parts.loc[parts["value"].idxmax()], parts.loc[parts["value"].idxmin()]
        yield (
            f"The signal is strongest over {_part(best, rate)} ({best['value']:.3f} alone), and "
            f"weakest over {_part(worst, rate)} ({worst['value']:.3f})."
        )
