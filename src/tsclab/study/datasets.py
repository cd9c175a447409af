"""A study's `[[data]]` blocks, expanded into datasets and checked before anything runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from tsclab.code import module_key
from tsclab.data.corruptions import Corruptions
from tsclab.data.corruptions.base import Outline
from tsclab.data.factors import canonical
from tsclab.data.files.options import LIST_OPTIONS, PATH_OPTIONS, READ_OPTIONS
from tsclab.data.simulation import build_recipe
from tsclab.data.source import Source
from tsclab.errors import InputError, unknown
from tsclab.evaluation.decision import resolve_metric
from tsclab.hashing import digest
from tsclab.study.dataset_spec import DatasetSpec, Folding
from tsclab.study.files import READING_FACTORS, READING_KEYS, Files
from tsclab.study.grid import combinations, label, levels
from tsclab.study.spec import Study


def replicates_of(block: dict[str, Any]) -> int:
    """The number of independent draws that a block asks for."""
    count = block.get("replicates", 1)
    if isinstance(count, bool) or not isinstance(count, int) or count < 1:
        raise InputError(f"replicates = {count!r} is not valid: give a whole number from 1.")
    return count


def expand(study: Study, files: Files, engine: str) -> list[DatasetSpec]:
    """Each dataset once, however many blocks hold it, under a name of its own.

    `engine` names the module that turns a dataset into predictions.
    """
    expansion = _Expansion(study, files, engine)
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
    def __init__(self, study: Study, files: Files, engine: str) -> None:
        self._study, self._files, self._engine = study, files, engine
        self._code_key = cache(module_key)
        self._defaults = Corruptions.defaults()
        self._splitting = study.evaluation.model_dump(
            include={"protocol", "folds", "repeats", "unequal_lengths"}
        )

    def of(self, block: dict[str, Any]) -> Iterator[DatasetSpec]:
        if sum(key in block for key in ("generator", "file", "dataset")) != 1:
            raise InputError(f"give either generator or file. Found: {', '.join(block) or 'none'}.")
        make = self._generated if "generator" in block else self._read
        lists = ["keep_channels", *(() if "generator" in block else LIST_OPTIONS)]
        block = block | {key: _whole(block[key]) for key in lists if key in block}
        for part in _paired(block):
            for choice in combinations({k: v for k, v in part.items() if k != "replicates"}):
                for replicate in range(replicates_of(block)):
                    yield make(choice, replicate)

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

    def _read(self, choice: dict[str, Any], replicate: int) -> DatasetSpec:
        written = {key: value for key, value in choice.items() if key not in READING_KEYS}
        for key in written.keys() - self._defaults.keys():
            raise unknown("key", key, [*READ_OPTIONS, "replicates", "models", *self._defaults])
        corruptions = Corruptions.build(written)
        source = self._files.source({k: v for k, v in choice.items() if k in READING_KEYS})
        seed = self._study.seed + replicate
        corruptions, outline = corruptions.bind(source.outline, seed)
        folding = self._files.folding(source, corruptions, outline, seed)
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
        metric = resolve_metric(self._study.evaluation.metric, outline.class_counts.values())
        training_key = digest(
            [source.key, seed, metric, self._splitting],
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


def _paired(block: dict[str, Any]) -> list[dict[str, Any]]:
    """A block for each of several files, with its own test or labels file from their lists."""
    files = levels("file", block.get("file"))
    lists = {k: block[k] for k in PATH_OPTIONS if len(levels(k, block.get(k))) > 1}
    if len(files) < 2 or not lists:
        return [block]
    for key, paths in lists.items():
        if len(paths) != len(files):
            raise InputError(
                f"file has {len(files)} entries and {key} has {len(paths)}. They go in pairs."
            )
    lists["file"] = files
    return [block | {key: paths[at] for key, paths in lists.items()} for at in range(len(files))]


def _whole(value: Any) -> Any:
    """A list of channels is one value, and only a list that holds such lists is swept."""
    is_flat = isinstance(value, list) and not any(isinstance(v, list | tuple) for v in value)
    return tuple(value) if is_flat and value else value


def _name(source: str, written: dict[str, Any], replicate: int) -> str:
    return f"{source} {label(written | ({'replicate': replicate} if replicate else {}))}".strip()
