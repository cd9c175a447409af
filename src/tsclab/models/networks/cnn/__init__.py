"""A small convolutional network, trained by vectorised kernels."""

from tsclab.models.networks.cnn.classifier import CNNClassifier

__all__ = ["CNNClassifier"]
