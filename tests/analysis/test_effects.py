"""Effects, variance shares and crossings, against known surfaces and statsmodels."""

from dataclasses import replace

import numpy as np
import pytest
from stored_runs import grid, stored_run

from tsclab.analysis.design import crossings as crossed
from tsclab.analysis.design.curves import curves
from tsclab.analysis.design.descriptors import descriptor_fit
from tsclab.analysis.design.effects import interactions, main_effects, variance_shares
from tsclab.analysis.overview import Analysis

TIMES = " \N{MULTIPLICATION SIGN} "
ONE_AT_A_TIME = grid(a=[0, 1, 2], b=[0]) + grid(a=[0], b=[1, 2])


def surface(recipes, score, **options):
    """A run of two learners and a guesser, whose accuracy is exactly `score` of each row."""
    run = stored_run(recipes, {"x": 0.8, "y": 0.8, "guess": None}, cases=4, folds=1, **options)
    summary = run.summary.assign(is_y=run.summary["model"] == "y")
    accuracy = score(summary).mask(summary["model"] == "guess", 0)
    return replace(run, summary=run.summary.assign(accuracy=accuracy))


def additive(rows):
    return 0.5 + 0.1 * rows["a"] - 0.05 * rows["b"] + 0.02 * rows["is_y"]


def crossings(run):
    analysis = Analysis(run)
    return crossed.crossings(analysis, curves(analysis, "noise"))


def shares(run):
    return variance_shares(Analysis(run)).set_index("term")["share"]


@pytest.mark.parametrize("recipes", [grid(a=[0, 1, 2], b=[0, 1, 2]), ONE_AT_A_TIME])
def test_main_effects_recover_an_additive_surface(recipes):
    effects = (
        main_effects(Analysis(surface(recipes, additive))).groupby("factor")["effect"].agg(list)
    )
    assert effects["a"] == pytest.approx([-0.1, 0, 0.1])
    assert effects["b"] == pytest.approx([0.05, 0, -0.05])
    assert effects["model"] == pytest.approx([-0.01, 0.01])


def test_true_and_false_are_levels_like_any_other():
    effects = main_effects(Analysis(surface(grid(a=[True, False], b=[0, 1]), additive)))
    rows = effects[effects["factor"] == "a"]
    assert rows["level"].tolist() == [True, False]
    assert rows["effect"].tolist() == pytest.approx([0.05, -0.05])


def test_holes_in_the_grid_make_no_interaction():
    run = surface(grid(a=[0, 1, 2], b=[0, 1, 2])[:-1], additive, failed=[(0, "x"), (4, "y")])
    table = interactions(Analysis(run))
    assert table.groupby(["factor", "other"]).ngroups == 3
    assert table["interaction"].abs().max() < 1e-8


def test_an_interaction_is_found_with_its_size():
    run = surface(grid(a=[0, 1], b=[0, 1]), lambda r: additive(r) + 0.2 * r["a"] * r["is_y"])
    top = interactions(Analysis(run)).head(4)
    assert set(top["factor"] + top["other"]) == {"amodel"}
    assert top["interaction"].tolist() == pytest.approx([0.05, -0.05, -0.05, 0.05])
    assert top["mean"].tolist() == pytest.approx([0.475, 0.495, 0.575, 0.795])


def test_factors_never_varied_together_have_no_interaction():
    run = surface(ONE_AT_A_TIME, lambda r: additive(r) + 0.1 * r["a"] * r["is_y"])
    table = interactions(Analysis(run))
    assert set(table["factor"] + table["other"]) == {"amodel", "bmodel"}
    assert f"a{TIMES}b" not in shares(run)


