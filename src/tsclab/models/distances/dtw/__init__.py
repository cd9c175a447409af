"""The nearest neighbour under dynamic time warping."""
