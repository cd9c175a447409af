"""A random forest on tsfresh's features."""

from tsclab.models.features.tsfresh.classifier import TSFreshClassifier

__all__ = ["TSFreshClassifier"]
