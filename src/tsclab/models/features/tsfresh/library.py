"""tsfresh's own calculators and parameter sets, without its data frames."""

import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from tsfresh.feature_extraction import feature_calculators, settings

Parameters = list[dict[str, Any]]
"""The keyword arguments of each column that a calculator gives."""


@cache
def feature_set(name: str) -> Mapping[str, Parameters]:
    """The calculators of "minimal", "efficient" or "comprehensive", in tsfresh's column order."""
    logger = logging.getLogger(settings.__name__)  # It reports tsfresh's missing optional extras.
    was_disabled, logger.disabled = logger.disabled, True
    calculators = getattr(settings, f"{name.capitalize()}FCParameters")()
    logger.disabled = was_disabled
    return {
        calculator: parameters or [{}]
        for calculator, parameters in calculators.items()
        if not hasattr(getattr(feature_calculators, calculator), "index_type")  # Needs dates.
    }


def calculate(name: str, x: np.ndarray, parameters: Parameters) -> list[float]:
    """One calculator's columns for one series; NaN where it refuses the series."""
    calculator = getattr(feature_calculators, name)
    try:
        if calculator.fctype == "combiner":
            return [value for _, value in calculator(x, parameters)]
        return [calculator(x, **keywords) for keywords in parameters]
    except ValueError:
        return [np.nan] * len(parameters)
