"""Simple classifiers for the others to beat."""
