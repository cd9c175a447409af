"""A random forest on tsfresh's features."""
