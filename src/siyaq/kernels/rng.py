"""Counter-based random numbers: each is a function of a key and a counter, with no state.

The generator is SplitMix64 (Steele, Lea and Flood, 2014).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from siyaq.kernels.vectors import INT32, INT64, LANES, Vector, emit_splat

_INCREMENT = 0x9E3779B97F4A7C15
_MIXING_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))  # shift, multiplier


def derive_rng_keys(
    entropy: Sequence[int], key_count: int = 1, spawn_key: Sequence[int] = ()
) -> np.ndarray:
    """Return `key_count` independent uint64 keys, by NumPy's `SeedSequence`."""
    return np.random.SeedSequence(entropy, spawn_key=spawn_key).generate_state(key_count, np.uint64)


@intrinsic
def draw_uniform(_: Any, key: Any, counter: Any) -> Any:
    """Return element `counter` of the stream `key`, as a float32 in (0, 1]."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_output(builder, _emit_state(builder, *args), INT32, ir.FloatType())

    return types.float32(types.uint64, types.uint64), generate_code


@intrinsic
def draw_uniform_vector(_: Any, key: Any, counter: Any) -> Any:
    """Return `draw_uniform(key, counter + lane)` in each lane."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = emit_splat(builder, _emit_state(builder, *args))
        states = builder.add(first, first.type([i * _INCREMENT % 2**64 for i in range(LANES)]))
        int_type, float_type = (ir.VectorType(item, LANES) for item in (INT32, ir.FloatType()))
        return _emit_output(builder, states, int_type, float_type)

    return Vector(types.uint64, types.int64), generate_code


def _emit_state(builder: Any, key: Any, counter: Any) -> Any:
    return builder.add(key, builder.mul(counter, INT64(_INCREMENT)))


def _emit_output(builder: Any, bits: Any, int_type: Any, float_type: Any) -> Any:
    """Emit the mixing function for a scalar or vector state, and scale its top 24 bits."""
    constant = bits.type
    for shift, multiplier in _MIXING_ROUNDS:
        bits = builder.xor(bits, builder.lshr(bits, constant(shift)))
        bits = builder.mul(bits, constant(multiplier))
    bits = builder.trunc(builder.add(builder.lshr(bits, constant(40)), constant(1)), int_type)
    return builder.fmul(builder.sitofp(bits, float_type), float_type(2.0**-24))