def test_shares_on_a_full_grid_are_those_of_an_analysis_of_variance():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    rng = np.random.default_rng(0)
    recipes = grid(a=[0, 1, 2], b=[0, 1])
    run = surface(recipes, lambda r: additive(r) + rng.normal(0, 0.1, len(r)), replicates=2)
    learners = run.summary[run.summary["model"] != "guess"]
    squares = anova_lm(ols("accuracy ~ C(a) * C(b) * model", learners).fit())["sum_sq"]
    names = {"C(a):C(b):model": "higher order", "Residual": "replicates"}
    expected = {
        names.get(term, term.replace("C(", "").replace(")", "").replace(":", TIMES)): share
        for term, share in (squares / squares.sum()).items()
    }
    assert shares(run).to_dict() == pytest.approx(expected, abs=1e-6)


def test_a_factor_gets_no_credit_for_the_source_that_lacks_it():
    recipes = grid(source=["waves"], a=[0, 1]) + grid(source=["cbf"])
    found = shares(surface(recipes, lambda r: 0.5 + 0.3 * (r["source"] == "cbf")))
    assert found.to_dict() == pytest.approx({"source": 1, "a": 0, "model": 0}, abs=1e-6)


def test_sources_with_levels_of_their_own_still_interact_with_the_model():
    recipes = grid(source=["waves"], length=[1000], a=[0, 1])
    recipes += grid(source=["cbf"], length=[128], a=[5, 6])
    run = surface(recipes, lambda r: 0.5 + 0.4 * ((r["source"] == "cbf") & r["is_y"]))
    top = interactions(Analysis(run)).iloc[0]
    assert (top["factor"], top["other"]) == ("source", "model")
    assert top["strength"] == pytest.approx(0.1)
    assert "length" not in {*main_effects(Analysis(run))["factor"], *shares(run).index}
    assert shares(run)[f"source{TIMES}model"] == pytest.approx(1 / 3)


def test_shares_add_up_on_a_ragged_grid():
    rng = np.random.default_rng(1)
    recipes = grid(a=[0, 1, 2], b=[0, 1, 2])[2:]
    found = shares(surface(recipes, lambda r: additive(r) + rng.normal(0, 0.02, len(r))))
    assert found.sum() == pytest.approx(1, abs=1e-6)
    assert found.index[0] == "a"


def test_curves_cross_where_the_true_ones_do():
    models = {"steep": lambda recipe: 0.95 - 0.01 * recipe["noise"], "flat": 0.75, "guess": None}
    (row,) = crossings(stored_run(grid(noise=[0, 10, 30, 40]), models, cases=2000)).itertuples()
    assert (row.factor, row.ahead_below, row.ahead_above) == ("noise", "steep", "flat")
    assert (row.low, row.high) == (10, 30)
    assert row.level == pytest.approx(20, abs=3)


def test_equal_models_never_cross():
    models = dict.fromkeys("abcdef", 0.7)
    assert crossings(stored_run(grid(noise=range(10)), models, cases=60, folds=1)).empty


def test_the_descriptor_that_drives_the_score_comes_first():
    run = surface(grid(a=range(12), b=[0]), lambda r: 1 - 0.05 * r["a"])
    a = run.datasets["a"]
    datasets = run.datasets.assign(
        signal_to_noise=np.exp(-a), label_entropy=1.0, conditional_entropy=a.where(a < 3)
    )
    table = descriptor_fit(Analysis(replace(run, datasets=datasets))).set_index("descriptor")
    assert list(table.index) == ["signal_to_noise", "permutation_entropy"]
    assert table.loc["signal_to_noise", "spearman"] == pytest.approx(1)
    assert table.loc["signal_to_noise", "r2"] > 0.9
    assert table.loc["permutation_entropy", "r2"] < 0.2


@pytest.mark.parametrize("table", [main_effects, interactions, variance_shares, descriptor_fit])
def test_a_run_with_nothing_to_compare_gives_empty_tables(table):
    run = stored_run([{}], {"only": 0.8}, cases=8)
    unfinished = replace(run, summary=run.summary[:0], predictions=run.predictions[:0])
    for found in table(Analysis(run)), table(Analysis(unfinished)):
        assert found.empty
        assert len(found.columns) > 2
