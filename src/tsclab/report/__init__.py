"""Figures, the HTML report and exports. Computes no statistics."""
