import numpy as np
import pandas as pd
import pytest
from stored_runs import grid

from tsclab.analysis.levels import level_means, shared_levels
from tsclab.report.wording.phrases import scope_note

FACTORS = ["classes", "noise"]
RAGGED = grid(classes=[2], noise=range(5, 55, 5))
RAGGED += grid(classes=[3, 4, 5, 6], noise=[*range(1, 10), *range(10, 55, 5)])


def scored(recipes):
    return pd.DataFrame(recipes).assign(model="m", accuracy=lambda f: 1 / f.classes + 1 / f.noise)


@pytest.mark.parametrize("factor", FACTORS)
def test_the_ragged_grid_is_averaged_over_its_common_levels(factor):
    frame = scored(RAGGED)
    expected = frame[frame["noise"] % 5 == 0].groupby(factor)["accuracy"].mean()
    table = level_means(frame, factor, FACTORS, "accuracy")
    assert table[factor].tolist() == [*map(str, expected.index), "mean", "sd"]
    assert table["m"].tolist() == pytest.approx([*expected, expected.mean(), np.std(expected)])
    assert "leaves out 32 conditions" in scope_note(shared_levels(frame, [factor], FACTORS)[1])


def test_one_at_a_time_sweeps_hold_the_other_factor_fixed():
    frame = scored(grid(classes=[2], noise=[1, 2, 4]) + grid(classes=[3, 4, 5, 6], noise=[1]))
    rows, scope = shared_levels(frame, ["noise"], FACTORS)
    assert rows[FACTORS].to_numpy().tolist() == [[2, 1], [2, 2], [2, 4]]
    assert scope_note(scope) == "At classes = 2."


def test_replicates_do_not_weight_a_condition():
    frame = scored(grid(classes=[2, 4], noise=[1, 2]) + [{"classes": 2, "noise": 1}] * 5)
    assert level_means(frame, "noise", FACTORS, "accuracy")["m"][0] == pytest.approx(1.375)


def test_a_mean_with_a_missing_condition_is_empty():
    frame = scored(grid(classes=[2, 4], noise=[1, 2]))
    frame = pd.concat([frame, frame[1:].assign(model="n")], ignore_index=True)
    table = level_means(frame, "noise", FACTORS, "accuracy")
    assert table["n"].isna().tolist() == [True, False, True, True]
    assert table["m"].notna().all()


def test_factors_that_move_together_are_called_mixed():
    frame = scored([{"classes": 2, "noise": 1}, {"classes": 3, "noise": 2}])
    rows, scope = shared_levels(frame, ["noise"], FACTORS)
    assert len(rows) == 2
    assert "mixed" in scope_note(scope)


def test_a_factor_of_one_source_does_not_drop_that_source():
    recipes = grid(source=["cbf", "shapelet"], noise=[1, 2])
    frame = pd.DataFrame(recipes + grid(source=["waves"], noise=[1, 2, 3], duty=[0.7]))
    rows = shared_levels(frame, ["source"], ["source", "noise", "duty"])[0]
    assert rows["source"].value_counts().to_dict() == {"cbf": 2, "shapelet": 2, "waves": 2}
