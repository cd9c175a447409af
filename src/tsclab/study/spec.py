"""A study as its author wrote it: data x models x evaluation."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, field_validator
from pydantic_core import ErrorDetails

from tsclab.data.conform import LengthPolicy
from tsclab.errors import InputError, unknown
from tsclab.evaluation.metrics import METRICS
from tsclab.evaluation.splits import Protocol
from tsclab.study.builtin import study_path

_CLOSED = ConfigDict(extra="forbid", frozen=True)


class Evaluation(BaseModel):
    """How models are tested and their settings chosen: a study file's ``[evaluation]``."""

    model_config = _CLOSED

    protocol: Protocol = "auto"
    folds: int = Field(10, ge=2)
    repeats: int = Field(1, ge=1, le=1000)
    selection: Literal["validation", "test"] = "validation"
    metric: Literal["auto", "accuracy", "balanced_accuracy"] = "auto"
    unequal_lengths: LengthPolicy = "pad"
    train_scores: bool = False
    measure_memory: bool = True
    target: float | None = Field(None, gt=0, le=1)
    cost_limit: float | None = Field(None, gt=0)
    time_limit: float = Field(4 * 3600, gt=0)
    memory_limit_gb: float | None = Field(None, gt=0)

    @field_validator("*", mode="before")
    @classmethod
    def _accept_any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value


class Published(BaseModel):
    """Others' scores on the study's problems: a study file's ``[published]``."""

    model_config = _CLOSED

    file: Path
    sheet: str | None = None
    models: list[str] | None = Field(None, min_length=1)
    metric: str = "accuracy"
    resamples: int | None = Field(None, ge=1)

    @field_validator("models", mode="before")
    @classmethod
    def _accept_one_name(cls, models: Any) -> Any:
        return [models] if isinstance(models, str) else models

    @field_validator("metric")
    @classmethod
    def _know_metric(cls, metric: str) -> str:
        if metric.lower() not in METRICS:
            raise unknown("metric", metric, METRICS)
        return metric.lower()


class Study(BaseModel):
    """What to run. The fields are those of a study file.

    Parameters
    ----------
    data : list of dict
        Blocks, each with a ``generator``, a ``file``, an ``archive`` or a ``dataset`` (a
        `Dataset`), and factors. Lists are swept as a full grid.
    models : dict or list
        For each name, a dict of parameters, in which lists are the grid; or an estimator object;
        or a dict whose ``estimator`` is an object, a class or its name. A list holds built-in
        names and estimator objects.
    evaluation : dict, optional
    published : dict, optional
        A ``file`` of others' scores to rank beside the models, and which ``models`` of it.
    ablation : dict, optional
        For the name of a model, a dict of changes to its parameters, or a list of such dicts.
    name : str, default "study"
    seed : int, default 123
    folder : path, optional
        Where files and modules are looked for. By default, the working directory.

    Examples
    --------
    >>> study = Study(data=[{"generator": "waves", "noise": [5, 20]}], models=["rocket", "tsf"])
    """

    model_config = _CLOSED

    name: str = Field("study", min_length=1)
    seed: int = Field(123, ge=0, lt=2**31)
    data: list[dict[str, Any]] = Field(min_length=1)
    evaluation: Evaluation = Evaluation.model_validate({})
    models: dict[str, Any] = Field(min_length=1)
    published: Published | None = None
    ablation: dict[str, list[dict[str, Any]]] = Field(default_factory=dict)
    folder: Path = Field(default_factory=Path.cwd)
    _path: Path | None = PrivateAttr(None)

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InputError("\n".join(map(_explain, error.errors()))) from None

    @field_validator("data", mode="before")
    @classmethod
    def _accept_one_block(cls, data: Any) -> Any:
        return [data] if isinstance(data, dict) else data

    @field_validator("ablation", mode="before")
    @classmethod
    def _accept_one_table(cls, ablation: Any) -> Any:
        if not isinstance(ablation, dict):
            return ablation
        return {name: [each] if isinstance(each, dict) else each for name, each in ablation.items()}

    @field_validator("models", mode="before")
    @classmethod
    def _accept_names(cls, models: Any) -> Any:
        if not isinstance(models, list | tuple):
            return models
        names = [m if isinstance(m, str) else type(m).__name__ for m in models]
        if len(set(names)) < len(names):
            raise ValueError("two models have one name; give a dict that names each")
        return {n: {} if isinstance(m, str) else m for n, m in zip(names, models, strict=True)}

    @classmethod
    def load(cls, source: str | Path) -> Self:
        """Read a study from a .toml file, or a built-in one by name."""
        path = study_path(source)
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from None
        folder = path.resolve().parent / str(fields.pop("folder", ""))
        study = cls(**{"name": path.stem} | fields, folder=folder)
        study._path = path.resolve() if path == Path(source) else None
        return study

    def on_archive(self, archive: str | Path) -> Self:
        """The same study on the problems of another folder, which its name then tells."""
        if not any("archive" in block for block in self.data):
            raise InputError(f"archive does not apply: no block of {self.name} has an archive.")
        folder = Path(archive).expanduser().resolve()
        data = [
            block | {"archive": str(folder)} if "archive" in block else block for block in self.data
        ]
        return self.model_copy(update={"data": data, "name": f"{self.name}-{folder.name}"})

    @property
    def path(self) -> Path | None:
        """The user's file that it was read from, if any."""
        return self._path


def _explain(error: ErrorDetails) -> str:
    *parents, key = map(str, error["loc"])
    where = ".".join([*parents, key])
    if error["type"] == "extra_forbidden":
        tables: dict[str, type[BaseModel]] = {"evaluation": Evaluation, "published": Published}
        table = tables[parents[0]] if parents else Study
        return str(unknown("key", where, (".".join([*parents, k]) for k in table.model_fields)))
    if error["type"] in ("missing", "too_short"):
        return f"The study has no {where}. `tsclab init` writes an example."
    reason = error["msg"].removeprefix("Value error, ").removesuffix(".")
    return f"{where} = {error['input']!r} is not valid. {reason[:1].upper()}{reason[1:]}."
