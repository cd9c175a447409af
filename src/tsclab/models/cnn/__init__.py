"""A small convolutional network, trained by hand-vectorised kernels."""

from tsclab.models.cnn.classifier import CNNClassifier

__all__ = ["CNNClassifier"]
