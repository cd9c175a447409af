"""MiniRocket's 84 kernels on a single channel, where they share most of their work.

An output is the sum of two parts: that of the first four taps, and that of the last four. The
kernels have only 15 different parts of each kind. Each is computed once, and handed to the kernels
that have it. The outputs equal those of `fixed_kernels.convolve` to the last bit.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tsclab.models.convolution.dilated import REACH, Lanes, take_steps
from tsclab.models.convolution.fixed_kernels import HALF, N_VECTORS, TAPS, first_kernel
from tsclab.models.simd import LANES, broadcast, store, vector_kernel

N_PARTS = 16
_PARTS = ir.VectorType(ir.FloatType(), N_PARTS)


@vector_kernel
def convolve_one(
    series: np.ndarray, dilation: int, half: int, trimmed: int, lanes: Lanes, outputs: np.ndarray
) -> None:
    """As `convolve`, with `lanes` of width 1. Half 1 must follow half 0 in them."""
    if half == 0:
        for t in range(len(series)):
            lanes.series[lanes.margin + t, 0] = series[t]
        take_steps(dilation, lanes, LANES)
    for t in range(trimmed, len(series) - trimmed):
        steps = lanes.steps[lanes.margin + t - REACH * dilation :]
        even, odd = _outputs(steps, dilation, broadcast(-0.0))  # which costs nothing to add
        for v in range(N_VECTORS):
            store(outputs, (v, t, 0), odd[v] if half else even[v])


@intrinsic
def _outputs(_: Any, steps: Any, dilation: Any, bias: Any) -> Any:
    """The vectors of both halves, for taps on ``steps[0], steps[dilation], ...``."""
    block = types.UniTuple(bias, N_VECTORS)
    halves = types.UniTuple(block, 2)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(steps)(context, builder, args[0]).data

        def pick(vector: Any, places: np.ndarray) -> Any:
            mask = ir.VectorType(cgutils.int32_t, len(places))(places.tolist())
            return builder.shuffle_vector(vector, vector, mask)

        def each_kernels_part(first_tap: int) -> Any:
            different, own = np.unique(TAPS[first_tap:][:REACH], axis=1, return_inverse=True)
            parts = _PARTS(None)
            for k, taps in enumerate(different, first_tap):
                step = builder.load(builder.gep(data, [builder.mul(args[1], args[1].type(k))]))
                step = builder.insert_element(_PARTS(None), step, cgutils.int32_t(0))
                taps = _PARTS(np.resize(taps, N_PARTS).tolist())
                term = builder.fmul(taps, pick(step, np.zeros(N_PARTS, int)), flags=["contract"])
                parts = builder.fadd(parts, term, flags=["contract"])
            return lambda first: pick(parts, own.ravel()[first : first + LANES])

        before, after = each_kernels_part(0), each_kernels_part(REACH)
        blocks = []
        for half in range(2):
            firsts = [half * HALF + first_kernel.py_func(v) for v in range(N_VECTORS)]
            vectors = [builder.fadd(builder.fadd(args[2], before(i)), after(i)) for i in firsts]
            blocks.append(context.make_tuple(builder, block, vectors))
        return context.make_tuple(builder, halves, blocks)

    return halves(steps, dilation, bias), generate
