"""QUANT: quantiles of fixed intervals, and extra trees."""

from tsclab.models.intervals.quant.classifier import QUANTClassifier

__all__ = ["QUANTClassifier"]
