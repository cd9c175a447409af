"""Blocks for some models only, and folds that train or test on some of their cases."""

import numpy as np
import pytest
from studies import WAVES, run_here, small

import tsclab
from tsclab import Dataset, InputError
from tsclab.data.corruptions import Corruptions
from tsclab.data.corruptions.base import Labels


def test_a_block_runs_only_the_models_that_it_names(tmp_path):
    blocks = [WAVES, WAVES | {"added_noise": [0, 1], "models": ["centroid"]}]
    results = run_here(small(["centroid", "naive"], blocks), tmp_path)
    ran = results.summary.groupby("added_noise")["model"].agg(set).to_dict()
    assert ran == {0: {"centroid", "naive"}, 1: {"centroid"}} and results.missing.empty
    with pytest.raises(InputError, match="Did you mean 'centroid'"):
        tsclab.dry_run(small(data=[WAVES | {"models": ["centriod"]}]), tmp_path)


@pytest.mark.parametrize("fault", [{}, {"gain": 3, "noise_on": "test"}, {"gain": 3}])
def test_fewer_test_cases_get_the_answers_that_they_get_among_all(tmp_path, fault):
    block = WAVES | {"cases": 90, "test_fraction": [1, 0.5]} | fault
    results = run_here(small(data=[block]), tmp_path)
    every, some = (rows.set_index("case") for _, rows in results.predictions.groupby("dataset"))
    every, some = sorted([every, some], key=len, reverse=True)
    assert (len(every), len(some)) == (90, 45)
    assert np.allclose(some["confidence"], every.loc[some.index, "confidence"])


def test_cases_keep_their_ids_when_classes_are_dropped(tmp_path):
    X, y = tsclab.simulate(classes=4, length=20, cases=40)
    data = Dataset(X, y, ids=np.char.add(y, np.arange(40).astype(str)))
    tests = run_here(small(data=[{"dataset": data, "keep_classes": 2}]), tmp_path).predictions
    assert len(tests) == 20 and (y[tests["case"]] == tests["truth"].astype(str)).all()
    assert (data.ids[tests["case"]] == tests["id"]).all()


@pytest.mark.parametrize("is_nested", [False, True])
def test_fewer_subjects_are_whole_nested_and_keep_every_class(is_nested):
    subjects = np.arange(240) // 10
    y = subjects % 3 if is_nested else np.arange(240) % 3
    before = set()
    for fraction, n_kept in {0.01: 3 if is_nested else 1, 0.25: 6, 0.5: 12}.items():
        corruptions = Corruptions.build({"group_fraction": fraction})
        rows = corruptions.keep("training", np.arange(240), Labels(y, subjects), 0)
        kept = set(subjects[rows])
        assert len(kept) == n_kept == len(rows) / 10 and before <= kept
        assert np.ptp(np.bincount(y[rows], minlength=3)) <= (0 if is_nested else n_kept)
        before = kept


def test_fewer_subjects_are_refused_where_there_are_none(tmp_path):
    with pytest.raises(InputError, match="needs subjects"):
        tsclab.dry_run(small(data=[WAVES | {"group_fraction": 0.5}]), tmp_path)


def test_a_part_of_the_series_may_start_late_but_not_run_over():
    whole = tsclab.simulate(length=40, cases=4)[0]
    part = tsclab.simulate(length=40, cases=4, length_fraction=0.25, length_start=0.5)[0]
    assert np.array_equal(part, whole[..., 20:30])
    with pytest.raises(InputError, match="past the end"):
        tsclab.simulate(length_start=0.5)
