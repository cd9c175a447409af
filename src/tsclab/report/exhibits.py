"""What a report is made of: sections of tables and charts, each made when it is asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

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
    """A table. A `folded` one is detail, which the page shows on request."""

    folded: bool = False


class Chart(Exhibit[Figure]):
    """A figure."""


@dataclass(frozen=True)
class Section:
    """A heading with its exhibits."""

    title: str
    exhibits: list[Exhibit]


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
