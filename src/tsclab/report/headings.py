"""Plain words for the names of columns, factors and measures. Files keep the names themselves."""

import re

from tsclab.analysis.measures import COSTS
from tsclab.data.corruptions import CORRUPTIONS
from tsclab.data.descriptors import DESCRIPTORS
from tsclab.evaluation.metrics import METRICS
from tsclab.report.text import capital

HEADINGS = {
    "ahead_above": "ahead above it",
    "ahead_below": "ahead below it",
    "at": "other factors",
    "below_ceiling": "below the best possible",
    "best_on_test": "chosen on the test fold",
    "ceiling": "best possible",
    "df": "degrees of freedom",
    "fit_seconds": "training time (s)",
    "loss_low": "95% interval",
    "low": "95% interval",
    "n_cases": "cases",
    "n_channels": "channels",
    "n_classes": "classes",
    "n_datasets": "datasets",
    "n_folds": "folds",
    "n_settings": "settings",
    "n_tested": "cases tested",
    "n_timepoints": "points in a series",
    "noise_on": "what is corrupted",
    "p": "p value",
    "p_holm": "p value, corrected",
    "pareto": "on the Pareto front",
    "peak_mib": "peak memory (MiB)",
    "predict_seconds": "prediction time (s)",
    "r2": "R²",
    "se": "standard error",
    "snr": "signal-to-noise ratio",
    "spearman": "Spearman's correlation",
    "truth": "true class",
}
UNITS = dict.fromkeys(["added_noise", "offset", "added_drift"], "standard deviations") | {
    "clock": "times the assumed speed",
    "gain": "times the recorded values",
    "missing": "share of the values",
    "outliers": "share of the values",
    "time_shift": "share of the length",
}
_WORDS = {
    **{name: kind.title for name, kind in CORRUPTIONS.items()},
    **{name: metric.title for name, metric in METRICS.items()},
    **COSTS,
    **{name: words[0].lower() + words[1:] for name, words in DESCRIPTORS.items()},
    **HEADINGS,
}


def plain(name: str) -> str:
    """A column, factor or measure as it reads inside a sentence."""
    return _WORDS.get(name, name.replace("_", " "))


def heading(name: str) -> str:
    """The same above a column, or along an axis."""
    return capital(plain(name))


def plain_terms(text: str) -> str:
    """Such as "added_noise = 1, source = my_file" or "noise x duty", with factors in words."""
    return re.sub(r"(?<!= )\b\w+_\w+\b(?=$| )", lambda name: plain(name[0]), text)
