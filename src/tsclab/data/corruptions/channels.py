"""A channel that has died, and a sensor with fewer channels."""

from typing import Any, Self

import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Outline
from tsclab.errors import unknown

MOST_CHANNELS = 64


class DeadChannel(Corruption):
    """One channel reads zero throughout."""

    name, side, title = "dead_channel", "series", "dead channel"
    phrase = "a dead channel {}"

    dead_channel: int | str = Field(
        "none", description="This channel is stuck at zero: a name, or a number from 1."
    )

    @classmethod
    def stress(cls, outline: Outline, length: int) -> dict[str, Any]:
        channels = each_channel(outline)
        return {cls.name: channels} if channels else {}

    def bind(self, outline: Outline, rng: np.random.Generator) -> tuple[Self, Outline]:
        return type(self)(dead_channel=number_of(self.dead_channel, outline)), outline

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        numbers = np.arange(1, values.shape[-2] + 1)[:, None]
        return np.where(numbers == self.dead_channel, 0.0, values)


class KeepChannels(Corruption):
    """Some of the channels, in their original order."""

    name, side, title = "keep_channels", "data", "channels kept"

    keep_channels: tuple[int | str, ...] | int | str = Field(
        "all", description="The channels that are used: a list of names, or of numbers from 1."
    )

    def bind(self, outline: Outline, rng: np.random.Generator) -> tuple[Self | None, Outline]:
        value = self.keep_channels
        given = value if isinstance(value, tuple) and value else (value,)
        numbers = tuple(sorted({number_of(channel, outline) for channel in given}))
        kept = outline._replace(channels=tuple(outline.channels[n - 1] for n in numbers))
        return None if kept == outline else type(self)(keep_channels=numbers), kept

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return values[..., np.array(self.keep_channels) - 1, :]


def each_channel(outline: Outline) -> list[str]:
    """The channels to try one at a time: all, unless there is only one or there are too many."""
    return list(outline.channels) if 1 < len(outline.channels) <= MOST_CHANNELS else []


def number_of(channel: object, outline: Outline) -> int:
    """A channel's number, from 1. A name matches as it is written, or else in any letter case."""
    names = outline.channels
    if isinstance(channel, int) and 1 <= channel <= len(names):
        return channel
    for spell in (str, str.casefold):
        if isinstance(channel, str) and spell(channel) in (spelled := list(map(spell, names))):
            return spelled.index(spell(channel)) + 1
    raise unknown("channel", channel, names)
