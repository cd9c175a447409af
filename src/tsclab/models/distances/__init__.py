"""Classifiers that compare whole series."""
