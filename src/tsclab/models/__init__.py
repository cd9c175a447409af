"""The built-in classifiers. Each is an ordinary aeon and scikit-learn estimator."""

from typing import TYPE_CHECKING

from tsclab.lazy import exporter
from tsclab.models.catalog import BUILT_IN

if TYPE_CHECKING:
    from tsclab.models.catch22 import Catch22Classifier
    from tsclab.models.centroid import CentroidClassifier
    from tsclab.models.cnn import CNNClassifier
    from tsclab.models.naive import NaiveClassifier, WeightedNaiveClassifier
    from tsclab.models.rocket import RocketClassifier
    from tsclab.models.tsf import TimeSeriesForestClassifier
    from tsclab.models.tsfresh import TSFreshClassifier
    from tsclab.models.weasel import WEASEL

__all__ = [
    "WEASEL",
    "CNNClassifier",
    "Catch22Classifier",
    "CentroidClassifier",
    "NaiveClassifier",
    "RocketClassifier",
    "TSFreshClassifier",
    "TimeSeriesForestClassifier",
    "WeightedNaiveClassifier",
]

__getattr__ = exporter(__name__, {entry.class_name: entry.module for entry in BUILT_IN.values()})
