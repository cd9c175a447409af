"""Counts and runs of outputs above a bias, for two vectors at the price of one.

A `Vector` here holds two 16-bit integers per lane: one for each of the two.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from tsclab.models.simd import LANES

LONGEST_STRETCH = 360
"""The most outputs whose earliness fits in 16 bits."""

_SHORTS = ir.VectorType(ir.IntType(16), 2 * LANES)
_ZEROS, _ONES = _SHORTS(None), _SHORTS([1] * 2 * LANES)
_HAS_MASKS = LANES == 16
_PLACES = np.arange(2 * LANES).reshape((2, -1), order="C" if _HAS_MASKS else "F")
"""Where the integers of each of the two are. AVX-512 joins two masks end to end in one step, and
other processors blend two vectors in one."""
_ALTERNATELY = np.array([i + i % 2 * 2 * LANES for i in range(2 * LANES)])


def _shuffle(builder: Any, a: Any, b: Any, places: np.ndarray) -> Any:
    mask = ir.VectorType(cgutils.int32_t, len(places))(places.tolist())
    return builder.shuffle_vector(a, b, mask)


@intrinsic
def track_runs(_: Any, state: Any, a: Any, bias_a: Any, b: Any, bias_b: Any) -> Any:
    """Take two outputs into the `state`: a count, its earliness, the run and the longest run.

    The earliness adds up the count so far, so each output counts as often as outputs are left.
    A run stops growing at 65,535.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def call(name: str, *operands: Any) -> Any:
            kind = ir.FunctionType(_SHORTS, [_SHORTS] * 2)
            name = f"llvm.{name}.v{2 * LANES}i16"
            function = cgutils.get_or_insert_function(builder.module, kind, name)
            return builder.call(function, operands)

        old = cgutils.unpack_tuple(builder, args[0])
        count, earliness, run, longest = (builder.bitcast(item, _SHORTS) for item in old)
        above = builder.fcmp_ordered(">", *args[1:3]), builder.fcmp_ordered(">", *args[3:])
        if _HAS_MASKS:
            mask = _shuffle(builder, *above, _PLACES.ravel())
            count = builder.select(mask, call("uadd.sat", count, _ONES), count)
            run = builder.select(mask, call("uadd.sat", run, _ONES), _ZEROS)
        else:
            wide = ir.VectorType(cgutils.int32_t, LANES)
            first, second = (builder.bitcast(builder.sext(each, wide), _SHORTS) for each in above)
            mask = _shuffle(builder, first, second, _ALTERNATELY)
            count = builder.sub(count, mask)  # which is 0 or -1
            run = builder.and_(call("uadd.sat", run, _ONES), mask)
        new = count, builder.add(earliness, count), run, call("umax", longest, run)
        return context.make_tuple(builder, state, [builder.bitcast(x, old[0].type) for x in new])

    return state(state, a, bias_a, b, bias_b), generate


@intrinsic
def unpair(_: Any, pairs: Any, which: Any) -> Any:
    """The first (0) or second (1) integer of each lane, as ordinary numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = builder.bitcast(args[0], _SHORTS)
        first, second = (_shuffle(builder, both, both, places) for places in _PLACES)
        chosen = builder.select(cgutils.is_not_null(builder, args[1]), second, first)
        return builder.uitofp(chosen, args[0].type)

    return pairs(pairs, which), generate
