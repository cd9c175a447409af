"""A small convolutional network, trained by vectorised kernels."""
