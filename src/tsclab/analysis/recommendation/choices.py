"""Which settings were chosen, what choosing on the test fold would add, and what is confused."""

import pandas as pd

from tsclab.analysis.levels import among
from tsclab.analysis.measures import direction
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.errors import RESULT
from tsclab.results.run import Run


def tuned_models(analysis: Analysis) -> list[str]:
    """The models with a score and more than one setting."""
    n_settings = analysis.run.models.set_index("model")["n_settings"]
    return [model for model in analysis.models if n_settings[model] > 1]


def selection_inflation(analysis: Analysis) -> pd.DataFrame:
    """Each tuned model's mean score as selected, and had each test fold picked its setting."""
    scores = _tuned_scores(analysis)
    rules = {
        rule: scores[scores[rule]].groupby(RESULT, observed=True)[analysis.metric].mean()
        for rule in ("selected", "best_on_test")
    }
    table = pd.DataFrame(rules).dropna().groupby(level="model", observed=True).mean()
    table["inflation"] = (table["best_on_test"] - table["selected"]) * direction(analysis.metric)
    table = analysis.run.models[["model", "n_settings"]].merge(table.reset_index(), on="model")
    return table.sort_values("inflation", ascending=False, kind="stable")


def chosen_settings(analysis: Analysis) -> pd.DataFrame:
    """For each setting of a tuned model: how often it was selected, and its mean test score."""
    grouped = _tuned_scores(analysis).groupby(["model", "setting"], sort=False, observed=True)
    table = grouped.agg(folds=("selected", "sum"), score=(analysis.metric, "mean")).reset_index()
    totals = table.groupby("model", observed=True)["folds"].transform("sum")
    table.insert(3, "share", table["folds"] / totals)
    return table.rename(columns={"score": analysis.metric})


def confusable_datasets(run: Run) -> pd.DataFrame:
    """Datasets with the same classes: the most that one source has. Of a file, the first only."""
    datasets = run.datasets[among(run.datasets["dataset"], run.summary["dataset"])]
    first = datasets.loc[datasets["n_classes"].idxmax()]
    alike = datasets["source"].eq(first["source"]) & datasets["n_classes"].eq(first["n_classes"])
    return datasets[alike] if first["generated"] else datasets[alike].head(1)


def confusions(run: Run, datasets: pd.Index | pd.Series | None = None) -> pd.DataFrame:
    """The cases of each true class that got each answer; by default in `confusable_datasets`."""
    datasets = confusable_datasets(run)["dataset"] if datasets is None else datasets
    tested = run.predictions[among(run.predictions["dataset"], datasets)]
    counts = tested.groupby(["model", "truth", "predicted"], observed=True).size()
    shares = counts / counts.groupby(level=["model", "truth"], observed=True).transform("sum")
    return pd.DataFrame({"cases": counts, "share": shares}).reset_index()


@once
def _tuned_scores(analysis: Analysis) -> pd.DataFrame:
    finished = analysis.scored.loc[analysis.scored["model"].isin(tuned_models(analysis)), RESULT]
    columns = [*RESULT, "setting", "selected", "best_on_test", analysis.metric]
    return finished.merge(analysis.run.scores[columns], on=RESULT)
