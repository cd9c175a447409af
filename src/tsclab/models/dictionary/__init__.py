"""Classifiers on the counts of words that are spelt from windows."""
