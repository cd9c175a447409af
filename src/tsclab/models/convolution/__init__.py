"""Classifiers on the responses to convolutional kernels."""
