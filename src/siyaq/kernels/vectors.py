"""A numba type of 16 float32 lanes, with which kernels write their SIMD arithmetic explicitly.

The lane count is fixed. A CPU with narrower registers uses 2 or 4 of them for a vector, and rounds
every sum identically. Offsets count elements of a C-contiguous array, whatever its shape.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, batched
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from siyaq.kernels.compilation import inlined
from siyaq.kernels.numba_compat import emit_bounds_check

LANES = 16

INT16, INT32, INT64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)
_INT_VECTOR = ir.VectorType(INT32, LANES)
_FLOAT_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZERO_VECTOR = ir.Constant(_FLOAT_VECTOR, [0.0] * LANES)
_BYTE_POINTER = ir.IntType(8).as_pointer()
_FALSE = ir.IntType(1)(0)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOAT_VECTOR)


Vector: Any = _VectorType()


def emit_splat(builder: Any, value: Any) -> Any:
    """Emit a vector that has the LLVM scalar `value` in every lane."""
    zeros = ir.Constant(ir.VectorType(value.type, LANES), None)
    vector = builder.insert_element(zeros, value, INT32(0))
    return _emit_shuffle(builder, vector, vector, [0] * LANES)


def _emit_shuffle(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    indices = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(INT32, len(indices))(indices))


def _emit_group_shuffle(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    """Emit the same shuffle of 4 `lanes` within each 128-bit group."""
    indices = (group + lane for group in range(0, LANES, 4) for lane in lanes)
    return _emit_shuffle(builder, first, second, indices)


def _emit_concatenation(builder: Any, vectors: Sequence[Any]) -> Any:
    while len(vectors) > 1:
        pairs = batched(vectors, 2, strict=True)
        vectors = [_emit_shuffle(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return vectors[0]


def _emit_comparison_mask(builder: Any, comparison: str, vectors: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered(comparison, *vectors), ir.IntType(LANES))
    return builder.zext(mask, INT64)


def _emit_vector_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Emit a pointer to the vector at offset `args[1]` of the array `args[0]`."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    for offset in (args[1], builder.add(args[1], INT64(LANES - 1))):
        emit_bounds_check(context, builder, offset, array.nitems)
    element = builder.gep(array.data, [args[1]])
    return builder.bitcast(element, ir.VectorType(array.data.type.pointee, LANES).as_pointer())


@intrinsic
def load_vector(_: Any, array: Any, offset: Any) -> Any:
    """Load 16 elements as floats, from an array of float32, int32 or narrower unsigned counts."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = builder.load(_emit_vector_pointer(context, builder, signature, args), align=1)
        if array.dtype == types.float32:
            return lanes
        return (builder.sitofp if array.dtype.signed else builder.uitofp)(lanes, _FLOAT_VECTOR)

    return Vector(array, types.int64), generate_code


