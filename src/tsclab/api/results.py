"""What a run returns."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from tsclab.analysis.measures import chosen_metric
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.ranking import ranking
from tsclab.errors import InputError
from tsclab.report.text import as_csv
from tsclab.report.wording.answer import Answer, answer
from tsclab.report.wording.findings import findings
from tsclab.results import open_run
from tsclab.results.cases import named_predictions
from tsclab.results.outputs import SCORES, STUDY, listed, replace_files
from tsclab.results.run import Run
from tsclab.study.spec import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tsclab.shipping.model import FittedModel

SAVED_STUDY = "study.toml"


class Results:
    """The results in an output folder, finished or not.

    Wherever a `metric` is optional, it defaults to the one by which the study ranks its models.

    Parameters
    ----------
    folder : path
        A folder that `run` or `compare` wrote.

    Attributes
    ----------
    scores : DataFrame
        A row per dataset, model, setting and fold.
    summary : DataFrame
        A row per dataset and model, over the selected settings.
    datasets : DataFrame
        A row per dataset, with its size, ceiling and entropies.
    memory : DataFrame
        Each model's peak memory.
    failures : DataFrame
        A row per fit that failed, with its cause.
    missing : DataFrame
        Each dataset and model that `summary` lacks, with the reason.
    """

    def __init__(
        self, folder: str | Path, _run: Run | None = None, _study: Study | None = None
    ) -> None:
        self.folder = Path(folder)
        self._run = run = _run or open_run(folder)
        self._study = _study
        self._analyses: dict[str, Analysis] = {}
        self.scores, self.summary, self.datasets = run.scores, run.summary, run.datasets
        self.memory, self.failures, self.missing = run.memory, run.failures, run.missing

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row per test case, from the selected settings.

        ``dataset``, ``model``, ``fold``; ``case``, its position in the source, and ``id``, what
        the source calls it; ``group``, its subject or recording, and ``unit``, a number shared
        by cases that are not independent; ``truth`` and ``predicted``; the probability of that
        answer, ``confidence``, and in a study of one source ``p_CLASS`` for each class, up to
        30 million values.
        """
        return named_predictions(self._run)

    def ranking(self, metric: str | None = None) -> pd.DataFrame:
        """The models, best first."""
        return ranking(self._analysis(metric)).copy()

    def findings(self, metric: str | None = None) -> list[str]:
        """The sentences that open the report."""
        return findings(self._analysis(metric))

    def answer(self) -> Answer | None:
        """Which model to use, and what it needs and bears; None unless there is one source."""
        return answer(self._analysis())

    def tables(self, metric: str | None = None) -> Mapping[str, pd.DataFrame]:
        """The report's tables by name, each computed when it is looked up."""
        from tsclab.report.outputs import tables

        return tables(self._analysis(metric))

    def figures(self, metric: str | None = None) -> Mapping[str, "Figure"]:
        """The report's figures by name, each drawn when it is looked up."""
        from tsclab.report.outputs import figures

        return figures(self._analysis(metric))

    def best_model(
        self, study: str | Path | Study | None = None, name: str | None = None
    ) -> "FittedModel":
        """The recommended model, fitted on all the data in the setting most often selected on it.

        Parameters
        ----------
        study : path or Study, optional
            Where the data and the model are found. By default, the study that just ran, or the
            one that `compare` saved in the folder.
        name : str, optional
            Fit this model of the study instead.

        Returns
        -------
        FittedModel
            It takes series as `compare` does, gaps and unequal lengths included.

        Raises
        ------
        InputError
            If no model is recommended, or the data is no longer what was scored.
        """
        from tsclab.api.refit import refit

        verdict = self.answer()
        if verdict is None or (name := name or verdict.recommended) is None:
            raise InputError("These results recommend no model. That takes a study of one file.")
        saved = next(iter(listed(self.folder / STUDY)), SAVED_STUDY)
        study = study or self._study or self.folder / saved
        if isinstance(study, Path) and not study.exists():
            raise InputError(f"There is no {study}. Pass the study that made these results.")
        study = study if isinstance(study, Study) else Study.load(study)
        return refit(self._run, study, name)

    def write_scores(self) -> None:
        """Write ``scores.csv`` and ``summary.csv``."""
        tables = {"scores.csv": self.scores, "summary.csv": self.summary}
        replace_files(self.folder / SCORES, ((name, as_csv(t)) for name, t in tables.items()))

    def write_report(self, metric: str | None = None) -> Path:
        """Write ``report.html``, ``figures/`` and ``tables/``, and return the first."""
        from tsclab.report.outputs import write_report

        return write_report(self._analysis(metric), self.folder)

    def export(self, format: str, metric: str | None = None) -> Path:
        """Write a workbook ("xlsx"), LaTeX tables ("latex") or tsml-eval result files ("tsml")."""
        from tsclab.report.export import export
        from tsclab.report.outputs import tables_to_export

        if format == "tsml" and metric is not None:
            raise InputError("metric does not apply: tsml-eval's files hold the predictions.")
        analysis = self._analysis(metric)
        return export(analysis, tables_to_export(analysis), format, self.folder)

    def __repr__(self) -> str:
        return f"Results in {self.folder}\n{self.ranking().round(3).to_string(index=False)}"

    def _repr_html_(self) -> str:
        return self.ranking().round(3).to_html(index=False, na_rep="")

    def _analysis(self, metric: str | None = None) -> Analysis:
        metric = chosen_metric(self._run, metric)
        if metric not in self._analyses:
            self._analyses[metric] = Analysis(self._run, metric)
        return self._analyses[metric]
