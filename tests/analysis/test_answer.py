"""The verdict on one file, and the coverage of its intervals."""

from dataclasses import replace

import pandas as pd
import pytest
from stored_runs import grid, stored_run

from tsclab.analysis.overview import Analysis
from tsclab.report.wording import answer as wording
from tsclab.report.wording.findings import findings

STRESS = [
    {},
    *grid(added_noise=[0.5, 1, 2, 4]),
    *grid(added_noise=[0.25, 1], noise_on=["test"]),
    *grid(train_fraction=[0.25, 0.5]),
    {"label_noise": 0.3},
]


def answer(run):
    return wording.answer(Analysis(run))


def on_file(models, recipes=({},), **options):
    return stored_run(recipes, models, generated=False, **options)


def skill(top, half_at, learning=0.0):
    """Half of the lead is lost at noise `half_at`, or at a third of it in test cases alone."""

    def hit(recipe):
        noise = recipe.get("added_noise", 0) * (3 if recipe.get("noise_on") == "test" else 1)
        lead = (top - 0.5) * recipe.get("train_fraction", 1) ** learning
        return 0.5 + lead / (1 + (noise / half_at) ** 2)

    return hit


@pytest.fixture(scope="module")
def stressed():
    models = {"slow": skill(0.95, 1.5, 0.5), "fast": skill(0.95, 20), "poor": skill(0.7, 1)}
    return answer(on_file(models | {"naive": None}, STRESS, cases=3000))


def test_an_equal_model_is_not_shown_to_be_worse(stressed):
    assert {stressed.recommended, *stressed.tied} == {"slow", "fast"}
    assert stressed.table["verdict"].tolist()[2:] == ["worse", "guesses"]
    assert stressed.sentences[0].startswith(f"Recommended: {stressed.recommended}, with accuracy")


def test_a_cheaper_model_is_offered_only_if_it_is_shown_to_be_as_good():
    few = answer(on_file({"slow": 0.9, "fast": 0.84}, cases=100, seed=1))
    assert (few.recommended, few.tied, few.cheapest) == ("slow", ["fast"], "slow")
    assert few.table["verdict"].tolist() == ["recommended", "undecided"]
    assert "do not show whether fast would do worse" in " ".join(few.sentences)
    assert few.sentences[1].startswith("It scored highest of 2, 0.")
    many = answer(on_file({"slow": 1.0, "fast": 0.995}, cases=900))
    assert many.table["verdict"].tolist() == ["recommended", "as good, cheapest"]
    assert many.cheapest == "fast"


def test_the_noise_interval_holds_the_true_breaking_point(stressed):
    estimates = stressed.estimates.set_index(["model", "quantity"])
    assert estimates.loc[("slow", "noise")].tolist() == pytest.approx([1.5, 1, 2], abs=0.2)
    assert estimates.loc[("slow", "test_noise")].tolist()[1:] == [0.25, 1]
    assert pd.isna(estimates.at[("fast", "noise"), "value"])


def test_the_gain_from_the_last_half_of_the_cases_is_the_true_one(stressed):
    gains = stressed.estimates.query("quantity == 'gain'").set_index("model")
    for model, truth in {"slow": 0.45 * (1 - 0.5**0.5), "fast": 0}.items():
        assert gains.at[model, "low"] < truth < gains.at[model, "high"] < truth + 0.05


def test_a_guesser_is_never_recommended_however_lucky():
    run = on_file({"lucky": 0.99, "honest": 0.8})
    assert (
        answer(replace(run, models=run.models.assign(guesses=[True, False]))).recommended
        == "honest"
    )
    assert answer(on_file({"naive": None})).recommended is None


def test_nothing_is_recommended_where_nothing_beats_chance():
    found = answer(on_file({"a": 0.5, "b": 0.5, "naive": None}, STRESS, seed=1))
    assert (found.recommended, found.cheapest, found.tied) == (None, None, [])
    assert found.sentences[0].startswith("No model clearly beats chance")
    assert answer(on_file({"a": 1.0}, cases=4, folds=2)).recommended is None


