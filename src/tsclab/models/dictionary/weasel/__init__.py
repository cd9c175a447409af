"""WEASEL: logistic regression on the counts of Fourier words from windows of many sizes.

Schäfer and Leser, "Fast and Accurate Time Series Classification with WEASEL", CIKM 2017.
"""
