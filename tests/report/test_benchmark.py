"""Published results, ablations, and the figures, tables and exports of a benchmark."""

import re

import numpy as np
import pandas as pd
import pytest
from archives import write_archive
from plotted import assert_points_are_in_tables
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier
from studies import WAVES, run_here, small

import tsclab
from tsclab import InputError
from tsclab.engine.plan import planned
from tsclab.results import open_run

NAMES = ["Ant", "Bee", "Cat", "Dog", "Eel", "Fox", "Gnu_2", "Hen", "Owl"]
RIGHT = pd.DataFrame(
    {"Strong": [36, 35, 36, 37, 34, 36, 35, 36], "centroid": [20, 21, 36, 19, 22, 18, 20, 23]},
    pd.Index(NAMES[:-1], name="dataset"),
)
ONE_SPLIT = RIGHT / 37
MEANS = (RIGHT - 0.4) / 37
MODELS = {"nn": KNeighborsClassifier(1), "centroid": {}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_archive(tmp_path_factory.mktemp("benchmark") / "UCR", NAMES).parent


def study_of(folder, published=None, block=None, **fields):
    return tsclab.Study(
        data=[{"archive": "UCR", "resamples": 2, "added_noise": [0, 4]} | (block or {})],
        evaluation={"measure_memory": False},
        published=published and {"file": "published.csv"} | published,
        **{"models": MODELS, "folder": folder} | fields,
    )


def benchmark(folder, scores, block=None, **published):
    """All share one store, so each fit is done once."""
    scores.to_csv(folder / "published.csv")
    results = run_here(study_of(folder, {"models": None} | published, block), folder / "out")
    (folder / "published.csv").unlink()
    return tsclab.Results(results.folder)


def own_scores(results, where):
    rows = results.summary.query(f"added_noise == 0 and source != 'Owl' and {where}")
    return rows.pivot_table("accuracy", "source", "model")


def test_scores_of_the_given_splits_meet_the_clean_given_splits_of_shared_problems(folder):
    results = benchmark(folder, ONE_SPLIT)
    expected = own_scores(results, "replicate == 0").join(ONE_SPLIT, rsuffix=" (published)")
    ranking = results.ranking().set_index("model")
    np.testing.assert_allclose(ranking["accuracy"], expected.mean()[ranking.index])
    ranks = expected.round(10).rank(axis=1, ascending=False).mean()
    np.testing.assert_allclose(ranking["mean_rank"], ranks[ranking.index])
    assert set(ranking.index[ranking["published"]]) == {"Strong", "centroid (published)"}
    text = " ".join(results.findings())
    assert "8 of 9 problems" in text and "resample 0 alone" in text
    assert results.tables()["own_ranking"]["datasets"].tolist() == [18, 18]


def test_every_plotted_point_is_in_its_table(folder):
    assert_points_are_in_tables(open_run(benchmark(folder, ONE_SPLIT).folder))


@pytest.mark.parametrize(
    ("scores", "stated", "caution"),
    [(MEANS, {}, False), (ONE_SPLIT.round(2), {}, True), (ONE_SPLIT, {"resamples": 30}, False)],
)
def test_means_over_resamples_meet_means(folder, scores, stated, caution):
    results = benchmark(folder, scores, **stated)
    found = results.ranking().set_index("model").at["nn", "accuracy"]
    assert found == pytest.approx(own_scores(results, "replicate < 2")["nn"].mean())
    assert ("taken to be means" in " ".join(results.findings())) == caution


def test_means_against_the_given_splits_alone_are_flagged(folder):
    assert "are means over resamples" in " ".join(
        benchmark(folder, MEANS, {"resamples": 1}).findings()
    )


def test_another_metric_leaves_the_published_results_out(folder):
    results = benchmark(folder, ONE_SPLIT)
    assert set(results.ranking("f1")["model"]) == set(MODELS)
    assert "they give accuracy" in " ".join(results.findings("f1"))


def test_a_rounded_copy_of_a_models_scores_ties_with_it_throughout(folder):
    copy = own_scores(benchmark(folder, ONE_SPLIT), "replicate == 0")[["nn"]].round(3)
    pairs = benchmark(folder, copy.set_axis(["Copy"], axis=1)).tables()["matrix"]
    assert pairs.query("model == 'nn' and against == 'Copy'")[
        ["ties", "p"]
    ].to_numpy().tolist() == [[8, 1]]


def test_the_matrix_and_the_scatter_hold_each_pair_on_each_problem(folder):
    results = benchmark(folder, MEANS)
    scores = own_scores(results, "replicate < 2").join(MEANS, rsuffix=" (published)")
    tables = results.tables()
    assert len(tables["matrix"]) == 12
    for pair in tables["matrix"].itertuples():
        lead = (scores[pair.model] - scores[pair.against]).round(10)
        assert (pair.wins, pair.ties, pair.losses) == (sum(lead > 0), sum(lead == 0), sum(lead < 0))
        assert (pair.difference, pair.metric) == (pytest.approx(lead.mean()), "accuracy")
        exact = stats.PermutationMethod(n_resamples=np.inf)
        if pair.model == "nn":
            assert pair.p == pytest.approx(stats.wilcoxon(lead[lead != 0], method=exact).pvalue)
    figures = results.figures()
    panel = figures["scatter"].axes[0]
    dots = np.vstack([line.get_xydata() for line in panel.lines[1:]])
    assert panel.get_xlabel().endswith("Strong†") and panel.get_ylabel().endswith("nn")
    np.testing.assert_allclose(
        sorted(dots.tolist()), sorted(scores[["Strong", "nn"]].to_numpy().tolist())
    )
    for name in ("matrix", "critical_difference_accuracy"):
        texts = [
            each.get_text() for each in figures[name].findobj(lambda a: hasattr(a, "get_text"))
        ]
        assert any("Strong†" in text for text in texts)
        assert any("† published" in text.replace("\n", " ") for text in texts)


def test_latex_has_each_problem_with_its_best_in_bold_and_tables_name_their_metric(folder):
    results = benchmark(folder, ONE_SPLIT)
    scores = own_scores(results, "replicate == 0").join(ONE_SPLIT, rsuffix=" (published)")
    scores = scores[scores.mean().sort_values(ascending=False).index].round(10)
    latex = results.export("latex")
    lines = (latex / "problems.tex").read_text().replace(r"\_", "_").splitlines()
    rows = {cells[0]: cells[1:] for cells in (x.removesuffix(r" \\").split(" & ") for x in lines)}
    assert rows["Problem"][0] == r"Strong\textsuperscript{\dag}"
    for name, own in scores.iterrows():
        assert rows[name] == [rf"\textbf{{{v:.3f}}}" if v == own.max() else f"{v:.3f}" for v in own]
    assert rows["Losses of nn"] == [
        "--" if model == "nn" else str(sum(scores["nn"] < scores[model])) for model in scores
    ]
    for name in ("problems", "pairs", "ranking", "matrix", "by_source", "overall_tests"):
        assert "accuracy" in (latex / f"{name}.tex").read_text().lower()


def test_the_ranking_is_followed_from_the_clean_data_through_a_corruption(folder):
    results = benchmark(folder, ONE_SPLIT)
    table = results.tables()["robustness"].astype({"level": int}).set_index(["level", "model"])
    means = results.summary.pivot_table("accuracy", ["added_noise", "source"], "model")
    ranks = means.round(10).rank(axis=1, ascending=False)
    for column, values in {"accuracy": means, "mean_rank": ranks}.items():
        expected = values.groupby("added_noise").mean().stack()
        np.testing.assert_allclose(table[column], expected[table.index])


def test_tsml_files_are_the_resamples_of_each_problem(folder):
    results = benchmark(folder, ONE_SPLIT, {"added_noise": 0})
    predictions = results.export("tsml") / "nn" / "Predictions"
    assert len(list(predictions.iterdir())) == len(NAMES)
    for row in results.summary.query("model == 'nn'").itertuples():
        path = predictions / f"{row.source}_added_noise=0" / f"testResample{row.replicate}.csv"
        first, _, third, *_ = path.read_text().splitlines()
        assert (int(first.split(",")[3]), float(third.split(",")[0])) == (
            row.replicate,
            row.accuracy,
        )


CLEAN = "dataset,HC2,MR-Hydra\nAnt,0.9125,0.5\nBee,0.75,\nYak,0.1,0.2\n"


def read(folder, text, **published):
    (folder / "saved.csv").write_text(text, encoding="utf-8", newline="")
    block = {"problems": ["Ant", "Bee", "Cat"], "resamples": 1}
    with planned(study_of(folder, {"file": "saved.csv"} | published, block)) as plan:
        return plan.published


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.removeprefix("dataset"),
        "\ufeffTable 3\r\n\r\n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("Ant", " ANT ") + "Mean\t0.6\t0.35\n",
        "Estimators:,HC2,MR-Hydra\nAnt,91.25,50\nBee,75,-\nYak,10,20\n",
        ",HC2,MR-Hydra\nAnt,91.25% ± 1.2%,50.00%\nBee,75.00% (3.1),n/a\n",
        ",Problem,Type,HC2,MR-Hydra\n0,Ant,Image,9.125e-1,.5\n1,Bee,Sensor,0.7500,NaN\n",
        "classifier,Yak,Ant,Bee\nHC2,0.1,0.9125,0.75\nMR-Hydra,0.2,0.5,\n",
    ],
)
def test_the_published_file_is_read_as_people_save_it(folder, text):
    found = read(folder, text)
    assert found.scores == {"HC2": {"Ant": 0.9125, "Bee": 0.75}, "MR-Hydra": {"Ant": 0.5}}
    assert found.decimals == 4


