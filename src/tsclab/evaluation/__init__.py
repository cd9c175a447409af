"""Splits, metrics and the choice of a setting."""
