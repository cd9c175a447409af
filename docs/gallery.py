"""Draw the pictures of data.md: ``python docs/gallery.py``."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from tsclab.data.generators.catalog import GENERATORS
from tsclab.data.generators.shapes import SHAPES
from tsclab.data.generators.waves import WAVES
from tsclab.data.simulation import build_recipe, simulate

IMAGES = Path(__file__).parent / "img"
BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#C8C8C8"
SINE = {"classes": ["sin", "sin"], "length": 200, "frequency": 3}


def panels(name, rows, columns, height=1.3, **shared):
    """Yield the axes of a picture, and save it once they have been drawn on."""
    figure = Figure(figsize=(9, height * rows + 0.3), dpi=100, layout="constrained")
    for axes in figure.subplots(rows, columns, **shared).flat:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=7)
        yield axes
        axes.title.set_size(9)
        if not axes.has_data():
            axes.remove()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{name}.png", optimize=True)


def setting(factors):
    return ", ".join(f"{name} = {value}" for name, value in factors.items())


def waves():
    X, y = simulate(classes=len(WAVES), cases=len(WAVES), frequency=3, noise=0)
    for k, axes in enumerate(panels("waves", 2, 4, sharey=True)):
        if k < len(WAVES):
            axes.plot(X[k, 0], color=BLUE, linewidth=1)
            axes.set_title(y[k])


def mechanisms():
    names = [name for name in GENERATORS if name != "waves"]
    legible = {
        "dictionary": {"length": 700, "shapes": ["sine", "step"]},
        "autoregressive": {"coefficient": -0.7, "spacing": 0.8},
    }
    for k, axes in enumerate(panels("mechanisms", len(names), 3, height=1.2, sharey="row")):
        name, code = names[k // 3], k % 3
        X, y = simulate(name, classes=3, cases=6, noise=0, **legible.get(name, {}))
        if name not in legible:
            axes.plot(X[2 * code + 1, 0], color=ORANGE, linewidth=0.8, alpha=0.6)
        axes.plot(X[2 * code, 0], color=BLUE, linewidth=0.8)
        axes.set_title(f"{name}: {y[2 * code]}")


def shapes():
    X, y = simulate("shapelet", classes=5, cases=5, length=99, shape_length=99, noise=0)
    for k, axes in enumerate(panels("shapes", 1, len(SHAPES), height=1.1, sharey=True)):
        axes.plot(X[k, 0], color=BLUE, linewidth=1)
        axes.set_title(y[k])


def variation():
    settings = [
        {"phase_jitter": 0.3},
        {"frequency_jitter": 0.15},
        {"amplitude_jitter": 0.5},
        {"warp": 0.6},
        {"drift": 3},
        {"snr": 10},
    ]
    for axes, factors in zip(panels("variation", 2, 3, sharey=True), settings, strict=True):
        X, _ = simulate(
            **SINE, cases=4, **(factors if "snr" in factors else factors | {"noise": 0})
        )
        for series, colour in zip(X[:3, 0], (BLUE, ORANGE, GREEN), strict=True):
            axes.plot(series, color=colour, linewidth=0.9)
        axes.set_title(setting(factors))


def noise():
    kinds = ["normal", "uniform", "laplace", "student-t", "autoregressive"]
    for k, axes in enumerate(panels("noise", 2, len(kinds), sharey="row")):
        X, _ = simulate(min=0, max=0, noise=1, noise_type=kinds[k % len(kinds)])
        if k < len(kinds):
            axes.plot(X[0, 0, :200], color=BLUE, linewidth=0.6)
            axes.set_title(kinds[k])
        else:
            axes.hist(X.ravel(), np.linspace(-5, 5, 61), density=True, color=BLUE)


def corruptions():
    of_series = [
        {"added_noise": 0.5},
        {"length_fraction": 0.5},
        {"outliers": 0.03},
        {"missing": 0.3},
        {"missing": 0.3, "missing_block": 20},
    ]
    of_cases = [{"label_noise": 0.2}, {"train_fraction": 0.3}]
    settings = [*of_series, *of_cases, None]
    for axes, factors in zip(panels("corruptions", 4, 2, height=1.2), settings, strict=True):
        if factors is None:
            continue
        recipe, corruptions = build_recipe(
            "waves", SINE | {"cases": 40, "noise": 0} | factors, seed=0
        )
        data = recipe.draw()
        train = corruptions.apply(data, seed=0)
        if factors in of_series:
            axes.plot(data.X[0, 0], color=GREY, linewidth=2)
            axes.plot(train.X[0, 0], ".-", color=BLUE, linewidth=0.7, markersize=2)
        else:
            rows = corruptions.keep(np.arange(40), data.y, seed=0)
            axes.plot(data.y == "sin_2", "o", color=GREY, markersize=6)
            axes.plot(rows, train.y[rows] == "sin_2", "o", color=BLUE, markersize=3)
            axes.set_yticks([0, 1], ["class 1", "class 2"])
            axes.set_ylim(-0.5, 1.5)
        axes.set_title(setting(factors))


if __name__ == "__main__":
    for draw in (waves, mechanisms, shapes, variation, noise, corruptions):
        draw()
