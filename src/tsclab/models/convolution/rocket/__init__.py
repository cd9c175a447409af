"""ROCKET: random convolutional kernels and a ridge classifier."""
