"""A fitted model: how it is trained, what it takes, what it answers, and its file.

Loading and predicting must start quickly, so only `training` may import aeon or scikit-learn.
"""
