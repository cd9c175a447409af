import numpy as np
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from tsclab.models import simd
from tsclab.models.simd import LANES


@njit
def sigmoid_in_place(values):
    for i in range(0, len(values), LANES):
        simd.store(values, (i,), simd.sigmoid(simd.load(values, (i,))))


@njit
def mix(rows, out):
    a, b = simd.load_rows(rows, (1, 0), 2)
    sums = simd.correlate(
        (a, simd.broadcast(0.5)), simd.load_rows(rows, (0, 0), 3), (b, simd.broadcast(2))
    )
    larger = simd.where_greater(a, b, a, b)
    simd.store(out, (0, 0), (*sums, larger, simd.fma(a, 3, 1 - b) / simd.sqrt(b * b + 1)))
    return simd.total(a)


@njit
def order(rows):
    a, b = simd.load_rows(rows, (0, 0), 2)
    simd.store(rows, (0, 0), (simd.minimum(a, b), simd.maximum(a, b)))
    return simd.all_greater(a, b)


def test_lanes_are_compared_one_by_one_and_all_together():
    for lane in range(LANES + 1):
        rows = np.float32([np.arange(LANES) != lane, np.full(LANES, 0.5)])
        expected = np.sort(rows, axis=0)
        assert order(rows) == (lane == LANES)
        assert_array_equal(rows, expected)


def test_sigmoid_keeps_its_relative_precision_in_the_tail():
    z = np.linspace(-29, 40, 400 * LANES, dtype=np.float32)
    values = z.copy()
    sigmoid_in_place(values)
    assert_allclose(values, expit(z.astype(float)), rtol=3e-6)


def test_sigmoid_levels_off_for_any_argument():
    values = np.resize(np.float32([-np.inf, -1e38, -100, 100, 1e38, np.inf]), 3 * LANES)
    expected = np.where(values < 0, 2.0**-43, 1)
    sigmoid_in_place(values)
    assert_allclose(values, expected, rtol=1e-6)


def test_vector_operations_act_lane_by_lane():
    first, a, b = rows = np.random.default_rng(0).normal(size=(3, LANES)).astype(np.float32)
    out = simd.aligned_zeros(4, LANES)
    assert_allclose(mix(rows, out), a.sum(), atol=1e-5)
    sums = [a + b * first + 2 * a, 0.5 + b * a + 2 * b]
    assert_allclose(out, [*sums, np.maximum(a, b), (3 * a + 1 - b) / np.hypot(b, 1)], atol=1e-5)


def test_aligned_zeros_start_on_a_cache_line():
    for n in range(1, 40):
        array = simd.aligned_zeros(n, 3)
        assert array.ctypes.data % 64 == 0
        assert_array_equal(array, np.zeros((n, 3), np.float32), strict=True)
