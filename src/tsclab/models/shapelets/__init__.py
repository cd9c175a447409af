"""Classifiers that look for short patterns taken from the training series."""
