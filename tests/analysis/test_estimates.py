"""Rankings, intervals, curves, winners, costs and choices, on runs whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fake_runs import fading, fake_run, grid
from scipy import stats
from sklearn.metrics import confusion_matrix

from tsclab.analysis.design.curves import Curves, breaking_points, curves
from tsclab.analysis.design.maps import factor_maps, winners
from tsclab.analysis.levels import Scope
from tsclab.analysis.measures import chance_level
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.choices import chosen_settings, confusions, selection_inflation
from tsclab.analysis.recommendation.costs import costs
from tsclab.analysis.recommendation.ranking import ranking
from tsclab.errors import InputError
from tsclab.evaluation.metrics import METRICS
from tsclab.report.wording.findings import findings


def width(run, metric=None):
    best = ranking(Analysis(run, metric)).iloc[0]
    return best["high"] - best["low"]


@pytest.mark.parametrize("skill", [0.7, 1.0])
def test_one_draw_gets_wilsons_interval(skill):
    best = ranking(Analysis(fake_run([{}], {"m": skill}, cases=300))).iloc[0]
    expected = stats.binomtest(round(best["accuracy"] * 300), 300).proportion_ci(method="wilson")
    assert [best["low"], best["high"]] == pytest.approx(expected, abs=1e-3)


def test_replicates_get_students_interval():
    run = fake_run([{}], {"m": 0.7}, replicates=6)
    expected = stats.ttest_1samp(run.summary["accuracy"], 0).confidence_interval()
    assert ranking(Analysis(run)).loc[0, ["low", "high"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_cases_of_one_group_count_once(metric):
    grouped = fake_run([{"group_size": 16}], {"m": 0.7}, cases=960)
    assert 2.5 < width(grouped, metric) / width(fake_run([{}], {"m": 0.7}, cases=960), metric) < 6


@pytest.mark.parametrize("metric", ["balanced_accuracy", "mcc", "roc_auc"])
def test_case_errors_match_the_scatter_between_draws(metric):
    run = fake_run(grid(draw=range(80), imbalance=[3]), {"m": 0.75}, folds=1)
    results = Analysis(run, metric).results
    assert results["se"].mean() == pytest.approx(results["value"].std(), rel=0.25)


def test_repeats_of_a_file_are_not_independent():
    once, repeated = (fake_run([{}], generated=False, replicates=n) for n in (1, 12))
    assert width(repeated) == pytest.approx(width(once), rel=0.3)
    assert "group" not in ranking(Analysis(repeated))
    assert ranking(Analysis(fake_run([{}], replicates=12)))["group"].tolist() == ["a", "b", "c"]


def test_a_file_is_ranked_on_its_intact_data():
    skills = {"a": lambda r: 0.5 if r["added_noise"] else 1.0, "b": 0.85}
    table = ranking(Analysis(fake_run(grid(added_noise=[0, 1, 2]), skills, generated=False)))
    assert table.loc[0, ["model", "accuracy"]].tolist() == ["a", 1]


def test_a_model_without_the_metric_comes_last_and_is_named():
    run = fake_run(without_scores=["strong"])
    table = ranking(Analysis(run, "roc_auc"))
    assert table["model"].tolist() == ["weak", "naive", "strong"]
    assert table["roc_auc"].isna().tolist() == [False, False, True]
    assert "undefined for them: strong" in findings(Analysis(run, "roc_auc"))[0]


def test_findings_say_what_is_missing_before_who_leads():
    sentences = findings(Analysis(fake_run(failed=[(0, "weak")], replicates=2)))
    assert "2 of 36 results are missing, from weak" in sentences[0]
    assert "leave out 2 datasets" in sentences[1]
    assert sentences[2].startswith("strong has the highest mean accuracy over 10 datasets")


def test_a_test_without_power_is_not_reported_as_a_tie():
    assert "too few" in findings(Analysis(fake_run()))[1]


def test_an_unknown_metric_is_refused_by_name():
    with pytest.raises(InputError, match="Did you mean 'accuracy'"):
        ranking(Analysis(fake_run([{}]), "acuracy"))


def test_chance_is_what_guessing_scores():
    run = fake_run([{"classes": 4}], {"naive": None}, cases=8000, folds=1)
    chances = [chance_level(run.datasets, metric)[0] for metric in METRICS]
    assert run.summary.loc[0, list(METRICS)].tolist() == pytest.approx(chances, abs=0.02)


def test_the_breaking_point_is_where_half_of_the_lead_is_gone():
    models = {"frail": fading(10), "sturdy": 0.95, "useless": 0.45}
    run = fake_run(grid(noise=[0, 5, 8, 12, 20]), models, cases=1500)
    table = breaking_points(curves(Analysis(run), "noise"), list(models))
    assert table["outcome"].tolist() == ["breaks", "holds", "no lead"]
    assert table.loc[0, "low"] < 10 < table.loc[0, "high"] < 12


def test_a_factor_that_helps_breaks_on_the_way_down():
    value = np.array([0.5, 0.7, 1.0])
    points = pd.DataFrame({"level": [10, 20, 50], "value": value})
    points = points.assign(low=value - 0.05, high=value + 0.05, chance=0.5, model="m", panel="")
    found = breaking_points(Curves("cases", [10, 20, 50], points, Scope()), ["m"]).iloc[0]
    assert found[["from", "level", "low", "high"]].tolist() == pytest.approx([50, 25, 20, 30])


def test_close_scores_tie_and_distant_ones_do_not():
    models = {"a": 0.9, "b": lambda recipe: 0.9 if recipe["noise"] == 1 else 0.6}
    analysis = Analysis(fake_run(grid(noise=[1, 2]), models))
    found = winners(analysis, factor_maps(analysis)[0]).groupby("x")["model"].agg(set)
    assert found.to_dict() == {1: {"a", "b"}, 2: {"a"}}


def test_the_pareto_front_drops_a_slower_and_worse_model():
    run = fake_run([{}], {"slow": 1.0, "beaten": 0.55, "fast": 0.8})
    front = costs(Analysis(run)).set_index("model")["pareto"]
    assert front.to_dict() == {"fast": True, "beaten": False, "slow": True}


def test_inflation_is_the_best_setting_of_each_fold_less_the_selected():
    run = fake_run([{}], {"m": 0.5}, settings=4)
    best = run.scores.groupby("fold")["accuracy"].max().mean()
    inflation = selection_inflation(Analysis(run))["inflation"].item()
    assert inflation == pytest.approx(best - run.summary["accuracy"].item())
    assert chosen_settings(Analysis(run))["share"].tolist() == [1, 0, 0, 0]
    evaluation = run.study["evaluation"] | {"selection": "test"}
    assert (
        "test folds"
        in findings(Analysis(replace(run, study=run.study | {"evaluation": evaluation})))[0]
    )


def test_confusions_agree_with_scikit_learn():
    run = fake_run(grid(classes=[2, 3]), {"m": 0.6})
    tested = run.predictions[run.predictions["dataset"] == "d1-r0"]
    expected = confusion_matrix(tested["truth"], tested["predicted"], normalize="true")
    shares = confusions(run).pivot(index="truth", columns="predicted", values="share")
    assert shares.to_numpy() == pytest.approx(expected)