def test_perfect_models_tie_within_an_interval_of_some_width():
    found = answer(on_file({"slow": 1.0, "fast": 1.0}, cases=30))
    assert "fastest of the 2 models with the best score" in found.sentences[1]
    assert (found.recommended, found.tied) == ("fast", ["slow"])
    assert (found.estimates["high"] - found.estimates["low"] > 0.1).all()
    assert found.table.columns.tolist() == [
        "model",
        "verdict",
        "accuracy",
        "behind the best",
        "per case",
        "seconds",
    ]


def test_there_is_no_answer_without_one_file_and_its_clean_results():
    assert answer(stored_run()) is None
    assert answer(on_file({"a": 0.9}, grid(source=["a.ts", "b.ts"]))) is None
    assert answer(on_file({"a": 0.9}, grid(added_noise=[1, 2]))) is None
    assert answer(on_file({"a": 0.9}, grid(added_noise=[0, 1]), failed=[(0, "a")])) is None
    assert answer(on_file({"a": 0.9}, failed=[(0, "a")])) is None


def test_failed_stress_levels_leave_no_estimate():
    failed = [(position, "a") for position in range(1, len(STRESS))]
    found = answer(on_file({"a": 0.99, "b": skill(0.8, 1)}, STRESS, failed=failed, cases=300))
    assert found.estimates.query("model == 'a'")["quantity"].tolist() == ["accuracy", "expected"]


def test_testing_a_case_again_adds_no_evidence():
    run = on_file({"a": 0.9, "b": 0.85})
    again = run.predictions.assign(fold=run.predictions["fold"] + 3)
    repeated = replace(run, predictions=pd.concat([run.predictions, again], ignore_index=True))
    pd.testing.assert_frame_equal(answer(repeated).estimates, answer(run).estimates)


def test_groups_of_one_label_count_once_against_chance():
    assert answer(on_file({"a": 1.0}, [{"group_size": 50}], cases=200, folds=2)).recommended is None
    assert answer(on_file({"a": 1.0}, [{"group_size": 10}], cases=200, folds=2)).recommended == "a"


def test_the_quoted_score_is_below_that_of_the_luckiest_model():
    found = answer(on_file({f"m{i}": 0.8 for i in range(12)}, cases=300))
    scores = found.estimates.set_index(["model", "quantity"])["value"][found.recommended]
    assert 0.78 < scores["expected"] < scores["accuracy"] - 0.015
    assert f"with accuracy {scores['expected']:.3f}" in found.sentences[0]


def test_a_clear_winner_is_quoted_as_it_scored():
    scores = answer(on_file({"a": 0.9, "b": 0.6}, cases=900)).estimates.query("model == 'a'")
    assert scores["value"].max() - scores["value"].min() < 0.001


def test_warnings_come_first_and_once():
    analysis = Analysis(replace(on_file({"a": 0.9}), warnings=["Beware."]))
    assert wording.answer(analysis).sentences[0] == "Beware."
    assert findings(analysis) == wording.answer(analysis).sentences


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy"])
def test_one_mistyped_label_is_named_and_changes_no_verdict(metric):
    models = {"a": 0.97, "b": 0.85}
    options = {"cases": 600, "metric": metric, "labels": ["walk", "run", "Walk"]}
    typed, mistyped = (answer(on_file(models, stray=stray, **options)) for stray in (False, True))
    assert typed.table["verdict"].tolist() == ["recommended", "worse"]
    assert mistyped.table["verdict"].tolist() == ["recommended", "worse"]
    assert mistyped.sentences[0].startswith("No model can learn 'Walk'")


def test_the_luckiest_of_many_equal_models_is_not_told_from_the_rest():
    found = answer(on_file({f"m{i}": 0.8 for i in range(25)}, cases=200, folds=2))
    assert len(found.tied) == 24
