"""MiniRocket's and MultiRocket's features: what a kernel's outputs do above each of its biases.

A task is one vector of kernels with one of their biases. Several tasks run through the outputs
together, so that none waits for its own last step.
"""

import numpy as np

from tsclab.models.convolution.dilated import REACH, Lanes
from tsclab.models.convolution.fixed_kernels import (
    HALF,
    N_VECTORS,
    FixedKernels,
    allocate_outputs,
    convolve,
    first_kernel,
)
from tsclab.models.convolution.one_channel import convolve_one
from tsclab.models.convolution.runs import LONGEST_STRETCH, track_runs, unpair
from tsclab.models.kernels import inlined
from tsclab.models.simd import (
    LANES,
    Block,
    Vector,
    broadcast,
    count_greater,
    counted,
    load,
    store,
    vector_kernel,
    where_greater,
)

POOLINGS = ("share", "longest run", "mean value", "mean position")


def pool(kernels: FixedKernels, n_poolings: int, X: np.ndarray, features: np.ndarray) -> None:
    """Fill each row of `features`, as (pooling, bias, kernel), with the first or all poolings."""
    lanes = Lanes.allocate(X.shape[2], kernels.dilations[-1], 1 if X.shape[1] == 1 else LANES)
    outputs = allocate_outputs(X.shape[2])
    shape = kernels.biases.shape if n_poolings == 1 else (n_poolings, *kernels.biases.shape)
    for case, row in zip(X, features, strict=True):
        _pool_case(kernels, case, lanes, outputs, row.reshape(shape))


@vector_kernel
def _pool_case(
    kernels: FixedKernels, case: np.ndarray, lanes: Lanes, outputs: np.ndarray, pooled: np.ndarray
) -> None:
    """The halves take turns to trim the outputs that need padding, unless all of them do."""
    for j in range(len(kernels.dilations)):
        dilation, rows = kernels.dilations[j], (kernels.first_bias[j], kernels.first_bias[j + 1])
        overhang = REACH * dilation if case.shape[1] > 2 * REACH * dilation else 0
        for half in range(2):
            trimmed = overhang * ((j + half) % 2)
            if len(case) == 1:
                convolve_one(case[0], dilation, half, trimmed, lanes, outputs)
            else:
                convolve(case, kernels.channels[j], dilation, half, trimmed, lanes, outputs)
            if pooled.ndim == 2:  # known when compiling, so only one branch is compiled
                _pool_shares(outputs, trimmed, kernels.biases, rows, half, pooled)
            else:
                _pool_all(outputs, trimmed, kernels.biases, rows, half, pooled)


@inlined
def _task(number: int, rows: tuple[int, int], half: int) -> tuple[int, tuple[int, int]]:
    """A task's vector, and the place of its biases. Numbers past the last repeat it."""
    n_rows = rows[1] - rows[0]
    vector, row = divmod(min(number, N_VECTORS * n_rows - 1), n_rows)
    return vector, (rows[0] + row, half * HALF + first_kernel(vector))


@inlined
def _pool_shares(
    outputs: np.ndarray,
    trimmed: int,
    biases: np.ndarray,
    rows: tuple[int, int],
    half: int,
    shares: np.ndarray,
) -> None:
    n_outputs = outputs.shape[1] - 2 * trimmed
    for number in range(0, N_VECTORS * (rows[1] - rows[0]), 3):
        (u, at_a), (v, at_b) = _task(number, rows, half), _task(number + 1, rows, half)
        w, at_c = _task(number + 2, rows, half)
        bias_a, bias_b, bias_c = load(biases, at_a), load(biases, at_b), load(biases, at_c)
        a = b = c = broadcast(0.0)
        for t in range(trimmed, trimmed + n_outputs):
            a = count_greater(a, load(outputs, (u, t, 0)), bias_a)
            b = count_greater(b, load(outputs, (v, t, 0)), bias_b)
            c = count_greater(c, load(outputs, (w, t, 0)), bias_c)
        store(shares, at_a, counted(a) / n_outputs)
        store(shares, at_b, counted(b) / n_outputs)
        store(shares, at_c, counted(c) / n_outputs)


@inlined
def _pool_all(
    outputs: np.ndarray,
    trimmed: int,
    biases: np.ndarray,
    rows: tuple[int, int],
    half: int,
    pooled: np.ndarray,
) -> None:
    stop, zero = outputs.shape[1] - trimmed, broadcast(0.0)
    for number in range(0, N_VECTORS * (rows[1] - rows[0]), 2):
        (u, at_a), (v, at_b) = _task(number, rows, half), _task(number + 1, rows, half)
        bias_a, bias_b = load(biases, at_a), load(biases, at_b)
        a = b = (zero, zero)
        total_a = total_b = zero
        runs = (zero, zero, zero, zero)
        for start in range(trimmed, stop, LONGEST_STRETCH):
            runs = (zero, zero, runs[2], runs[3])
            length = min(LONGEST_STRETCH, stop - start)
            for t in range(start, start + length):  # adding -0.0 lets LLVM add under a mask
                value_a, value_b = load(outputs, (u, t, 0)), load(outputs, (v, t, 0))
                runs = track_runs(runs, value_a, bias_a, value_b, bias_b)
                total_a = total_a + where_greater(value_a, bias_a, value_a, -0.0)
                total_b = total_b + where_greater(value_b, bias_b, value_b, -0.0)
            a, b = _carry(a, runs, 0, length), _carry(b, runs, 1, length)
        _finish(a, total_a, unpair(runs[3], 0), bias_a, stop - trimmed, pooled, at_a)
        _finish(b, total_b, unpair(runs[3], 1), bias_b, stop - trimmed, pooled, at_b)


@inlined
def _carry(counts: Block, runs: Block, which: int, length: int) -> Block:
    """Add a stretch's count and earliness to those before it."""
    count, earliness = counts
    return count + unpair(runs[0], which), earliness + count * length + unpair(runs[1], which)


@inlined
def _finish(
    counts: Block,
    total: Vector,
    longest: Vector,
    bias: Vector,
    n_outputs: int,
    pooled: np.ndarray,
    at: tuple[int, int],
) -> None:
    """The mean value has the bias added, as in the authors' code."""
    count, earliness = counts
    store(pooled[0], at, count / n_outputs)
    store(pooled[1], at, longest)
    store(pooled[2], at, where_greater(count, 0.0, total / count + bias, 0.0))
    store(pooled[3], at, where_greater(count, 0.0, n_outputs - earliness / count, -1.0))
