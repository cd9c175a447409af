"""The nearest neighbour under dynamic time warping."""

from tsclab.models.distances.dtw.classifier import DTWClassifier

__all__ = ["DTWClassifier"]
