"""WEASEL 2: counts of binary Fourier words in random dilated windows, and a ridge classifier."""