@intrinsic
def store_vector(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Store `vector` in an array of float32."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _emit_vector_pointer(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, Vector), generate_code


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """Broadcast `value` to every lane."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit_splat(builder, args[0])

    return Vector(types.float32), generate_code


@intrinsic
def extract_lane(_: Any, vector: Any, lane: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.float32(Vector, types.int64), generate_code


@intrinsic
def compute_prefix_sums(_: Any, vector: Any) -> Any:
    """Return the inclusive prefix sums of the lanes."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        for step in (1, 2, 4, 8):
            shifted = (i - step if i >= step else LANES for i in range(LANES))
            sums = builder.fadd(sums, _emit_shuffle(builder, sums, _ZERO_VECTOR, shifted))
        return sums

    return Vector(Vector), generate_code


@inlined
def sum_lanes(vector: Vector) -> float:
    return extract_lane(compute_prefix_sums(vector), LANES - 1)


@intrinsic
def count_lanes_below(_: Any, vector: Any, limits: Any) -> Any:
    """Count the lanes in which `vector` < `limits`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(_emit_comparison_mask(builder, "<", args))

    return types.int64(Vector, Vector), generate_code


@intrinsic
def is_element_below(_: Any, array: Any, offset: Any, limit: Any) -> Any:
    """Return whether a float32 element is below `limit`. Neither may be negative."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        struct = context.make_array(array)(context, builder, args[0])
        emit_bounds_check(context, builder, args[1], struct.nitems)
        # Such floats are ordered as their bits are, and integers compare in fewer instructions.
        # The load is atomic, or LLVM would vectorize the caller's short loop.
        pointer = builder.bitcast(builder.gep(struct.data, [args[1]]), INT32.as_pointer())
        bits = builder.load_atomic(pointer, "monotonic", 4)
        return builder.icmp_unsigned("<", bits, builder.bitcast(args[2], INT32))

    return types.boolean(array, types.int64, types.float32), generate_code


@intrinsic
def find_equal_lane(_: Any, left: Any, right: Any) -> Any:
    """Return the first lane in which `left` == `right`, or a value ≥ `LANES` if there is none."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(_emit_comparison_mask(builder, "==", args), _FALSE)

    return types.int64(Vector, Vector), generate_code


@intrinsic
def mask_lanes_below(_: Any, vector: Any, limits: Any) -> Any:
    """Return a bit mask of the lanes in which `vector` < `limits`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_comparison_mask(builder, "<", args)

    return types.int64(Vector, Vector), generate_code


@intrinsic
def pop_lowest_bit(_: Any, mask: Any) -> Any:
    """Return the index of the lowest set bit of `mask`, and `mask` with that bit cleared."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        remaining = builder.and_(args[0], builder.sub(args[0], INT64(1)))
        lowest = builder.cttz(args[0], _FALSE)
        return context.make_tuple(builder, signature.return_type, [lowest, remaining])

    return types.UniTuple(types.int64, 2)(types.int64), generate_code


@intrinsic
def select_where_below(_: Any, vector: Any, limits: Any, if_true: Any, if_false: Any) -> Any:
    """Return `if_true` in the lanes in which `vector` < `limits`, and `if_false` in the others."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", args[0], args[1]), args[2], args[3])

    return Vector(Vector, Vector, Vector, Vector), generate_code


@intrinsic
def approximate_power(_: Any, vector: Any, exponent: Any) -> Any:
    """Raise positive lanes to `exponent`, times a constant, within 10%. The exponent is near 1.

    A float's bits approximate its logarithm.
    """

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        fixed_point = builder.fptosi(builder.fmul(args[1], args[1].type(1024.0)), INT32)
        logarithms = builder.lshr(builder.bitcast(args[0], _INT_VECTOR), _INT_VECTOR(10))
        bits = builder.mul(logarithms, emit_splat(builder, fixed_point))
        return builder.bitcast(bits, _FLOAT_VECTOR)

    return Vector(Vector, types.float32), generate_code


@intrinsic
def select_lanes(_: Any, array: Any, offset: Any, quantiles: Any) -> Any:
    """Draw a lane from each of the 16 vectors of weights at `offset`, by 1 quantile for each.

    Returns the lanes, and by how much each quantile's mass exceeds that of the earlier lanes.
    """

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _emit_vector_pointer(context, builder, signature, args)
        # After the transposition, all 16 draws compare the same lane together.
        *sums, total = accumulate(_emit_transposed_load(builder, pointer), builder.fadd)
        target = builder.fmul(total, args[2])
        lanes, skipped = _INT_VECTOR(0), _ZERO_VECTOR
        for cumulative in sums:
            is_below = builder.fcmp_ordered("<", cumulative, target)
            lanes = builder.sub(lanes, builder.sext(is_below, _INT_VECTOR))
            skipped = builder.select(is_below, cumulative, skipped)
        results = builder.sitofp(lanes, _FLOAT_VECTOR), builder.fsub(target, skipped)
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(Vector, 2)(array, types.int64, Vector), generate_code


