"""Problems made of short shapes, each suited to one family of classifier.

After Bagnall, Bostrom, Large and Lines (2017), "Simulated Data Experiments for Time Series
Classification Part 1", arXiv:1703.09480.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field

from tsclab.data.generators.base import Generator, Layout, Length, chosen, distinct
from tsclab.errors import InputError

Shape = Literal["triangle", "head_and_shoulders", "sine", "step", "spike"]
SHAPES: tuple[str, ...] = get_args(Shape)
SHORTEST = 5
"""With fewer points than this, the shapes cannot be told apart."""

Amplitude = Annotated[float, Field(ge=0, description="A shape runs from -amplitude to amplitude.")]
ShapeLength = Annotated[int, Field(ge=SHORTEST, description="Time points per shape.")]


def outline(name: str, position: np.ndarray) -> np.ndarray:
    """The shape called `name`, between -1 and 1, at each `position` from 0 to 1."""
    match name:
        case "triangle":
            return 1 - 4 * np.abs(position - 0.5)
        case "head_and_shoulders":
            height = np.where(np.abs(position - 0.5) < 1 / 6, 2, 1)
            return height * np.abs(np.sin(3 * np.pi * position)) - 1
        case "sine":
            return np.sin(2 * np.pi * position)
        case "step":
            return np.where(position < 0.5, -1.0, 1.0)
    return np.interp(position, [0.2, 0.4, 0.6, 0.8], [0, -1, 1, 0])


def sampled(name: str, width: int) -> np.ndarray:
    """The shape called `name` on `width` points."""
    return outline(name, (np.arange(width) + 0.5) / width)


def scatter(n: int, count: int, width: int, length: int, rng: np.random.Generator) -> np.ndarray:
    """For each of `n` series, the starts of `count` random windows that do not overlap."""
    slack = np.sort(rng.integers(length - count * width + 1, size=(n, count)))
    return slack + width * np.arange(count)


def place(shapes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """Series of zeros with `shapes`, (count, width) or (width,), at `starts`, (n, count)."""
    series = np.zeros((len(starts), length))
    rows = np.arange(len(starts))[:, None, None]
    series[rows, starts[:, :, None] + np.arange(shapes.shape[-1])] = shapes
    return series


def check_room(count: int, shape_length: int, length: int) -> None:
    """Refuse shapes that do not fit side by side."""
    if count * shape_length > length:
        raise InputError(
            f"length = {length} cannot hold {count} of shape_length = {shape_length}. "
            f"Raise the length to {count * shape_length}, or use shorter shapes."
        )


class ShapePerClass(Generator):
    """A problem in which each class has a shape of its own."""

    classes: (
        Annotated[int, Field(ge=2, le=len(SHAPES))]
        | Annotated[tuple[Shape, ...], Field(min_length=2)]
    ) = Field(2, description=f"A count from 2 to 5, or a list, of {', '.join(SHAPES)}.")
    amplitude: Amplitude = 2

    @property
    def labels(self) -> Sequence[str]:
        return distinct(chosen(self.classes, SHAPES))

    def _shape(self, code: int, width: int) -> np.ndarray:
        return self.amplitude * sampled(chosen(self.classes, SHAPES)[code], width)


class Shapelet(ShapePerClass):
    """The class's shape appears once, anywhere."""

    summary: ClassVar[str] = "One short shape per class, at a random place in each series."

    length: Length = 300
    shape_length: ShapeLength = 29

    def check(self) -> None:
        check_room(1, self.shape_length, self.length)
        super().check()

    @property
    def n_variants(self) -> int:
        return self.length - self.shape_length + 1

    def variants(self, code: int, layout: Layout) -> np.ndarray:
        starts = np.arange(self.n_variants)[:, None]
        return place(self._shape(code, self.shape_length), starts, self.length)

    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        starts = rng.integers(self.n_variants, size=(n, 1))
        return place(self._shape(code, self.shape_length), starts, self.length)


class Interval(ShapePerClass):
    """The class's shape fills a few windows, which are the same in every series."""

    summary: ClassVar[str] = "One shape per class, in a few windows fixed for the dataset."

    length: Length = 1000
    shape_length: ShapeLength = 33
    intervals: int = Field(3, ge=1, description="Windows that hold the shape.")

    def check(self) -> None:
        check_room(self.intervals, self.shape_length, self.length)
        super().check()

    def layout(self, rng: np.random.Generator) -> Layout:
        return tuple(scatter(1, self.intervals, self.shape_length, self.length, rng)[0].tolist())

    @property
    def n_variants(self) -> int:
        return 1

    def variants(self, code: int, layout: Layout) -> np.ndarray:
        return place(self._shape(code, self.shape_length), np.array([layout]), self.length)

    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        return self.variants(code, layout)


class Elastic(ShapePerClass):
    """The class's shape is stretched from a start in the first 40% to an end in the last 40%."""

    summary: ClassVar[str] = "One shape per class, stretched over a random span of each series."

    length: Annotated[Length, Field(ge=4 * SHORTEST)] = 100

    @property
    def n_variants(self) -> int:
        return self._margin**2

    def variants(self, code: int, layout: Layout) -> np.ndarray:
        return self._stretched(code, np.arange(self.n_variants))

    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        return self._stretched(code, rng.integers(self.n_variants, size=n))

    @property
    def _margin(self) -> int:
        return self.length * 2 // 5

    def _stretched(self, code: int, variants: np.ndarray) -> np.ndarray:
        before, after = np.divmod(variants[:, None], self._margin)
        position = (np.arange(self.length) + 0.5 - before) / (self.length - before - after)
        shape = self.amplitude * outline(chosen(self.classes, SHAPES)[code], position)
        return np.where((position > 0) & (position < 1), shape, 0)


class Dictionary(Generator):
    """All classes hold the same two shapes, and differ in how often each appears."""

    summary: ClassVar[str] = (
        "Two shapes at random places; classes differ in how often each appears."
    )

    classes: int = Field(2, ge=2, description="How many mixes of the two shapes, from 1:2 to 2:1.")
    length: Length = 1500
    amplitude: Amplitude = 2
    shape_length: ShapeLength = 29
    repeats: int = Field(15, ge=3, description="Shapes in each series, of both kinds together.")
    shapes: tuple[Shape, Shape] = Field(
        ("triangle", "head_and_shoulders"), description=f"Two of {', '.join(SHAPES)}."
    )

    @property
    def labels(self) -> Sequence[str]:
        firsts = map(self._n_first, range(self.classes))
        return [f"{first}_to_{self.repeats - first}" for first in firsts]

    def check(self) -> None:
        check_room(self.repeats, self.shape_length, self.length)
        mixes = self.repeats - 2 * (self.repeats // 3) + 1
        if self.classes > mixes:
            raise InputError(
                f"classes = {self.classes} is more than the {mixes} mixes that "
                f"repeats = {self.repeats} allows. Use fewer classes, or more repeats."
            )
        super().check()

    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        first = self._n_first(code)
        pair = [self.amplitude * sampled(name, self.shape_length) for name in self.shapes]
        shapes = np.repeat(pair, [first, self.repeats - first], axis=0)
        starts = scatter(n, self.repeats, self.shape_length, self.length, rng)
        return place(shapes, rng.permuted(starts, axis=1), self.length)

    def _n_first(self, code: int) -> int:
        fewest = self.repeats // 3
        return fewest + code * (self.repeats - 2 * fewest) // (self.classes - 1)
