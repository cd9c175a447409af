"""What the store holds: the fields of its manifest, and of a line of each of its logs."""

from functools import cache
from typing import Any, Literal, NotRequired, TypeAlias

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from tsclab.code import module_key
from tsclab.evaluation.metrics.catalog import METRICS, MODULES
from tsclab.hashing import digest
from tsclab.models.prediction import Kind

Log: TypeAlias = Literal["fits", "datasets", "memory", "failures"]
COSTS = ["fit_seconds", "predict_seconds"]
SIZES = ["n_train", "n_train_groups", "model_bytes"]


@with_config(ConfigDict(extra="allow"))
class FitRecord(TypedDict):
    """One setting on one fold. Labels are positions in `classes`.

    It also has a field per metric, which the code of `metrics_key` computed; and, where they were
    asked for, ``train_METRIC`` and ``validation_METRIC``.
    """

    data_key: str
    setting_key: str
    fold: int
    fit_seconds: float
    predict_seconds: float
    classes: list[str]
    cases: list[int]
    groups: list[int] | None
    truth: list[int]
    predicted: list[int]
    scores: list[list[float]] | None
    kind: NotRequired[Kind]
    weights: NotRequired[dict[str, float]]
    metrics_key: NotRequired[str]
    hardware: NotRequired[dict[str, str]]
    n_train: NotRequired[int]
    n_train_groups: NotRequired[int | None]
    model_bytes: NotRequired[int | None]


class DatasetRecord(TypedDict):
    """A dataset's ceiling and descriptors, which the code of `facts_key` computed."""

    data_key: str
    facts: dict[str, float | None]
    facts_key: NotRequired[str]


class MemoryRecord(TypedDict):
    data_key: str
    setting_key: str
    peak_mib: float


class FailureRecord(TypedDict):
    dataset: str
    model: str
    setting: str
    fold: int | None
    cause: str
    message: str


RECORDS: dict[Log, Any] = {
    "fits": FitRecord,
    "datasets": DatasetRecord,
    "memory": MemoryRecord,
    "failures": FailureRecord,
}


class DatasetRow(TypedDict):
    """The manifest holds these as columns, beside one for each factor. `Run` describes them."""

    dataset: str
    data_key: str
    source: str
    source_key: str
    generated: bool
    sample: str
    clean: bool
    corruption: str
    test_only: bool
    replicate: int
    resampled: bool
    n_cases: int
    n_channels: int
    n_timepoints: int
    n_classes: int
    n_folds: int
    n_tested: int
    chance: float
    shared_noise: bool
    selection_metric: str


class Example(TypedDict):
    """One of the user's series, a list for each channel. None is a gap."""

    case: int
    label: str
    values: list[list[float | None]]


class SourceRecord(TypedDict):
    """A source that was read. `results.sources.SourceFacts` describes the fields."""

    channels: list[str]
    rate: float | None
    ids: list[str] | None
    subject_noun: str
    subject_names: list[str]
    subjects: list[int] | None
    is_windowed: bool
    redundancy: float
    examples: NotRequired[list[Example]]
    sd: NotRequired[list[float]]


class PublishedRecord(TypedDict):
    """Others' scores by classifier and source. `study.published.PublishedScores` describes it."""

    metric: str
    scores: dict[str, dict[str, float]]
    decimals: int
    one_split: bool | None


class VariantRecord(TypedDict):
    """A model of an ablation, with its level of each parameter that the ablation changes."""

    model: str
    reference: str
    parameters: dict[str, Any]


class Manifest(TypedDict):
    """The current study. `columns` are the factors that it wrote, and `factors` those that vary.

    `asked` has the models of each dataset that is not for all, and `sources` goes by source key.
    """

    format: int
    study: dict[str, Any]
    columns: list[str]
    factors: list[str]
    datasets: dict[str, list[Any]]
    recipes: dict[str, dict[str, Any]]
    models: list[dict[str, Any]]
    settings: list[dict[str, str]]
    skipped: list[dict[str, str]]
    asked: NotRequired[dict[str, list[str]]]
    sources: NotRequired[dict[str, SourceRecord]]
    published: NotRequired[PublishedRecord | None]
    ablations: NotRequired[list[VariantRecord]]
    notes: list[str]
    warnings: NotRequired[list[str]]
    environment: dict[str, dict[str, str]]


@cache
def metrics_key() -> str:
    """Changes with the code of any metric."""
    return digest(list(METRICS), module_key(*MODULES))