def _emit_transposed_load(builder: Any, pointer: Any) -> Iterator[Any]:
    """Emit the columns of 16 × 16 floats. Loads replace AVX2's slow shuffles across 128 bits."""
    quads = builder.bitcast(pointer, ir.VectorType(ir.FloatType(), 4).as_pointer())
    for quad in range(LANES // 4):
        rows = [
            builder.load(builder.gep(quads, [INT64(4 * row + quad)]), align=4)
            for row in range(LANES)
        ]
        a, b, c, d = (_emit_concatenation(builder, rows[first::4]) for first in range(4))
        for pairs in ((0, LANES, 1, LANES + 1), (2, LANES + 2, 3, LANES + 3)):
            upper = _emit_group_shuffle(builder, a, b, pairs)
            lower = _emit_group_shuffle(builder, c, d, pairs)
            for lanes in ((0, 1, LANES, LANES + 1), (2, 3, LANES + 2, LANES + 3)):
                yield _emit_group_shuffle(builder, upper, lower, lanes)


@intrinsic
def gather_vector(_: Any, indices: Any, offset: Any, values: Any, base: Any) -> Any:
    """Load `values[base + indices[offset + lane]]`, for uint16 `indices` and float32 `values`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector_pointer = _emit_vector_pointer(context, builder, signature, args)
        pointer = builder.bitcast(vector_pointer, INT16.as_pointer())
        array, lanes = context.make_array(values)(context, builder, args[2]), _ZERO_VECTOR
        data = builder.gep(array.data, [args[3]])
        for i in range(LANES):
            # Atomic, or LLVM would load one vector of indices and extract each, which is slower.
            index = builder.load_atomic(builder.gep(pointer, [INT64(i)]), "monotonic", 2)
            value = builder.load(builder.gep(data, [builder.zext(index, INT64)]))
            lanes = builder.insert_element(lanes, value, INT32(i))
        return lanes

    return Vector(indices, types.int64, values, types.int64), generate_code


@intrinsic
def decrement_key_count(_: Any, array: Any, offset: Any, key: Any) -> Any:
    """Decrement the count of `key` among 16 uint16 keys and then 16 counts. Return the counts."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        keys_pointer = _emit_vector_pointer(context, builder, signature, args)
        counts_pointer = builder.gep(keys_pointer, [INT64(1)])
        counts = builder.load(counts_pointer, align=2)
        keys = builder.load(keys_pointer, align=2)
        matches = builder.icmp_unsigned("==", keys, emit_splat(builder, args[2]))
        matches = builder.and_(matches, builder.icmp_unsigned("!=", counts, counts.type(0)))
        counts = builder.sub(counts, builder.zext(matches, counts.type))
        builder.store(counts, counts_pointer, align=2)
        return builder.uitofp(counts, _FLOAT_VECTOR)

    return Vector(array, types.int64, types.uint16), generate_code


@intrinsic
def select_without_branch(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Return `if_true if condition else if_false`. LLVM would turn that into a branch."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        selected = builder.select(*args)
        selected.set_metadata("unpredictable", builder.module.add_metadata([]))
        return selected

    return types.int64(types.boolean, types.int64, types.int64), generate_code


@intrinsic
def disable_unrolling(_: Any) -> Any:
    """Keep the calling kernel's loops rolled. Short ones run and compile faster that way."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.function.attributes.add("optsize")
        return context.get_dummy_value()

    return types.none(), generate_code


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Prefetch the cache line of an element. An `offset` past the end is harmless."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        pointer = builder.bitcast(builder.gep(data, [args[1]]), _BYTE_POINTER)
        function_type = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER, INT32, INT32, INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        builder.call(function, [pointer, INT32(0), INT32(3), INT32(1)])
        return context.get_dummy_value()

    return types.none(array, types.int64), generate_code


def _register_operator(python_operator: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply_instruction(_: Any, left: Any, right: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args)

        return Vector(Vector, Vector), generate_code

    @overload(python_operator)
    def select_overload(left, right):  # type: ignore[no-untyped-def]  # numba compares signatures
        if left == right == Vector:
            return lambda left, right: apply_instruction(left, right)
        return None


_register_operator(operator.add, "fadd")
_register_operator(operator.sub, "fsub")
_register_operator(operator.mul, "fmul")
_register_operator(operator.truediv, "fdiv")
