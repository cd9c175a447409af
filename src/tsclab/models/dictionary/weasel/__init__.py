"""WEASEL: logistic regression on the counts of Fourier words from windows of many sizes.

Schäfer and Leser, "Fast and Accurate Time Series Classification with WEASEL", CIKM 2017.
"""

from tsclab.models.dictionary.weasel.estimator import WEASEL

__all__ = ["WEASEL"]
