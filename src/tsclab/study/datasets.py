"""A study's `[[data]]` blocks, expanded into datasets and checked before anything runs."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from tsclab.data.corruptions import Corruptions
from tsclab.data.corruptions.base import Outline
from tsclab.data.corruptions.keep_classes import TooFewClasses
from tsclab.data.factors import canonical
from tsclab.data.files.options import READ_OPTIONS
from tsclab.data.files.tables.cells import listing
from tsclab.data.simulation import build_recipe
from tsclab.data.source import Source
from tsclab.errors import InputError, unknown
from tsclab.evaluation.decision import resolve_metric
from tsclab.hashing import digest
from tsclab.study.blocks import choices, replicates_of
from tsclab.study.dataset_spec import DatasetSpec, Folding
from tsclab.study.files import READING_FACTORS, READING_KEYS, Files, FileSource
from tsclab.study.grid import label, levels
from tsclab.study.spec import Study

_BLOCK_KEYS = ("replicates", "resamples", "models")


def expand(study: Study, files: Files, engine: str) -> list[DatasetSpec]:
    """Each dataset once, however many blocks hold it, under a name of its own.

    `engine` names the module that turns a dataset into predictions.
    """
    metric = study.evaluation.metric
    datasets = _datasets(study, _Expansion(study, files, engine, metric))
    usual = _usual_metric(study, datasets) if metric == "auto" else None
    if usual and any(dataset.metric != usual for dataset in datasets):
        return _datasets(study, _Expansion(study, files, engine, usual))
    return datasets


def _usual_metric(study: Study, datasets: list[DatasetSpec]) -> str | None:
    """A benchmark goes by the metric that the literature does, however unbalanced its classes."""
    if study.published and study.published.metric in ("accuracy", "balanced_accuracy"):
        return study.published.metric
    all_split = all(dataset.folding.resample is not None for dataset in datasets)
    is_several = len({dataset.source.sample for dataset in datasets}) > 1
    is_archive = any("archive" in block for block in study.data)
    return "accuracy" if is_archive or (all_split and is_several) else None


def _datasets(study: Study, expansion: "_Expansion") -> list[DatasetSpec]:
    datasets: dict[str, DatasetSpec] = {}
    names: Counter[str] = Counter()
    for number, block in enumerate(study.data, 1):
        try:
            models = _models_of(block, study)
            for dataset in expansion.of({k: v for k, v in block.items() if k != "models"}):
                if earlier := datasets.get(dataset.key):
                    both = earlier.models and models and earlier.models | models
                    datasets[dataset.key] = replace(earlier, models=both)
                    continue
                names[dataset.name] += 1
                number_of_name = f" ({names[dataset.name]})" if names[dataset.name] > 1 else ""
                name = dataset.name + number_of_name
                datasets[dataset.key] = replace(dataset, name=name, models=models)
        except InputError as error:
            raise InputError(f"data block {number}: {error}") from error.__cause__
    return list(datasets.values())


def _models_of(block: dict[str, Any], study: Study) -> frozenset[str] | None:
    """The models that a block names for itself; None if it is for all."""
    if "models" not in block:
        return None
    names = frozenset(map(str, levels("models", block["models"])))
    for name in sorted(names - study.models.keys()):
        raise unknown("model", name, study.models)
    return names


class _Expansion:
    def __init__(self, study: Study, files: Files, engine: str, metric: str) -> None:
        self._study, self._files, self._engine, self._metric = study, files, engine, metric
        self._code_key = files.code_key
        self._defaults = Corruptions.defaults()
        self._splitting = study.evaluation.model_dump(
            include={"protocol", "folds", "repeats", "unequal_lengths"}
        )

    def of(self, block: dict[str, Any]) -> list[DatasetSpec]:
        every, replicates = choices(block, self._study.folder), range(replicates_of(block))
        if "generator" in block:
            return [self._generated(choice, number) for choice, _ in every for number in replicates]
        datasets: list[DatasetSpec] = []
        too_few: dict[Any, dict[str, TooFewClasses]] = defaultdict(dict)
        for choice, problem in every:
            corruptions = self._corruptions(choice)
            reading = {key: value for key, value in choice.items() if key in READING_KEYS}
            source = self._files.source(reading, name=problem)
            try:
                datasets += [
                    self._read(source, corruptions, choice, number, "resamples" in block)
                    for number in replicates
                ]
            except TooFewClasses as error:
                too_few[choice["keep_classes"]][source.name] = error
        for level, errors in too_few.items():
            is_met = any(dataset.written["keep_classes"] == level for dataset in datasets)
            if not (is_met or (datasets and "archive" in block)):
                raise next(iter(errors.values()))
            note = f"keep_classes = {level} leaves out {listing(errors)}, with fewer classes."
            self._files.remarks[datasets[0].source.key].notes.append(note)
        if "replicates" in block and len(replicates) > 1:
            self._check_repetition(datasets, len(replicates))
        return datasets

    def _check_repetition(self, datasets: list[DatasetSpec], count: int) -> None:
        """Replicates of a given split are of use only where corruptions are drawn afresh."""
        if given := [dataset for dataset in datasets if dataset.folding.resample is not None]:
            if not any(dataset.corruptions.steps for dataset in given):
                raise InputError(
                    f"replicates = {count} would repeat the given split of {given[0].source.name}. "
                    f'To split its cases afresh, give resamples = {count}, or protocol = "kfold".'
                )
            self._files.remarks[given[0].source.key].notes.append(
                "Replicates keep the given split: only the seeds and any random corruptions are "
                "drawn afresh. With resamples in their place, the split is too."
            )

    def _generated(self, choice: dict[str, Any], replicate: int) -> DatasetSpec:
        generator = str(choice["generator"])
        generator = generator if ":" in generator else generator.lower()
        written = {key: value for key, value in choice.items() if key != "generator"}
        recipe, corruptions = build_recipe(generator, written, self._study.seed, replicate)
        corruptions, outline = corruptions.bind(recipe.outline, self._study.seed + replicate)
        evaluation, counts = self._study.evaluation, outline.class_counts.values()
        n_cases, length = sum(counts), recipe.shape[2]
        folds, repeats = evaluation.folds, evaluation.repeats
        if min(counts) < (2 if evaluation.protocol == "leave-one-out" else folds):
            raise InputError(
                f"{_name(generator, written, replicate)} has a class of {min(counts)} cases, too "
                f"few for folds = {folds}. Give more cases, fewer classes, less imbalance or "
                "fewer folds."
            )
        sizes = {"leave-one-out": (n_cases, n_cases), "holdout": (repeats, -(-n_cases // folds))}
        n_folds, n_tested = sizes.get(evaluation.protocol, (folds * repeats, n_cases))
        folding = Folding(None, n_folds, n_tested, max(counts) / n_cases, length, length)
        return self._dataset(recipe, corruptions, outline, written, replicate, folding)

    def _corruptions(self, choice: dict[str, Any]) -> Corruptions:
        written = {key: value for key, value in choice.items() if key not in READING_KEYS}
        for key in written.keys() - self._defaults.keys():
            if key == "problems":
                raise InputError("problems goes with archive. For other files, list them in file.")
            raise unknown("key", key, [*READ_OPTIONS, *_BLOCK_KEYS, "problems", *self._defaults])
        return Corruptions.build(written)

    def _read(
        self,
        source: FileSource,
        corruptions: Corruptions,
        choice: dict[str, Any],
        replicate: int,
        is_resample: bool,
    ) -> DatasetSpec:
        written = {key: value for key, value in choice.items() if key not in READING_KEYS}
        seed, resample = self._study.seed + replicate, replicate if is_resample else None
        corruptions, outline = corruptions.bind(source.outline, seed)
        folding = self._files.folding(source, corruptions, outline, seed, resample)
        dataset = self._dataset(source, corruptions, outline, written, replicate, folding)
        written = {key: choice[key] for key in READING_FACTORS if key in choice} | written
        return replace(dataset, name=_name(source.name, written, replicate), written=written)

    def _dataset(
        self,
        source: Source,
        corruptions: Corruptions,
        outline: Outline,
        written: dict[str, Any],
        replicate: int,
        folding: Folding,
    ) -> DatasetSpec:
        seed = self._study.seed + replicate
        metric = resolve_metric(self._metric, outline.class_counts.values())
        training_key = digest(
            [source.key, seed, metric, self._splitting, folding.resample],
            self._code_key(self._engine, *source.modules),
            self._steps_key(corruptions.in_training),
        )
        # A factor that does nothing, such as missing_block without gaps, still makes a grid's cell.
        cell = {k: canonical(v) for k, v in written.items() if self._defaults.get(k, v) != v}
        return DatasetSpec(
            name=_name(source.name, written, replicate),
            key=digest(training_key, self._steps_key(corruptions), cell),
            training_key=training_key,
            source=source,
            corruptions=corruptions,
            outline=outline,
            written=written,
            replicate=replicate,
            seed=seed,
            folding=folding,
            metric=metric,
        )

    def _steps_key(self, corruptions: Corruptions) -> list[Any]:
        return [(step.changed, self._code_key(type(step).__module__)) for step in corruptions.steps]


def _name(source: str, written: dict[str, Any], replicate: int) -> str:
    return f"{source} {label(written | ({'replicate': replicate} if replicate else {}))}".strip()
