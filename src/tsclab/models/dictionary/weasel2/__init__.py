"""WEASEL 2: counts of binary Fourier words in random dilated windows, and a ridge classifier."""

from tsclab.models.dictionary.weasel2.classifier import WEASEL_V2

__all__ = ["WEASEL_V2"]
