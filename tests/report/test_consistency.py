"""On random results, no sentence, letter, bar or map contradicts a table of the same report."""

import itertools
import re

import numpy as np
import pytest
from stored_runs import grid, stored_run

from tsclab.analysis.measures import direction
from tsclab.analysis.overview import Analysis
from tsclab.report.outputs import figures, tables
from tsclab.report.plots.canvas import INK
from tsclab.report.wording.answer import answer
from tsclab.report.wording.findings import findings


def names_after(words, text):
    listed = re.search(rf"{words} ((?:m\d|, | and )+)", text)
    return set(re.findall(r"m\d", listed[1])) if listed else set()


@pytest.fixture(scope="module", params=range(5))
def sweep(request):
    """One model is a little behind at most levels, and far ahead at a few."""
    rng = np.random.default_rng(request.param)
    skills = rng.uniform(0.5, 0.75, 24) + rng.uniform(-0.1, 0.1, (4, 1))
    skills[0] = skills.max(axis=0) - 0.05 + 0.6 * (rng.random(24) < rng.choice([0, 0.2]))
    skills[:, :3] = 0.5
    models = {f"m{i}": lambda recipe, s=s: s[recipe["noise"]] for i, s in enumerate(skills)}
    metric = ["accuracy", "balanced_accuracy", "brier"][request.param % 3]
    cases = int(rng.choice([60, 1500]))
    run = stored_run(grid(noise=range(24)), models, cases=cases, folds=1, seed=request.param)
    analysis = Analysis(run, metric)
    return metric, tables(analysis), figures(analysis), " ".join(findings(analysis))


def test_letters_and_sentences_agree_with_the_pairs(sweep):
    metric, made, _, text = sweep
    ranking, pairs = made["ranking"].set_index("model"), made["pairs"]
    for pair in pairs.itertuples():
        letters = ranking.loc[[pair.model, pair.against], "group"]
        assert bool(set.intersection(*map(set, letters))) == (pair.p_holm >= 0.05)
        assert pair.better == ("" if pair.p_holm >= 0.05 else letters.idxmin())
        assert (f"{pair.against} over {pair.model}" in text) or pair.better != pair.against
    best = (direction(metric) * ranking[metric]).idxmax()
    value, low, high = ranking.loc[best, [metric, "low", "high"]]
    assert re.match(rf"{best} has .*?: {value:.3f} \(95% interval {low:.3f} to {high:.3f}", text)
    verdicts = pairs[pairs["model"] == best].set_index("against")["better"]
    assert ("better than every other" in text) == (verdicts == best).all()
    assert names_after("cannot be told from", text) == set(verdicts.index[verdicts == ""])
    assert names_after("worse than", text) == set(verdicts) - {"", best}


def test_bars_join_the_models_of_each_letter(sweep):
    metric, made, drawn, _ = sweep
    ranking = made["ranking"]
    groups = [
        sorted(ranking.loc[ranking["group"].str.contains(letter), "mean_rank"])
        for letter in sorted(set("".join(ranking["group"])))
    ]
    lines = drawn[f"critical_difference_{metric}"].axes[0].lines
    bars = [list(line.get_xdata()) for line in lines if line.get_color() == INK]
    assert bars == [group for group in groups if len(group) > 1]


def test_the_map_agrees_with_the_curves(sweep):
    metric, made, drawn, _ = sweep
    curves, sign = made["curves_noise"].set_index(["level", "model"]), direction(metric)
    winners = made.get("winners")
    assert (winners is not None) == ("winners" in drawn)
    for noise, tied in [] if winners is None else winners.groupby("noise"):
        cell = curves.loc[noise]
        inside, outside = cell.loc[tied["model"]], cell.drop(tied["model"])
        assert inside["value"].tolist() == pytest.approx(tied[metric].tolist())
        assert (sign * inside[["low", "high"]].sub(inside["chance"], axis=0) > 0).all(axis=None)
        assert not (sign * outside["value"] > (sign * inside["value"]).min() + 1e-9).any()
    if winners is not None:
        stripes = [len(each.get_paths()) for each in drawn["winners"].axes[0].collections]
        assert sorted(stripes) == sorted(winners["model"].value_counts())


@pytest.mark.parametrize("seed", range(16))
def test_the_answer_agrees_with_its_intervals_and_the_ranking(seed):
    rng = np.random.default_rng(seed)
    skills = rng.choice([0.56, 0.8, 1]) - rng.choice([0.01, 0.15]) * rng.random(rng.integers(2, 6))
    recipe = {"imbalance": int(rng.choice([1, 4])), "group_size": int(rng.choice([1, 1, 5]))}
    metric = "accuracy" if recipe["imbalance"] == 1 else "balanced_accuracy"
    options = {"cases": int(rng.choice([100, 1000])), "folds": int(rng.choice([1, 3]))}
    models = {f"m{i}": skill for i, skill in enumerate(skills)}
    run = stored_run([recipe], models, generated=False, metric=metric, seed=seed, **options)
    analysis = Analysis(run)
    made, found, text = tables(analysis), answer(analysis), " ".join(findings(analysis))
    numbers = made["answer_estimates"].set_index(["quantity", "model"]).sort_index()
    scores, ranking = numbers.loc[metric], made["ranking"].set_index("model").sort_index()
    assert scores.to_numpy() == pytest.approx(ranking[[metric, "low", "high"]].to_numpy())
    assert ((numbers["low"] <= numbers["value"]) & (numbers["value"] <= numbers["high"])).all()

    verdicts = made["answer"].set_index("model")["verdict"].str.removesuffix(", cheapest")
    skilled = scores.index[scores["low"] > 0.5]
    assert set(verdicts.index[verdicts != "near chance"]) == set(skilled)
    assert ("No model clearly beats chance" in text) == skilled.empty
    if not skilled.empty:
        assert scores.at[found.recommended, "value"] == scores.loc[skilled, "value"].max()
        quoted = "{:.3f} ({:.3f} to {:.3f})".format(*numbers.loc["expected", found.recommended])
        assert f"Recommended: {found.recommended}, with" in text
        assert quoted in text
    for model in itertools.filterfalse({found.recommended}.__contains__, skilled):
        _, low, high = numbers.loc["behind", model]
        assert verdicts[model] == (
            "worse" if low > 0 else "undecided" if high > 0.02 else "as good"
        )
    assert names_after("within 0.02:", text) == set(verdicts.index[verdicts == "as good"])
    assert names_after("show whether", text) == set(verdicts.index[verdicts == "undecided"])
    assert found.cheapest is None or verdicts[found.cheapest] in ("recommended", "as good")