@pytest.mark.parametrize(
    ("text", "published", "message"),
    [
        (CLEAN, {"models": ["HC3"]}, "Did you mean 'HC2'"),
        (CLEAN, {"metric": "acuracy"}, "Did you mean 'accuracy'"),
        (CLEAN, {"model": "HC2"}, "published.models"),
        (CLEAN, {"file": "absent.csv"}, "absent.csv: No such file"),
        (CLEAN + "Ant,0.8,0.8\n", {}, "'Ant' more than once"),
        (CLEAN.replace("0.75", "high"), {}, "HC2 has 'high' for Bee"),
        (CLEAN.replace("0.5", "50"), {}, "'MR-Hydra' are on another scale"),
        (CLEAN.replace("0.75", "75"), {"models": "HC2"}, "another scale"),
        (CLEAN.replace("0.75", "-0.75"), {}, "-0.75 for Bee"),
        (CLEAN.replace("Ant", "Elk").replace("Bee", "Emu"), {}, "none of the study's problems"),
    ],
)
def test_a_doubtful_published_file_is_refused_by_its_cause(folder, text, published, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(folder, text, **published)


def test_an_ablation_tests_each_setting_against_the_reference(folder):
    changes = [{"n_neighbors": [1, 5, 23]}, {"p": 1}]
    study = study_of(folder, models={"nn": KNeighborsClassifier(5)}, ablation={"nn": changes})
    results = run_here(study, folder / "ablation")
    table = results.tables()["ablation_nn"].set_index("model")
    assert table[["n_neighbors", "p"]].to_numpy().tolist() == [[5, 2], [1, 2], [23, 2], [5, 1]]
    scores = results.summary.query("added_noise == 0").pivot_table("accuracy", "source", "model")
    leads = scores.sub(scores["nn"], axis=0)[table.index]
    np.testing.assert_allclose(table["difference"], leads.mean(), atol=1e-9)
    interval = stats.ttest_1samp(leads["nn p=1"], 0).confidence_interval()
    np.testing.assert_allclose(table.loc["nn p=1", ["low", "high"]].astype(float), interval)
    # With all 23 training cases as neighbours it guesses, and loses on each of the 9 problems.
    assert table.loc["nn n_neighbors=23", ["p_holm", "verdict"]].tolist() == [3 * 2 / 2**9, "worse"]
    assert any("worse with n_neighbors=23" in sentence for sentence in results.findings())
    curve = results.figures()["ablation_nn"].axes[0].lines[0].get_ydata()
    np.testing.assert_allclose(
        curve, scores[["nn n_neighbors=1", "nn", "nn n_neighbors=23"]].mean()
    )


def test_an_ablation_on_one_dataset_goes_by_its_cases(tmp_path):
    study = small({"nn": KNeighborsClassifier(1)}, [WAVES | {"noise": 0.5, "cases": 90}])
    study = tsclab.Study(**dict(study) | {"ablation": {"nn": {"n_neighbors": [3, 60]}}})
    table = run_here(study, tmp_path).tables()["ablation_nn"]
    assert table["verdict"].tolist() == ["reference", "undecided", "worse"]
    assert table["low"][2] < table["difference"][2] == pytest.approx(-2 / 3)


@pytest.mark.parametrize(
    ("ablation", "message"),
    [
        ({"rockt": {"n_kernels": 5}}, "Did you mean 'rocket'"),
        ({"rocket": {"kernels": 5}}, "Did you mean 'n_kernels'"),
        ({"rocket": {"n_kernels": 10_000}}, "changes nothing"),
        ({"tsf": {"n_estimators": 5}}, "give it one n_estimators"),
    ],
)
def test_an_ablation_that_cannot_run_is_refused(ablation, message):
    models = {"rocket": {}, "tsf": {"n_estimators": [10, 20]}}
    with pytest.raises(InputError, match=message):
        tsclab.dry_run(tsclab.Study(data=WAVES, models=models, ablation=ablation))
