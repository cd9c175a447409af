"""ROCKET: random convolutional kernels and a ridge classifier."""

from tsclab.models.convolution.rocket.classifier import RocketClassifier

__all__ = ["RocketClassifier"]
