import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.statistics.letters import letter, letters, tied_groups
from tsclab.analysis.statistics.significance import holm, signed_rank_p
from tsclab.report.wording.findings import disagreement, rivals


def compared(measure="accuracy", **scores):
    wide = pd.DataFrame(scores).reset_index(names="dataset")
    frame = wide.melt("dataset", var_name="model", value_name=measure)
    return Comparison.of(frame, measure, ["dataset"])


def matrix(models, differing):
    p = pd.DataFrame(1.0, index=list(models), columns=list(models))
    for a, b in differing:
        p.loc[a, b] = p.loc[b, a] = 0.0
    return p


def test_identical_scores_give_p_of_one():
    same = compared(A=[0.5, 0.7, 0.9], B=[0.5, 0.7, 0.9])
    assert same.p_values.loc["A", "B"] == 1
    assert same.pairs().loc[0, ["wins", "ties", "losses"]].tolist() == [0, 3, 0]


def test_scores_that_are_all_equal_differ_by_no_test():
    same = compared(A=[1.0] * 4, B=[1.0] * 4, C=[1.0] * 4)
    assert same.overall_tests()["p"].tolist() == [1, 1]
    assert same.dunn()["group"].tolist() == ["a"] * 3


def test_differences_that_differ_only_by_rounding_tie():
    tied = compared(A=[0.3, 0.8, 0.4, 0.1], B=[0.2, 0.7, 0.3, 0.2])
    assert tied.p_values.loc["A", "B"] == pytest.approx(0.625)


def test_two_models_get_wilcoxon_and_no_friedman():
    base = np.linspace(0.5, 0.9, 6)
    lead = np.arange(1, 7) / 100
    two = compared(B=base, A=base + lead)
    pair = two.pairs().iloc[0]
    assert (pair["model"], pair["wins"], pair["p_holm"]) == ("A", 6, 0.03125)
    assert [pair["low"], pair["high"]] == pytest.approx(
        stats.ttest_1samp(lead, 0).confidence_interval()
    )
    assert "Friedman" not in set(two.overall_tests()["test"])
    assert two.can_separate
    assert not compared(B=base[:5], A=base[:5] + 0.1).can_separate


def test_one_model_or_one_dataset_is_only_described():
    assert not compared(A=[0.5, 0.6, 0.7]).testable
    assert not compared(A=[0.5], B=[0.9]).testable
    assert compared(A=[0.5], B=[0.9]).models == ["B", "A"]


def test_kruskal_and_dunn_correct_for_ties():
    three = compared(A=[1.0] * 10, B=[1.0] * 5 + [0.9] * 5, C=[0.9] * 5 + [0.8] * 5)
    tests, dunn = three.overall_tests().set_index("test"), three.dunn().set_index("model")
    assert tests.loc["Kruskal-Wallis", "statistic"] == pytest.approx(20.783, abs=5e-4)
    found = [dunn.loc["A", "p_B"], dunn.loc["A", "p_C"], dunn.loc["B", "p_C"]]
    assert found == pytest.approx([0.0822, 1.86e-5, 0.01084], rel=3e-3)
    assert dunn["group"].tolist() == ["a", "a", "b"]


@pytest.mark.parametrize("n", [2, 3, 9])
def test_dunn_on_two_models_is_kruskal_wallis(n):
    two = compared(A=np.arange(n) + 0.5, B=np.arange(n))
    assert two.dunn().loc[0, "p_B"] == pytest.approx(two.overall_tests().loc[0, "p"])


def test_letters_follow_the_means_and_not_the_order_given():
    assert letters(tied_groups(matrix("CAB", ["AC"]), list("ABC"))) == {
        "A": "a",
        "B": "ab",
        "C": "b",
    }


def test_p_of_zero_joins_nothing():
    p = matrix("ABC", itertools.combinations("ABC", 2))
    assert tied_groups(p, list("ABC")) == [["A"], ["B"], ["C"]]


def test_groups_may_interleave():
    p = matrix("123456", itertools.product("124", "356"))
    assert tied_groups(p, list("123456")) == [list("124"), list("356")]


@pytest.mark.parametrize("seed", range(10))
def test_models_share_a_group_exactly_when_they_do_not_differ(seed):
    rng, models = np.random.default_rng(seed), list("ABCDEFGHI")
    pairs = list(itertools.combinations(models, 2))
    differing = [pair for pair in pairs if rng.random() < 0.4]
    groups = [set(group) for group in tied_groups(matrix(models, differing), models)]
    assert [pair for pair in pairs if not any(set(pair) <= g for g in groups)] == differing
    assert not any(a <= b for a, b in itertools.permutations(groups, 2))


def test_letters_never_run_out():
    assert len({letter(position) for position in range(200)}) == 200


@pytest.mark.parametrize("seed", range(5))
def test_exact_p_agrees_with_enumerating_the_signs(seed):
    differences = np.random.default_rng(seed).integers(-3, 6, 11) / 10
    nonzero = differences[differences != 0]
    ranks = stats.rankdata(abs(nonzero))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(ranks)))) @ ranks
    expected = np.mean(abs(sums) >= abs(np.sign(nonzero) @ ranks))
    assert signed_rank_p(differences) == pytest.approx(expected)


@pytest.mark.parametrize("n", [30, 200, 201])
def test_p_without_ties_agrees_with_scipy(n):
    differences = np.random.default_rng(n).normal(0.1, 1, n)
    expected = stats.wilcoxon(differences, method="exact").pvalue
    assert signed_rank_p(differences) == pytest.approx(expected, rel=1e-9 if n <= 200 else 0.05)


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(0).random(21) ** 4
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_shorter_times_rank_first():
    times = compared("fit_seconds", slow=[3.0, 4.0], fast=[1.0, 2.0])
    assert times.models == ["fast", "slow"]
    assert times.mean_ranks.to_dict() == {"fast": 1, "slow": 2}
    assert times.pairs().loc[0, "wins"] == 2


def test_a_failure_drops_its_dataset_and_many_drop_the_model():
    nan = np.nan
    some = compared(A=[0.9, 0.8, 0.7, 0.1], B=[0.8, 0.7, 0.6, nan], C=[1.0, nan, nan, nan])
    assert (some.models, list(some.datasets), some.n_left_out) == (["A", "B"], [0, 1, 2], 1)


def test_one_model_has_no_overall_test():
    assert compared(A=[0.5, 0.6, 0.7]).overall_tests().empty


def test_letters_and_sentences_follow_the_test_and_not_the_mean():
    two = compared(spiky=[1.0] * 5 + [0.49] * 35, steady=[0.5] * 40)
    assert two.models == ["spiky", "steady"]
    assert letters(two.groups) == {"steady": "a", "spiky": "b"}
    assert two.pairs().loc[0, ["wins", "losses", "better"]].tolist() == [5, 35, "steady"]
    assert two.dunn().set_index("model")["group"].to_dict() == {"spiky": "b", "steady": "a"}
    assert rivals(two).startswith("spiky is significantly worse than steady")
    assert "favours steady over spiky" in disagreement(two)
