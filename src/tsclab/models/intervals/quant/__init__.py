"""QUANT: quantiles of fixed intervals, and extra trees."""
