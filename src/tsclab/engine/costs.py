"""What a model's grid should take on a training set, in time and in memory."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from tsclab.engine.training_set import VALIDATION_CASES
from tsclab.models.base import Cost
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.models import ModelGrid

WORKER_BYTES = 2**29
"""What a worker takes before it has any data."""
MOST_SHARED_BYTES = 2**30
"""The most that a task holds in test views, or is sent as a first stage that others did."""

_UNKNOWN_SECONDS = 1.0
"""What a fit of an outside estimator is taken to cost until one has been timed."""
_UNKNOWN_COPIES = 8
"""How many copies of its training series an outside estimator is taken to make."""
_SERIES_COPIES = 3
"""The clean cases, the corrupted ones, and those brought to one length."""


class Forecast(NamedTuple):
    """The first stage on all cases, one fit with its test, and one further view on all folds."""

    prepare_seconds: float
    fit_seconds: float
    view_seconds: float
    prepared_bytes: float
    peak_bytes: float


def series_bytes(dataset: DatasetSpec) -> int:
    """The size of the cases, once they are all as long as the longest training series."""
    return 8 * prod(dataset.shape[:2]) * dataset.folding.longest


def view_bytes(dataset: DatasetSpec) -> float:
    """The size of the series that it is tested on, beyond those that it is trained on."""
    corruptions = dataset.corruptions
    return corruptions.has_own_series * corruptions.share_kept("test") * series_bytes(dataset)


def forecast(model: ModelGrid, dataset: DatasetSpec, repeats: int) -> Forecast:
    """The cost of training on the dataset's training set."""
    folding, (n_cases, n_channels, _) = dataset.folding, dataset.shape
    corruptions = dataset.corruptions.in_training
    per_fold = folding.n_tested * repeats / max(folding.n_folds, repeats)
    n_train = max(round((n_cases - per_fold) * corruptions.share_kept("training")), 2)
    shape = n_train, n_channels, corruptions.length_after(folding.longest)
    cost = _cost(model, shape, len(dataset.outline.class_counts))
    tested = dataset.corruptions.share_kept("test")
    n_used = min(n_cases, n_train * min(folding.n_folds, 2) + folding.n_tested * tested)
    n_fresh = VALIDATION_CASES * dataset.source.generated
    scale = (n_used + n_fresh) / n_train
    per_new_case = cost.prepare_seconds / n_train + cost.predict_seconds
    prepared_bytes = scale * cost.prepared_bytes
    return Forecast(
        prepare_seconds=scale * cost.prepare_seconds,
        fit_seconds=cost.fit_seconds + (per_fold * tested + n_fresh) * cost.predict_seconds,
        view_seconds=per_fold * folding.n_folds * per_new_case,
        prepared_bytes=prepared_bytes,
        peak_bytes=_SERIES_COPIES * series_bytes(dataset) + prepared_bytes + cost.fit_bytes,
    )


@lru_cache(maxsize=4096)
def _cost(model: ModelGrid, shape: tuple[int, int, int], n_classes: int) -> Cost:
    if not model.built_in:
        return Cost(0.0, _UNKNOWN_SECONDS, 0.0, _UNKNOWN_COPIES * 8.0 * prod(shape))
    return model.kind.estimate_cost([s.estimator for s in model.settings], shape, n_classes)
