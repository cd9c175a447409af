import pandas as pd
import pytest
from matplotlib.text import Text
from reports import NAMES, odd_run
from stored_runs import grid, stored_run

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.overview import Analysis
from tsclab.report.outputs import figures, tables
from tsclab.report.plots.canvas import INK
from tsclab.report.plots.models import critical_difference
from tsclab.report.plots.palette import palette

ONE_AT_A_TIME = grid(added_noise=[0, 1, 2], train_fraction=[1])
ONE_AT_A_TIME += grid(added_noise=[0], train_fraction=[0.5])
FIVE_FACTORS = grid(a=[1, 2], b=["x", "y"], c=[True, False], value=[0.1, 0.2], level=[1, 2])


def test_names_are_drawn_as_they_are_written():
    drawn = figures(Analysis(odd_run()))
    for name in ("box_accuracy", "cost", "confusion"):
        named = [text for text in drawn[name].findobj(Text) if text.get_text() in NAMES]
        assert {text.get_text() for text in named} == set(NAMES)
        assert not any(text.get_parse_math() for text in named)


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        ({"recipes": [{}], "models": {"m": 0.9}}, {"ranking"}, {"pairs", "winners", "heatmap"}),
        ({"recipes": ONE_AT_A_TIME}, {"answer", "stress"}, {"pairs", "by_added_noise"}),
        ({"recipes": grid(source=list("abc"))}, {"pairs", "curves_source"}, {"answer", "heatmap"}),
        ({"recipes": FIVE_FACTORS, "cases": 24}, {"heatmap", "by_value", "by_b"}, {"gallery"}),
        (
            {"recipes": [*grid(noise=[1, 2]), *grid(noise=[1], drift=[1, 2])], "metric": "mcc"},
            {"by_drift", "by_noise"},
            {"heatmap"},
        ),
        ({"metric": "roc_auc", "without_scores": ["strong", "weak", "naive"]}, set(), {"ranking"}),
    ],
)
def test_any_design_gets_the_exhibits_that_apply(options, present, absent):
    run = stored_run(**options, generated=False)
    exhibits = [*tables(Analysis(run)).items(), *figures(Analysis(run)).items()]
    names = {name for name, _ in exhibits}
    assert present <= names
    assert not absent & names
    assert all(len(made) if isinstance(made, pd.DataFrame) else made.axes for _, made in exhibits)


def test_every_plotted_stress_is_in_its_table():
    recipes = [{}, *grid(added_noise=[1, 2]), *grid(added_noise=[0.5], noise_on=["test"])]
    analysis = Analysis(stored_run([*recipes, {"outliers": 0.1}], {"m": 0.9}, generated=False))
    plotted = [
        tuple(xy) for a in figures(analysis)["stress"].axes for xy in a.lines[0].get_xydata()
    ]
    assert len(plotted) == 7
    assert plotted == list(tables(analysis)["stress"][["level", "value"]].itertuples(False, None))


@pytest.mark.parametrize("names", [("x", "low"), ("panel", "rank"), ("condition", "error")])
def test_a_factor_may_be_named_like_a_column_of_the_analysis(names):
    plain, odd = (
        tables(Analysis(stored_run(grid(**dict.fromkeys(pair, (1, 2))), generated=False)))
        for pair in (("a", "b"), names)
    )
    for name, own in [("winners", "winners"), ("curves_a", f"curves_{names[0]}")]:
        assert plain[name].select_dtypes("number").to_numpy() == pytest.approx(
            odd[own].select_dtypes("number").to_numpy(), nan_ok=True
        )


def test_the_heatmap_leaves_out_models_that_guess():
    run = stored_run(models={"perfect": 1.0, "naive": None})
    assert (figures(Analysis(run))["heatmap"].axes[0].collections[0].get_array() == 1).all()


def test_interleaved_groups_are_bars_with_a_dot_on_each_member():
    scores = pd.DataFrame([[6, 5, 4, 3, 2, 1]] * 2, columns=list("123456"))
    same_side = scores.columns.isin(list("124"))
    p = pd.DataFrame(same_side[:, None] == same_side, scores.columns, scores.columns, float)
    looks = palette(pd.DataFrame({"model": scores.columns, "guesses": False}))

    def bars(p_values):
        fresh = Comparison(scores, "accuracy", scores.index, 0)
        vars(fresh)["p_values"] = p_values
        lines = critical_difference(fresh, looks).axes[0].lines
        return [list(line.get_xdata()) for line in lines if line.get_color() == INK]

    assert bars(p) == [[1, 2, 4], [3, 5, 6]]
    assert bars(p * 0) == []


def test_twenty_models_look_different_and_fit_on_the_page():
    models = {f"a_rather_long_model_name_{i}": 0.55 + i / 50 for i in range(20)}
    run = stored_run(grid(noise=range(1, 13)), models, cases=40, folds=1)
    looks = palette(run.models).values()
    assert len({(look.colour, look.marker) for look in looks}) == 20
    assert len({str(look.area) for look in looks}) == 20
    drawn = figures(Analysis(run))
    for name in ("critical_difference_accuracy", "cost", "winners"):
        figure = drawn[name]
        figure.draw_without_rendering()
        used = figure.get_tightbbox()
        assert figure.bbox_inches.padded(0.01).count_contains(used.corners()) == 4, name
