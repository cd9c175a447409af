"""Metrics: how good a prediction is."""

from tsclab.evaluation.metrics.base import Metric
from tsclab.evaluation.metrics.catalog import METRICS, measure

__all__ = ["METRICS", "Metric", "measure"]
