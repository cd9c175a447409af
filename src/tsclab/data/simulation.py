"""From a generator's name and factors to its recipe, or to one dataset."""

from collections.abc import Mapping

import numpy as np

from tsclab.data.corruptions import Corruptions
from tsclab.data.corruptions.base import Outline
from tsclab.data.dataset import Series
from tsclab.data.factors import FactorDoc, canonical
from tsclab.data.generators.catalog import GENERATORS
from tsclab.data.generators.custom import CustomRecipe, signature_of
from tsclab.data.recipe import BuiltInRecipe
from tsclab.errors import InputError, unknown


def build_recipe(
    generator: str, factors: Mapping[str, object], seed: int, replicate: int = 0
) -> tuple[BuiltInRecipe | CustomRecipe, Corruptions]:
    """Validate a generator's and the corruptions' `factors`, one value each. Draws nothing."""
    seed = canonical(seed)
    if type(seed) is not int or not 0 <= seed < 2**32 - replicate:
        raise InputError(
            f"seed = {seed!r} is not a whole number from 0 to {2**32 - 1 - replicate}."
        )
    # An argument of a user's function is the function's, whatever it is called.
    names = [name for name, *_ in factor_docs(generator)]
    corrupting = [name for name in Corruptions.defaults() if name not in names]
    own = {name: value for name, value in factors.items() if name not in corrupting}
    corruptions = Corruptions.build({name: factors[name] for name in factors if name not in own})
    if generator not in GENERATORS:
        return CustomRecipe.build(generator, seed, replicate, own), corruptions
    if strangers := own.keys() - names:
        raise unknown(f"{generator} factor", min(strangers), [*names, *corrupting])
    return BuiltInRecipe(generator, seed, replicate, GENERATORS[generator].build(own)), corruptions


def factor_docs(generator: str) -> list[FactorDoc]:
    """The name, default and description of each of a generator's own factors."""
    if isinstance(generator, str) and ":" in generator:
        return signature_of(generator).docs()
    if not isinstance(generator, str) or generator not in GENERATORS:
        raise unknown("generator", generator, [*GENERATORS, "package.module:function"])
    return sorted(GENERATORS[generator].docs(), key=lambda doc: doc[0] != "classes")


def simulate(
    generator: str = "waves", *, seed: int = 0, **factors: object
) -> tuple[Series, np.ndarray]:
    """Draw one labelled dataset: the one that a study with this seed trains on.

    Parameters
    ----------
    generator : str
        "waves", "shapelet", "interval", "dictionary", "elastic", "autoregressive", "cbf", or a
        function of your own as "package.module:function".
    seed : int
        Fixes the data, together with the factors.
    **factors
        The generator's factors and any corruptions, one value each. ``tsclab list`` names them.

    Returns
    -------
    X : ndarray of shape (n_cases, n_channels, n_timepoints)
        The series, class by class. NaN marks a gap.
    y : ndarray of shape (n_cases,)
        Their labels.

    Examples
    --------
    >>> X, y = simulate("waves", classes=4, noise=20)
    >>> X.shape
    (200, 1, 1000)
    """
    recipe, corruptions = build_recipe(generator, factors, seed)
    splitting = [step.name for step in corruptions.steps if step.share_kept < 1]
    for name in [*splitting, *["noise_on"] * (factors.get("noise_on") == "test")]:
        raise InputError(
            f"{name} = {factors[name]!r} tells training from test cases, so it needs a study. "
            "Leave it out to draw one dataset."
        )
    data = recipe.draw()
    outline = Outline.of(data.shape[1], data.class_counts)
    data = corruptions.bind(outline, recipe.seed)[0].apply(data, recipe.seed)
    return data.X, data.y
