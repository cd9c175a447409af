"""Baselines that guess."""
