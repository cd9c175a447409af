"""The answer's further questions, on results whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from stored_runs import grid, stored_run

from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.learning import learning_curves
from tsclab.analysis.recommendation.mistakes import _groups
from tsclab.analysis.recommendation.risks import risks
from tsclab.analysis.statistics.forecast import Forecast
from tsclab.analysis.statistics.halves import halves
from tsclab.api.screen import brief
from tsclab.report.wording.answer import Question, answer

FRACTIONS = grid(train_fraction=[1, 0.5, 0.25, 0.125])


def on_file(models, recipes=({},), **options):
    return stored_run(recipes, models, generated=False, **options)


def learner(ceiling, half_at):
    return lambda recipe: 0.5 + (ceiling - 0.5) / (1 + half_at / recipe.get("train_fraction", 1))


def with_target(run, target):
    evaluation = run.study["evaluation"] | {"target": target}
    return Analysis(replace(run, study=run.study | {"evaluation": evaluation}))


def test_the_worst_risk_is_first_with_the_model_that_bears_it_better():
    def brittle(recipe):
        return 0.95 - 0.4 * recipe.get("added_noise", 0) - 0.1 * recipe.get("outliers", 0) / 0.05

    faults = grid(outliers=[0.05], noise_on=["test"]) + grid(
        added_noise=[0.25, 1], noise_on=["test"]
    )
    for recipe in faults:  # results of format 1 knew only noise to spare the training cases
        recipe.setdefault("added_noise", 0)
    run = on_file({"brittle": brittle, "steady": 0.8}, [{}, *faults], cases=3000)
    analysis = Analysis(
        replace(run, datasets=run.datasets.assign(test_only=~run.datasets["clean"]))
    )
    table = risks(analysis)
    assert list(zip(table["stress"], table["level"], strict=True)) == [
        ("added_noise", 1),
        ("added_noise", 0.25),
        ("outliers", 0.05),
    ]
    assert table["loss"].tolist() == pytest.approx([0.4, 0.1, 0.1], abs=0.025)
    assert table["better_model"].fillna("").tolist() == ["steady", "", ""]
    first, better, milder = answer(analysis).parts[Question.RISKS][:3]
    assert f"to {table['value'][0]:.3f} with noise of 1 SD and" in first
    assert better.startswith("steady keeps 0.") and "noise of 0.25 SD" in milder


def test_of_equal_models_the_one_that_bears_faults_is_recommended():
    models = {"steady": 1.0, "quick": lambda recipe: 1 - 0.3 * recipe.get("added_noise", 0)}
    assert answer(Analysis(on_file(models))).recommended == "quick"
    found = answer(Analysis(on_file(models, [{}, {"added_noise": 1, "noise_on": "test"}])))
    assert found.recommended == "steady"
    assert found.sentences[1] == "Of the 2 models with the best score, it bears faults best."


@pytest.mark.parametrize(("ceiling", "half_at"), [(0.95, 0.3), (0.8, 0.02), (1, 0.05)])
def test_the_forecast_holds_the_curve_that_made_the_scores(ceiling, half_at):
    skill = learner(ceiling, half_at)
    [curve] = learning_curves(Analysis(on_file({"a": skill}, FRACTIONS, cases=6000)))
    for times in (2, 4):
        point, truth = curve.at(times), skill({"train_fraction": times})
        assert point["size"] == 6000 * times
        assert point["low"] < truth < point["high"] and abs(point["value"] - truth) < 0.025
    assert curve.points["forecast"].tolist() == [False] * 4 + [True] * 2


def test_a_target_is_reached_already_or_with_more_cases_or_never():
    run = on_file({"a": learner(0.95, 0.3)}, FRACTIONS, cases=6000)
    first = {t: answer(with_target(run, t)).parts[Question.MORE_DATA][0] for t in (0.8, 0.89)}
    assert first[0.8] == "a reaches the target of 0.8 already."
    assert first[0.89].startswith("To reach 0.89, a needs about")
    likely, fewest, most = learning_curves(with_target(run, 0.89))[0].needed
    assert fewest < 1.95 < most and 1.3 < likely < 3  # the curve passes 0.89 at 1.95
    flat = with_target(on_file({"a": 0.8}, FRACTIONS, cases=6000), 0.95)
    assert answer(flat).parts[Question.MORE_DATA][0].startswith("More cases alone will not take a")


@pytest.mark.parametrize("seed", range(5))
def test_a_forecast_rises_with_the_size_and_stays_a_score(seed):
    rng = np.random.default_rng(seed)
    scores, sizes = rng.uniform(0.4, 1, 3), np.array([0.25, 0.5, 1])
    covariance, interval = np.diag(rng.uniform(1e-5, 1e-2, 3)), (scores[-1] - 0.1, 1)
    forecast = Forecast.fit(sizes, scores, covariance, interval, chance=0.5)
    estimates = np.array([forecast.at(size) for size in (1, 2, 4, 30)])
    assert (np.diff(estimates, axis=0) >= 0).all() and 0 <= estimates.min() <= estimates.max() <= 1


def test_a_flat_curve_goes_on_as_it_is_however_uncertain_its_level():
    sizes, scores = np.array([0.25, 0.5, 1]), np.full(3, 0.9)
    forecast = Forecast.fit(sizes, scores, 1e-6 * np.eye(3), (0.6, 0.98), chance=1 / 3)
    assert forecast.at(4) == pytest.approx([0.9, 0.6, 0.98], abs=0.015)


def test_the_halves_share_no_group_and_each_has_every_class():
    run = on_file({"a": 0.8}, [{"group_size": 10, "classes": 3}], cases=300)
    first, second = halves(run, "a", list(run.datasets["dataset"]))
    assert not set(first.predictions["group"]) & set(second.predictions["group"])
    for half in (first, second):
        tests = half.predictions
        assert tests["truth"].value_counts().tolist() == [50] * 3
        assert half.summary["accuracy"].item() == (tests["truth"] == tests["predicted"]).mean()


@pytest.mark.parametrize("redundancy", [1, 4])
def test_a_subject_is_flagged_by_the_binomial_tail_of_its_independent_cases(redundancy):
    def is_flagged(n_right):
        hits = [np.arange(80) < n for n in [n_right, *[72] * 9]]
        columns = {"group": np.arange(800) // 80, "label": "a", "case": np.arange(800)}
        table = _groups(pd.DataFrame(columns | {"is_right": np.concatenate(hits)}), redundancy)
        return table.set_index("group").at[0, "flagged"]

    most = redundancy * int(binom.ppf(0.05 / 10, 80 // redundancy, 0.85) - 1)
    assert is_flagged(most) and not is_flagged(most + redundancy)


def test_a_subject_is_not_blamed_for_having_the_hard_class():
    label = np.where(np.arange(1200) < 600, "easy", "hard")
    is_right = (label == "easy") | (np.arange(1200) % 2 == 0)
    columns = {"group": np.arange(1200) // 200, "label": label, "case": np.arange(1200)}
    table = _groups(pd.DataFrame(columns | {"is_right": is_right}), 1)
    assert table["expected"].tolist() == [0.5] * 3 + [1] * 3 and not table["flagged"].any()


@pytest.mark.parametrize("room", [3, 5, 8, 40])
def test_the_brief_answer_fills_its_room_from_the_first_sentences(room):
    parts = {head: [f"{head}{n} " + "word " * 9 + "end." for n in range(6)] for head in "ABC"}
    lines = brief(parts, room)
    assert len(lines) <= room and max(map(len, lines)) < 80
    for head in parts:
        said = [f"{head}{n} " in " ".join(lines) + " " for n in range(6)]
        assert said[0] and said == sorted(said, reverse=True) and all(said) == (room == 40)
