"""The built-in classifiers. Each is an ordinary aeon and scikit-learn estimator."""
