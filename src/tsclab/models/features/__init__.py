"""Classifiers on summary features of whole series."""
