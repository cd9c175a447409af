"""How input data affects time-series classifiers."""
