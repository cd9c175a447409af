"""What a report is made of: sections of tables and charts, each made when it is asked for."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar

import pandas as pd
from matplotlib.figure import Figure

T = TypeVar("T")


@dataclass(frozen=True)
class Exhibit(Generic[T]):
    """A table or a chart, under the stable name of its file."""

    name: str
    title: str
    caption: str
    make: Callable[[], T]


@dataclass(frozen=True)
class Table(Exhibit[pd.DataFrame]):
    """A table.

    Attributes
    ----------
    folded : bool
        It is detail, which the page shows on request.
    file_only : bool
        The page only links to it: from its chart, or from its caption if it has one.
    rows : int
        The most that the page shows.
    hidden : collection of str
        Columns that only the file has.
    headings : mapping
        What the page calls some columns, where `tsclab.report.headings` would not do.
    formats : mapping
        How the page writes the numbers of some columns, where their names do not tell.
    """

    folded: bool = False
    file_only: bool = False
    rows: int = 200
    hidden: Collection[str] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, Callable[[float], str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Chart(Exhibit[Figure]):
    """A figure. Every point of it is in the table called `table`, or else in its namesake."""

    table: str = ""


@dataclass(frozen=True)
class Prose:
    """Sentences among the exhibits."""

    sentences: list[str]


Part: TypeAlias = Exhibit | Prose


def with_points(chart: Chart, points: Callable[[], pd.DataFrame]) -> Iterator[Exhibit]:
    """A chart whose points no table on the page holds, and the file that does."""
    yield chart
    yield Table(chart.table or chart.name, chart.title, "", points, file_only=True)


class OnAccess(Mapping[str, T]):
    """Exhibits by name. Each is made anew when it is looked up, so the caller may change it."""

    def __init__(self, exhibits: Iterable[Exhibit[T]]) -> None:
        self._unseen = iter(exhibits)
        self._seen: dict[str, Exhibit[T]] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self:
            raise KeyError(f"{name!r} is not in this report, which has: {', '.join(self)}")
        return self._seen[name].make()

    def __contains__(self, name: object) -> bool:
        while name not in self._seen and (exhibit := next(self._unseen, None)):
            self._seen[exhibit.name] = exhibit
        return name in self._seen

    def __iter__(self) -> Iterator[str]:
        self._seen |= {exhibit.name: exhibit for exhibit in self._unseen}
        return iter(self._seen)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<{', '.join(self)}>"
