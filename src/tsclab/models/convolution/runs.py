"""Counts and runs of outputs above a bias, for two vectors at the price of one.

Each lane of a `Vector` here holds two 16-bit integers: one for each of the two.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from tsclab.models.simd import LANES

LONGEST_STRETCH = 360
"""The most outputs whose earliness fits in 16 bits."""

_SHORTS = ir.VectorType(ir.IntType(16), 2 * LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_ALTERNATELY = ir.VectorType(ir.IntType(32), 2 * LANES)(
    [i + i % 2 * 2 * LANES for i in range(2 * LANES)]
)


@intrinsic
def track_runs(_: Any, state: Any, a: Any, bias_a: Any, b: Any, bias_b: Any) -> Any:
    """Take two outputs into the `state`: a count, its earliness, the run and the longest run.

    The earliness adds up the count so far, so each output counts as often as outputs are left.
    A run stops growing at 65,535.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def above(value: Any, bias: Any) -> Any:
            ones = builder.sext(builder.fcmp_ordered(">", value, bias), _INTEGERS)
            return builder.bitcast(ones, _SHORTS)

        def call(name: str, *operands: Any) -> Any:
            kind = ir.FunctionType(_SHORTS, [_SHORTS] * 2)
            name = f"llvm.{name}.v{2 * LANES}i16"
            function = cgutils.get_or_insert_function(builder.module, kind, name)
            return builder.call(function, operands)

        old = cgutils.unpack_tuple(builder, args[0])
        count, earliness, run, longest = (builder.bitcast(item, _SHORTS) for item in old)
        mask = builder.shuffle_vector(above(*args[1:3]), above(*args[3:]), _ALTERNATELY)  # 0 or -1
        count = builder.sub(count, mask)
        run = builder.and_(call("uadd.sat", run, _SHORTS([1] * 2 * LANES)), mask)
        new = count, builder.add(earliness, count), run, call("umax", longest, run)
        return context.make_tuple(builder, state, [builder.bitcast(x, old[0].type) for x in new])

    return state(state, a, bias_a, b, bias_b), generate


@intrinsic
def unpair(_: Any, pairs: Any, which: Any) -> Any:
    """The first (0) or second (1) integer of each lane, as ordinary numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = builder.bitcast(args[0], _INTEGERS)
        first = builder.and_(both, _INTEGERS([2**16 - 1] * LANES))
        second = builder.lshr(both, _INTEGERS([16] * LANES))
        chosen = builder.select(cgutils.is_not_null(builder, args[1]), second, first)
        return builder.sitofp(chosen, args[0].type)

    return pairs(pairs, which), generate
