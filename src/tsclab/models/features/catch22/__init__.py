"""A random forest on the catch22 features."""
