"""What fixes a dataset, what is refused, and a user's own generator."""

import json
import pickle
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from tsclab.code import module_key
from tsclab.data.corruptions import Corruptions
from tsclab.data.descriptors import DESCRIPTORS
from tsclab.data.generators.catalog import GENERATORS
from tsclab.data.simulation import build_recipe, factor_docs, simulate
from tsclab.errors import InputError

MODULE = """
    import numpy as np

    def bumps(rng, problem_rng, cases=30, height=1.0, missing="kept"):
        shapes = problem_rng.normal(size=(2, 12))
        y = np.arange(cases) % 3 // 2
        return 100 * height * shapes[y] + rng.normal(size=(cases, 12)), y

    def ragged(longest, seed):
        rng = np.random.RandomState(seed)
        return [rng.normal(size=longest - i % 3) for i in range(8)], list("abababab")

    def unseeded(cases=10): ...

    def stuck(seed):
        return np.random.default_rng(0).normal(size=(10, 5)), [0, 1] * 5

    def broken(rng):
        return 1 / 0

    def unlabelled(rng):
        return rng.normal(size=(10, 5))
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    path = tmp_path / "my_generators.py"
    path.write_text(textwrap.dedent(MODULE))
    monkeypatch.syspath_prepend(tmp_path)
    yield path
    sys.modules.pop("my_generators", None)


def build(generator="waves", seed=0, replicate=0, **factors):
    return build_recipe(generator, factors, seed, replicate)[0]


def test_spelling_changes_neither_identity_nor_draw():
    first = build(noise=20, length=50, classes=["sin", "cos"])
    second = build(
        classes=("sin", "cos"), length=50.0, noise=np.float32(20), duty=0.7, label_noise=0
    )
    assert json.dumps(first.key) == json.dumps(second.key)
    assert (first.draw().X == second.draw().X).all()


@pytest.mark.parametrize("change", [{"seed": 1}, {"replicate": 1}, {"duty": 0.6}])
def test_seed_replicate_and_factors_each_give_fresh_noise(change):
    first, second = build(amplitude=0), build(amplitude=0, **change)
    assert first.key != second.key
    assert abs(np.corrcoef(first.draw().X.ravel(), second.draw().X.ravel())[0, 1]) < 0.01


def test_corruptions_leave_the_sample_as_it_is():
    corrupted, corruptions = build_recipe("waves", {"length": 50, "added_noise": 1}, 0)
    assert corrupted.sample == build(length=50).sample
    expected = corruptions.apply(build(length=50).draw(), 0).X
    assert (simulate(length=50, added_noise=1)[0] == expected).all()


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_recipe_describes_itself_and_survives_json_and_pickle(generator):
    recipe = build(generator, cases=31, channels=2, imbalance=2, snr=1)
    data = recipe.draw()
    assert recipe.shape == data.X.shape
    assert sorted(recipe.class_counts) == sorted(data.class_counts.values())
    rebuilt = build(generator, **json.loads(json.dumps(recipe.factors)))
    for copy in rebuilt, pickle.loads(pickle.dumps(recipe)):
        assert copy.key == recipe.key
        assert (copy.draw().X == data.X).all()
    examples, labels = recipe.clean_examples()
    assert examples.shape == (len(labels), 1, data.X.shape[2])
    assert labels == list(dict.fromkeys(data.y))


@pytest.mark.parametrize("generator", GENERATORS)
def test_every_factor_is_documented_and_has_a_name_of_its_own(generator):
    docs = factor_docs(generator) + Corruptions.docs()
    assert sorted(name for name, *_ in docs) == sorted(
        build(generator).factors | Corruptions.defaults()
    )
    assert all(text.endswith(".") for *_, text in docs)
    page = (Path(__file__).parents[2] / "docs" / "data.md").read_text(encoding="utf-8")
    assert [name for name, *_ in docs if f"`{name}`" not in page] == []
    assert not build(generator).factors.keys() & DESCRIPTORS.keys()


def test_validation_cases_keep_the_ratios_and_never_share_noise():
    recipe = build(amplitude=0, imbalance=3, cases=40, shared_noise=True)
    fresh = recipe.fresh_cases(100)
    assert fresh.class_counts == {"pwm": 75, "cos": 25}
    series = np.concatenate([fresh.X, recipe.draw().X[:30]])[:, 0]
    assert np.abs(np.corrcoef(series) - np.eye(130)).max() < 0.2
    assert min(build(imbalance=500, cases=1000).fresh_cases(100).class_counts.values()) == 1


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        ({"generator": "wave"}, "Did you mean 'waves'"),
        ({"nosie": 1}, "Did you mean 'noise'"),
        ({"label_nosie": 1}, "Did you mean 'label_noise'"),
        ({"noise": -1}, "noise = -1 .* greater than or equal to 0"),
        ({"noise": float("nan")}, "noise = nan"),
        ({"noise": "5"}, "noise = '5'"),
        ({"noise": True}, "noise = True"),
        ({"length": 99.5}, "length = 99.5"),
        ({"classes": 8}, "classes = 8 .* less than or equal to 7"),
        ({"classes": ["sin", "saw"]}, "'saw'.*'sawtooth'"),
        ({"noise_type": "pink"}, "noise_type = 'pink'.*'laplace'"),
        ({"noise": 1, "snr": 1}, "noise = 1.* and snr = 1"),
        ({"length": 16}, "frequency = 8 .* Nyquist"),
        ({"length": 20, "warp": 0.3}, r"10\.4 with jitter and warp"),
        ({"frequency": [1, 2, 3]}, "3 values for 2 classes"),
        ({"min": 7}, "min = 7 is above max = 6"),
        ({"amplitude": 1, "max": 9}, "amplitude = 1"),
        ({"cases": 5, "classes": 6}, "cases = 5 .* empty"),
        ({"cases": 20, "imbalance": 100}, "imbalance = 100 .* empty"),
        ({"informative_channels": 2}, "informative_channels = 2"),
        ({"cases": 10**8, "length": 10**6}, "memory"),
        ({"train_fraction": 0}, "train_fraction = 0"),
        ({"seed": -1}, "seed = -1"),
        ({"generator": "dictionary", "length": 400}, "length = 400 cannot hold 15"),
        ({"generator": "dictionary", "classes": 7}, "classes = 7"),
        ({"generator": "autoregressive", "classes": 7}, "stationary"),
        ({"generator": "no_such_module:f"}, "cannot be imported"),
    ],
)
def test_bad_factors_are_refused_by_name(factors, message):
    with pytest.raises(InputError, match=message):
        build(**factors)


def test_simulate_refuses_a_corruption_that_needs_a_split():
    with pytest.raises(InputError, match="noise_on = 'test'"):
        simulate(added_noise=1, noise_on="test")


def test_building_a_recipe_imports_nothing_heavy():
    script = """if True:
        import sys
        from tsclab.data.simulation import build_recipe
        build_recipe("waves", {"noise_type": "autoregressive"}, 0)
        print(*{"scipy.signal", "numba", "aeon", "antropy", "pandas"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_a_functions_arguments_become_factors(module):
    factors = {"height": 2, "missing": "mine", "label_noise": 0.1}
    recipe, corruptions = build_recipe("my_generators:bumps", factors, 0)
    assert [name for name, *_ in factor_docs(recipe.name)] == ["cases", "height", "missing"]
    assert recipe.factors.items() >= {"cases": 30, "height": 2, "missing": "mine"}.items()
    assert corruptions == Corruptions.build({"label_noise": 0.1})
    assert (recipe.shape, recipe.outline.class_counts, recipe.facts(corruptions)) == (
        (30, 1, 12),
        {"0": 20, "1": 10},
        {},
    )
    assert recipe.draw().X.shape == (30, 1, 12)
    assert (pickle.loads(pickle.dumps(recipe)).draw().X == recipe.draw().X).all()
    assert build(recipe.name, height=1).key == build(recipe.name).key


def test_a_functions_validation_cases_are_fresh_cases_of_the_same_problem(module):
    recipe = build("my_generators:bumps")
    data, fresh = recipe.draw(), recipe.fresh_cases(100)
    assert fresh.class_counts == {"0": 67, "1": 33}
    distances = np.linalg.norm(fresh.X[:, None, 0] - data.X[:, 0], axis=2)
    assert 0.5 < distances.min() < distances[fresh.y[:, None] == data.y].max() < 15


def test_a_function_may_give_unequal_lengths(module):
    recipe = build("my_generators:ragged", longest=9)
    assert set(recipe.draw().lengths) == set(recipe.fresh_cases(100).lengths) == {7, 8, 9}


def test_editing_a_function_changes_the_key_of_its_code(module):
    before = module_key(*build("my_generators:bumps").modules)
    module.write_text(module.read_text().replace("100 * height", "5 * height"))
    del sys.modules["my_generators"]
    assert module_key(*build("my_generators:bumps").modules) != before


@pytest.mark.parametrize(
    ("function", "factors", "message"),
    [
        ("bumps", {"hieght": 1}, "Did you mean 'height'"),
        ("bumps", {"height": object()}, "height = <object"),
        ("ragged", {}, "needs a value for longest"),
        ("unseeded", {}, "needs an argument called rng"),
        ("stuck", {}, "same series whatever its seed"),
        ("broken", {}, "ZeroDivisionError"),
        ("unlabelled", {}, "not a pair"),
    ],
)
def test_a_function_that_cannot_be_used_is_refused(module, function, factors, message):
    with pytest.raises(InputError, match=message):
        build(f"my_generators:{function}", **factors).fresh_cases(100)
