"""Unpruned decision trees, and the forests made of them."""
