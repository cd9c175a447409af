"""Where a dataset's cases came from: a built-in generator, a user's function, or a file."""

from typing import TYPE_CHECKING, Any, Protocol

from tsclab.data.dataset import Dataset

if TYPE_CHECKING:
    from tsclab.data.corruptions import Corruptions
    from tsclab.data.corruptions.base import Outline


class Source(Protocol):
    """The clean cases of a dataset, described without their series, so that it is cheap to send."""

    @property
    def name(self) -> str:
        """What tables call the generator or the file."""

    @property
    def generated(self) -> bool:
        """Whether fresh cases can be drawn."""

    @property
    def sample(self) -> str:
        """Equal for sources that hold the same cases, whose results are not independent."""

    @property
    def key(self) -> str:
        """Fixes the cases, given the code in `modules`."""

    @property
    def modules(self) -> tuple[str, ...]:
        """The modules whose code makes the cases."""

    @property
    def factors(self) -> dict[str, Any]:
        """Its own factors, defaults included."""

    @property
    def shape(self) -> tuple[int, int, int]:
        """Cases, channels, and the time points of the longest case."""

    @property
    def outline(self) -> "Outline":
        """Its channels and classes."""

    def load(self, file: bytes) -> Dataset:
        """The cases. `file` is the pickled `Dataset` of a source that was read, and else empty."""

    def fresh_cases(self, n_cases: int) -> Dataset | None:
        """Further cases of the same problem, at least one per class, if it can make any."""

    def facts(self, corruptions: "Corruptions") -> dict[str, float]:
        """The ceiling and the descriptors that only the source knows."""
