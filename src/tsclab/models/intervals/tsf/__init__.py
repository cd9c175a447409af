"""Time series forest.

Deng, Runger, Tuv and Martyanov, "A time series forest for classification and feature
extraction", Information Sciences 239, 2013.
"""
