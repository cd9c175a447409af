"""The verdict on one file, and the coverage of its intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fake_runs import fake_run, grid
from scipy import optimize, special, stats
from sklearn.metrics import balanced_accuracy_score

from tsclab.analysis.overview import Analysis
from tsclab.analysis.statistics.hits import above_chance_p, case_hits, difference
from tsclab.report.wording import answer as wording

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
    return fake_run(recipes, models, generated=False, **options)


def skill(top, half_at, learning=0.0):
    """Half of the lead is lost at noise `half_at`, or at a third of it in test cases alone."""

    def hit(recipe):
        noise = recipe.get("added_noise", 0) * (3 if recipe.get("noise_on") == "test" else 1)
        lead = (top - 0.5) * recipe.get("train_fraction", 1) ** learning
        return 0.5 + lead / (1 + (noise / half_at) ** 2)

    return hit


def cases_of(hits, groups=None, truth=0):
    groups = np.arange(len(hits)) if groups is None else groups
    columns = {"group": groups, "truth": truth, "weight": 1 / len(hits), "hit": 1.0 * hits}
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def stressed():
    models = {"slow": skill(0.95, 1.5, 0.5), "fast": skill(0.95, 20), "poor": skill(0.7, 1)}
    return answer(on_file(models | {"naive": None}, STRESS, cases=3000))


def test_equal_models_tie_and_the_faster_is_the_cheapest(stressed):
    assert {stressed.recommended, *stressed.tied} == {"slow", "fast"}
    assert stressed.cheapest == "fast"
    assert stressed.table["verdict"].tolist()[2:] == ["worse", "guesses"]
    assert stressed.sentences[0].startswith(f"Recommended: {stressed.recommended}, with accuracy")


def test_the_noise_interval_holds_the_true_breaking_point(stressed):
    estimates = stressed.estimates.set_index(["model", "quantity"])
    assert estimates.loc[("slow", "noise")].tolist() == pytest.approx([1.5, 1, 2], abs=0.2)
    assert estimates.loc[("slow", "test_noise")].tolist()[1:] == [0.25, 1]
    assert stressed.table.set_index("model").at["fast", "noise tolerated"] == "over 4"


@pytest.mark.parametrize(
    ("top", "learning", "cases", "verdict"),
    [
        (0.9, 0.5, 600, "More cases would probably help:"),
        (0.95, 0, 6000, "More cases would probably help little"),
        (0.8, 0, 40, "It is not clear"),
        (1, 0.5, 600, "More cases have little room"),
    ],
)
def test_the_learning_curve_says_whether_more_cases_would_help(top, learning, cases, verdict):
    run = on_file({"a": skill(top, 1, learning)}, grid(train_fraction=[1, 0.5]), cases=cases)
    assert answer(run).sentences[1].startswith(verdict)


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
    assert (found.recommended, found.tied) == ("fast", ["slow"])
    assert (found.estimates["high"] - found.estimates["low"] > 0.1).all()
    assert found.table.columns.tolist() == [
        "model",
        "verdict",
        "accuracy",
        "behind the best",
        "seconds",
    ]


def test_there_is_no_answer_without_one_file_and_its_clean_results():
    assert answer(fake_run()) is None
    assert answer(on_file({"a": 0.9}, grid(source=["a.ts", "b.ts"]))) is None
    assert answer(on_file({"a": 0.9}, grid(added_noise=[1, 2]))) is None
    assert answer(on_file({"a": 0.9}, grid(added_noise=[0, 1]), failed=[(0, "a")])) is None
    assert answer(on_file({"a": 0.9}, failed=[(0, "a")])) is None


def test_failed_stress_levels_leave_their_cells_empty():
    failed = [(position, "a") for position in range(1, len(STRESS))]
    found = answer(on_file({"a": 0.99, "b": skill(0.8, 1)}, STRESS, failed=failed, cases=300))
    assert found.estimates.query("model == 'a'")["quantity"].tolist() == ["accuracy"]
    assert (found.table["noise tolerated"] == "").tolist() == [True, False]


def test_testing_a_case_again_adds_no_evidence():
    run = on_file({"a": 0.9, "b": 0.85})
    again = run.predictions.assign(fold=run.predictions["fold"] + 3)
    repeated = replace(run, predictions=pd.concat([run.predictions, again], ignore_index=True))
    pd.testing.assert_frame_equal(answer(repeated).estimates, answer(run).estimates)


def test_weighted_hits_add_up_to_the_balanced_accuracy():
    run = on_file({"a": 0.8}, [{"imbalance": 5}], cases=100)
    by_fold = case_hits(run.predictions, "balanced_accuracy")
    assert by_fold["weight"] @ by_fold["hit"] == pytest.approx(run.summary["balanced_accuracy"][0])
    alone = case_hits(run.predictions.assign(fold=run.predictions["case"]), "balanced_accuracy")
    pooled = balanced_accuracy_score(run.predictions["truth"], run.predictions["predicted"])
    assert alone["weight"] @ alone["hit"] == pytest.approx(pooled)


def test_independent_cases_give_the_exact_binomial_test():
    cases = cases_of(np.arange(400) < 225, truth=np.arange(400) % 2)
    exact = stats.binomtest(225, 400, alternative="greater").pvalue
    assert above_chance_p(cases, 0.5, False) == pytest.approx(exact, rel=0.02)


def test_groups_of_one_label_count_once_against_chance():
    groups = np.repeat(np.arange(4), 50)
    assert above_chance_p(cases_of(np.ones(200), groups, groups % 2), 0.5, False) > 0.05
    assert above_chance_p(cases_of(np.ones(200), groups, np.arange(200) % 2), 0.5, False) < 1e-9


def test_cross_validation_on_noise_seldom_beats_chance():
    rng, truth, fold = np.random.default_rng(0), np.arange(100) % 2, np.arange(100) // 20
    signs = np.where(fold[:, None] == fold, 0, 2 * truth - 1)
    p = []
    for X in rng.normal(size=(300, 100, 30)):
        hits = ((X @ X.T * signs).sum(axis=1) > 0) == truth  # a mean-difference classifier
        p.append(above_chance_p(cases_of(hits, truth=truth), 0.5, True))
    assert np.mean(np.array(p) < 0.05) <= 0.06


def test_the_bounds_of_a_difference_are_those_of_the_score_test():
    n, won, lost = 2000, 90, 30
    one, other = np.arange(n) >= lost, np.arange(n) < n - won
    lead, *bounds = difference(cases_of(one), cases_of(other), 0.05)
    assert lead == pytest.approx((won - lost) / n)
    for bound in bounds:
        fit = optimize.minimize_scalar(
            lambda q, d=bound: -np.log([q + d, q, 1 - 2 * q - d]) @ [won, lost, n - won - lost],
            bounds=(1e-6, 0.2),
        )
        z = (lead - bound) / np.sqrt((2 * fit.x + bound * (1 - bound)) / n)
        assert abs(z) == pytest.approx(1.96, abs=0.03)


@pytest.mark.parametrize(
    ("n_groups", "size", "accuracies"), [(30, 1, (0.99, 0.9)), (10, 20, (0.85, 0.8))]
)
def test_the_interval_of_a_difference_covers_the_truth(n_groups, size, accuracies):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(n_groups), size)

    def draw(accuracy):
        luck = (rng.normal(size=n_groups)[groups] + rng.normal(size=len(groups))) / np.sqrt(2)
        return cases_of(luck < special.ndtri(accuracy), groups)

    _, low, high = np.array([difference(*map(draw, accuracies), 0.05) for _ in range(200)]).T
    truth = accuracies[0] - accuracies[1]
    assert np.mean((low <= truth) & (truth <= high)) >= 0.92
    assert np.median(high - low) < 0.55


def test_the_luckiest_of_many_equal_models_is_not_told_from_the_rest():
    found = answer(on_file({f"m{i}": 0.8 for i in range(25)}, cases=200, folds=2))
    assert len(found.tied) == 24
