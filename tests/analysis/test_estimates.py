"""Rankings, intervals, curves, winners, costs and choices, on runs whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix
from stored_runs import fading, grid, stored_run

from tsclab.analysis.design.curves import Curves, breaking_points, curves
from tsclab.analysis.design.maps import factor_maps, winners
from tsclab.analysis.levels import Scope
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.choices import chosen_settings, confusions, selection_inflation
from tsclab.analysis.recommendation.costs import costs
from tsclab.analysis.recommendation.ranking import ranking
from tsclab.analysis.statistics.reliability import reliability
from tsclab.errors import InputError
from tsclab.evaluation.metrics import METRICS
from tsclab.report.wording.findings import findings


def width(run, metric=None):
    best = ranking(Analysis(run, metric)).iloc[0]
    return best["high"] - best["low"]


@pytest.mark.parametrize("skill", [0.7, 1.0])
def test_a_given_split_gets_wilsons_interval(skill):
    best = ranking(
        Analysis(stored_run([{}], {"m": skill}, cases=300, folds=1, generated=False))
    ).iloc[0]
    expected = stats.binomtest(round(best["accuracy"] * 300), 300).proportion_ci(method="wilson")
    assert [best["low"], best["high"]] == pytest.approx(expected, abs=1e-3)


def test_replicates_that_agree_keep_the_error_of_their_cases():
    best = ranking(Analysis(stored_run([{}], {"m": 1.0}, replicates=3, cases=100))).iloc[0]
    expected = stats.binomtest(300, 300).proportion_ci(method="wilson")
    assert [best["low"], best["high"]] == pytest.approx(expected, abs=1e-3)


def test_replicates_that_scatter_far_more_than_their_cases_get_students_interval():
    skills = iter(np.linspace(0.6, 0.8, 10))
    run = stored_run([{}], {"m": lambda _: next(skills)}, replicates=10, cases=2000, folds=1)
    low, high = stats.ttest_1samp(run.summary["accuracy"], 0).confidence_interval()
    assert width(run) == pytest.approx(high - low, rel=0.03)


def test_balanced_accuracy_is_as_unsure_as_its_rare_class():
    run = stored_run([{"imbalance": 100}], {"m": 1.0}, cases=1010, folds=1)
    rare = stats.binomtest(10, 10).proportion_ci(method="wilson")
    low = ranking(Analysis(run, "balanced_accuracy"))["low"][0]
    assert low == pytest.approx((1 + rare.low) / 2, abs=1e-3)


def test_corruptions_of_one_draw_are_one_unit():
    one, twelve = (stored_run(grid(added_noise=np.arange(1, n + 1) / 1e3)) for n in (1, 12))
    assert width(twelve) == pytest.approx(width(one), rel=0.2)
    assert "group" not in ranking(Analysis(twelve))


def test_a_loss_is_ranked_lowest_first_and_breaks_upwards():
    run = stored_run(grid(noise=[0, 20, 200]), {"a": fading(10), "b": fading(40)}, cases=400)
    analysis = Analysis(run, "log_loss")
    table = ranking(analysis)
    assert table["model"].tolist() == ["b", "a"]
    assert (table["low"] < table["log_loss"]).all() & (table["log_loss"] < table["high"]).all()
    assert findings(analysis)[0].startswith("b has the lowest mean log loss")
    assert "a has lost half of its lead over chance by noise" in " ".join(findings(analysis))
    assert winners(analysis, factor_maps(analysis)[0]).query("x == 20")["model"].tolist() == ["b"]


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_cases_of_one_group_count_once(metric):
    grouped = stored_run([{"group_size": 16}], {"m": 0.7}, cases=960)
    assert 2.5 < width(grouped, metric) / width(stored_run([{}], {"m": 0.7}, cases=960), metric) < 6


@pytest.mark.parametrize("metric", ["balanced_accuracy", "mcc", "roc_auc"])
def test_case_errors_match_the_scatter_between_draws(metric):
    run = stored_run(grid(draw=range(80), imbalance=[3]), {"m": 0.75}, folds=1)
    results = Analysis(run, metric).results
    assert np.mean([error.variance for error in results["error"]]) ** 0.5 == pytest.approx(
        results["value"].std(), rel=0.25
    )


def test_repeats_of_a_file_are_not_independent():
    once, repeated = (stored_run([{}], generated=False, replicates=n) for n in (1, 12))
    assert width(repeated) == pytest.approx(width(once), rel=0.3)
    assert "group" not in ranking(Analysis(repeated))
    assert ranking(Analysis(stored_run([{}], replicates=12)))["group"].tolist() == ["a", "b", "c"]


def test_a_file_is_ranked_on_its_intact_data():
    skills = {"a": lambda r: 0.5 if r["added_noise"] else 1.0, "b": 0.85}
    table = ranking(Analysis(stored_run(grid(added_noise=[0, 1, 2]), skills, generated=False)))
    assert table.loc[0, ["model", "accuracy"]].tolist() == ["a", 1]


def test_a_model_without_the_metric_comes_last_and_is_named():
    run = stored_run(without_scores=["strong"])
    table = ranking(Analysis(run, "roc_auc"))
    assert table["model"].tolist() == ["weak", "naive", "strong"]
    assert table["roc_auc"].isna().tolist() == [False, False, True]
    assert "undefined for them: strong" in findings(Analysis(run, "roc_auc"))[0]


def test_findings_say_what_is_missing_before_who_leads():
    sentences = findings(Analysis(stored_run(failed=[(0, "weak")], replicates=2)))
    assert "2 of 36 results are missing, from weak" in sentences[0]
    assert "leave out 2 datasets" in sentences[1]
    assert sentences[2].startswith("strong has the highest mean accuracy over 10 datasets")


def test_a_test_without_power_is_not_reported_as_a_tie():
    assert "too few" in findings(Analysis(stored_run()))[1]


def test_an_unknown_metric_is_refused_by_name():
    with pytest.raises(InputError, match="Did you mean 'accuracy'"):
        ranking(Analysis(stored_run([{}]), "acuracy"))


def test_chance_is_what_guessing_scores():
    run = stored_run([{"classes": 4}], {"naive": None}, cases=8000, folds=1)
    names = [name for name, metric in METRICS.items() if metric.needs != "probabilities"]
    chances = [Analysis(run, name).results["chance"][0] for name in names]
    assert run.summary.loc[0, names].tolist() == pytest.approx(chances, abs=0.02)


def test_the_breaking_point_is_where_half_of_the_lead_is_gone():
    models = {"frail": fading(10), "sturdy": 0.95, "useless": 0.45}
    run = stored_run(grid(noise=[0, 5, 8, 12, 20]), models, cases=1500)
    table = breaking_points(curves(Analysis(run), "noise"), list(models), 1)
    assert table["outcome"].tolist() == ["breaks", "holds", "no lead"]
    assert table.loc[0, "low"] < 10 < table.loc[0, "high"] < 12


def test_a_factor_that_helps_breaks_on_the_way_down():
    value = np.array([0.5, 0.7, 1.0])
    points = pd.DataFrame({"level": [10, 20, 50], "value": value})
    points = points.assign(low=value - 0.05, high=value + 0.05, chance=0.5, model="m", panel="")
    found = breaking_points(Curves("cases", [10, 20, 50], None, points, Scope()), ["m"], 1).iloc[0]
    assert found[["from", "level", "low", "high"]].tolist() == pytest.approx([50, 25, 20, 30])


def test_close_scores_tie_and_distant_ones_do_not():
    models = {"a": 0.9, "b": lambda recipe: 0.9 if recipe["noise"] == 1 else 0.6}
    analysis = Analysis(stored_run(grid(noise=[1, 2]), models))
    found = winners(analysis, factor_maps(analysis)[0]).groupby("x")["model"].agg(set)
    assert found.to_dict() == {1: {"a", "b"}, 2: {"a"}}


def test_no_model_wins_at_chance_and_ties_respect_the_order():
    skills = {"a": 0.9, "b": 0.84, "c": 0.78, "d": 0.72}
    models = {m: lambda r, s=s: 0.5 if r["noise"] > 20 else s for m, s in skills.items()}
    analysis = Analysis(stored_run(grid(noise=range(1, 31)), models, cases=300, folds=2))
    found = winners(analysis, factor_maps(analysis)[0]).groupby("x")["model"].agg(set)
    assert list(found.index) == list(range(1, 21))
    assert found.map(len).nunique() > 1
    for noise, tied in found.items():
        scores = analysis.scored.query(f"noise == {noise}").set_index("model")["accuracy"]
        assert scores[list(tied)].min() >= scores.drop(list(tied)).to_numpy().max(initial=0)


def test_factors_that_change_together_get_one_share_and_no_breaking_point():
    recipes = [{"noise": noise, "length": 10 * noise} for noise in (1, 20, 50)]
    sentences = " ".join(findings(Analysis(stored_run(recipes, cases=600))))
    assert "noise with length" in sentences
    assert "lost half" not in sentences


@pytest.mark.parametrize(
    ("factor", "hardest", "ending"), [("noise", 300, "up to 300"), ("length", 10, "down to 10")]
)
def test_a_model_that_holds_does_so_to_the_hard_end_of_the_sweep(factor, hardest, ending):
    models = {"firm": 0.9, "frail": lambda recipe: 0.5 if recipe[factor] == hardest else 0.9}
    run = stored_run(grid(**{factor: [10, 100, 300]}), models, cases=600)
    assert f"firm kept more than half, {ending}." in " ".join(findings(Analysis(run)))


def test_each_finding_names_what_it_averages():
    recipes = grid(source=["cbf", "waves"], noise=[1, 20, 50], length=range(10, 15))
    sentences = findings(Analysis(stored_run(recipes, {"m": fading(10)}, cases=60, folds=2)))
    leader, breaking = (next(s for s in sentences if key in s) for key in ("mean acc", "lost half"))
    assert "Averaged over source (cbf and waves), noise (1, 20 and 50) and length" in leader
    assert "Averaged over source (cbf and waves) and length" in breaking


def test_the_reliability_table_agrees_with_scikit_learn():
    run = stored_run([{}], {"m": 0.7, "other": 0.7}, cases=500, folds=1)
    fold = next(run.fold_predictions())
    accuracy, confidence = calibration_curve(
        fold.truth == fold.predicted, fold.scores.max(axis=1), n_bins=10
    )
    table = reliability(run, pd.Index([fold.dataset]), ["m"])
    assert table["accuracy"].tolist() == pytest.approx(accuracy)
    assert table["confidence"].tolist() == pytest.approx(confidence)
    error = np.average(abs(accuracy - confidence), weights=table["cases"])
    assert table["calibration_error"][0] == pytest.approx(error)


def test_the_pareto_front_drops_a_slower_and_worse_model():
    run = stored_run([{}], {"slow": 1.0, "beaten": 0.55, "fast": 0.8})
    front = costs(Analysis(run)).set_index("model")["pareto"]
    assert front.to_dict() == {"fast": True, "beaten": False, "slow": True}


def test_inflation_is_the_best_setting_of_each_fold_less_the_selected():
    run = stored_run([{}], {"m": 0.5}, settings=4)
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
    run = stored_run(grid(classes=[2, 3]), {"m": 0.6})
    tested = run.predictions[run.predictions["dataset"] == "d1-r0"]
    expected = confusion_matrix(tested["truth"], tested["predicted"], normalize="true")
    shares = confusions(run).pivot(index="truth", columns="predicted", values="share")
    shares = shares.loc[sorted(shares.index), sorted(shares.columns)]
    assert shares.to_numpy() == pytest.approx(expected)
