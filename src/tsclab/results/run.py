"""Everything that one study produced, as plain tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsclab.models.prediction import Kind
from tsclab.results.records import PublishedRecord, VariantRecord
from tsclab.results.sources import SourceFacts


class Status(StrEnum):
    """Why a model has no result on a dataset."""

    SKIPPED = "skipped"
    FAILED = "failed"
    PENDING = "not run yet"


class FoldPrediction(NamedTuple):
    """The selected setting's answers on one test fold. Labels are codes into `classes`."""

    dataset: str
    model: str
    setting: str
    fold: int
    classes: list[str]
    cases: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None
    fit_seconds: float
    predict_seconds: float
    kind: Kind


@dataclass(frozen=True, eq=False)
class Run:
    """The tables of one results folder. An unfinished run has fewer rows, or none.

    Attributes
    ----------
    study : dict
        The resolved study, laid out as its file: ``name``, ``seed``, ``data``, ``evaluation``
        (with ``selection``, and ``metric``, by which models are ranked) and ``models``.
    factors : list of str
        The columns whose value differs between datasets. ``source``, the generator or file, is
        one of them where there are several. A factor that a dataset lacks is empty.
    datasets : DataFrame
        A row per dataset: ``dataset``, ``source``, ``generated``, ``sample`` (equal where
        datasets are made from the same cases), ``clean``, ``corruption`` (the names of those that
        it has, joined by "+"), ``test_only`` (they spare the training series), ``partial`` (the
        study asks for only some models on it), the factors, ``replicate``, ``resampled`` (its
        given split was drawn afresh, and ``replicate`` is the number of that resample),
        ``n_cases``, ``n_channels``, ``n_timepoints``, ``n_classes``, ``n_folds``, ``n_tested``
        (distinct test cases), ``chance`` (the largest class's share), ``ceiling``,
        ``shared_noise`` and the descriptors, such as ``spectral_entropy``.
    recipes : dict
        For each dataset, every factor that made it, swept or not, as the study wrote it.
    models : DataFrame
        A row per model: ``model``, ``implementation``, ``n_settings``, ``guesses`` (it ignores
        the series) and ``flattened`` (it is tabular, and was given flattened series).
    scores : DataFrame
        A row per dataset, model, setting and fold: ``dataset``, the factors, ``replicate``,
        ``model``, ``setting``, ``fold``, ``selected``, the metrics, ``fit_seconds``,
        ``predict_seconds``, ``n_test`` and ``best_on_test`` (the paper's rule would select it).
    summary : DataFrame
        A row per dataset and model that has every fold, over the selected settings:
        ``dataset``, the factors, ``replicate``, ``model``, the metrics, ``fit_seconds``,
        ``predict_seconds``, ``chance`` and ``ceiling``.
    predictions : DataFrame
        A row per test case and fold behind `summary`: ``dataset``, ``model``, ``fold``, ``case``,
        ``group`` (cases of one group are not independent), ``truth``, ``predicted`` and the
        probabilities of `Results.predictions`.
    memory : DataFrame
        A row per measured model: ``model``, ``setting``, ``dataset``, ``peak_mib``.
    failures : DataFrame
        A row per failed fit: ``dataset``, ``model``, ``setting``, ``fold``, ``cause``, ``message``.
    missing : DataFrame
        A row per dataset and model that `summary` lacks: ``dataset``, ``model``, ``status`` (a
        `Status`) and ``reason``.
    environment : dict
        ``versions`` and ``hardware``, each a dict of text.
    notes : list of str
        What was decided about the data, for the reader of the report.
    warnings : list of str
        What makes the scores doubtful, for the top of the answer.
    published : dict or None
        Others' scores on the sources, to be ranked beside the models.
    ablations : list of dict
        Each ``model`` of an ablation, with its ``reference`` and its ``parameters``.
    source_keys : dict
        For each dataset, a key for its clean cases; empty in results of format 1.
    weights : DataFrame
        A row per member of a combined model and fold behind `summary`: ``dataset``, ``model``,
        ``fold``, ``member`` and ``weight``.
    fold_predictions : callable
        Reads the per-case scores behind `summary` from the store, one fold at a time: all, or
        given some datasets and a model, only theirs.
    sources : dict
        By source key, the `SourceFacts` of each source that was read. See `source`.
    sizes : DataFrame
        A row per row of `summary`: ``dataset``, ``model``, and the means over its folds of
        ``n_train``, ``n_train_groups``, ``n_test`` and ``model_bytes``, where they were recorded.
    """

    study: dict[str, Any]
    factors: list[str]
    datasets: pd.DataFrame
    recipes: dict[str, dict[str, Any]]
    models: pd.DataFrame
    scores: pd.DataFrame
    summary: pd.DataFrame
    predictions: pd.DataFrame
    memory: pd.DataFrame
    failures: pd.DataFrame
    missing: pd.DataFrame
    environment: dict[str, dict[str, str]]
    notes: list[str]
    fold_predictions: Callable[..., Iterator[FoldPrediction]]
    warnings: list[str] = field(default_factory=list)
    published: PublishedRecord | None = None
    ablations: list[VariantRecord] = field(default_factory=list)
    source_keys: dict[str, str] = field(default_factory=dict)
    weights: pd.DataFrame = field(default_factory=pd.DataFrame)
    sources: dict[str, SourceFacts] = field(default_factory=dict)
    sizes: pd.DataFrame = field(default_factory=pd.DataFrame)

    def source(self, dataset: str) -> SourceFacts:
        """What is known of the cases behind a dataset."""
        return self.sources.get(self.source_keys.get(dataset, "")) or SourceFacts()
