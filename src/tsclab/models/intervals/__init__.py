"""Classifiers on summaries of intervals."""
