import numpy as np

from tsclab.data.conform import conform

RAGGED = [np.array([[1, np.nan, 3.0]]), np.array([[np.nan, 2, 4, 6, 8.0]])]


def test_padding_interpolates_gaps_and_continues_with_the_mean():
    np.testing.assert_array_equal(conform(RAGGED, 4, "pad")[:, 0], [[1, 2, 3, 2], [2, 2, 4, 6]])


def test_stretching_keeps_both_ends():
    np.testing.assert_array_equal(conform(RAGGED, 5, "stretch")[0, 0], [1, 1.5, 2, 2.5, 3])


def test_no_series_learns_from_another():
    np.testing.assert_array_equal(conform(RAGGED, 6, "pad")[:1], conform(RAGGED[:1], 6, "pad"))
