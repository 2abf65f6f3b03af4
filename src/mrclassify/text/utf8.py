"""UTF-8 in kernels, eight bytes at a time. Every buffer ends in ``PADDING`` spare bytes."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from mrclassify.arrays import Bytes, Int32s
from mrclassify.kernels import subkernel

PADDING = 8

# An unsigned index spares numba's test for a negative one.
u64: Any = np.uint64
# A variable that starts as a bare 0, or as a narrow integer, would compile each callee a second time.
i64: Any = np.int64


def padded(data: Bytes) -> Bytes:
    return np.concatenate((data, np.zeros(PADDING, np.uint8)))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(
        builder.gep(data, [arguments[1]]), context.get_value_type(types.int64).as_pointer()
    )


@intrinsic
def _load(typing_context: Any, text: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return types.int64(text, types.int64), generate


@intrinsic
def _store(typing_context: Any, text: Any, position: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)
        return context.get_dummy_value()

    return types.none(text, types.int64, types.int64), generate


# The eight bytes at a position as one little-endian integer, and the reverse.
load: Any = _load
store: Any = _store


@subkernel
def decode(text: Bytes, position: int) -> tuple[int, int]:
    """The code point that starts at a position, and its length in bytes."""
    raw = load(text, position)
    if raw & 0xF0 == 0xE0:
        return (raw & 0x0F) << 12 | (raw >> 2) & 0xFC0 | (raw >> 16) & 0x3F, 3
    if raw & 0x80 == 0:
        return raw & 0x7F, 1
    if raw & 0x20 == 0:
        return (raw & 0x1F) << 6 | (raw >> 8) & 0x3F, 2
    return (raw & 0x07) << 18 | (raw << 4) & 0x3F000 | (raw >> 10) & 0xFC0 | (raw >> 24) & 0x3F, 4


@subkernel
def append(target: Bytes, size: int, source: Bytes, start: int, end: int) -> int:
    """Copy ``source[start:end]`` to ``target[size:]``, spoiling up to 7 bytes more. Returns the new size."""
    copied = 0
    while copied < end - start:
        store(target, size + copied, load(source, start + copied))
        copied += 8
    return size + end - start


@subkernel
def span(edges: Int32s, index: int) -> tuple[int, int]:
    """A start and an end from an array that holds them in turn."""
    return i64(edges[u64(2 * index)]), i64(edges[u64(2 * index + 1)])


@subkernel
def previous_character(text: Bytes, position: int) -> int:
    """The code point that ends at a position."""
    position -= 1
    while text[position] & 0xC0 == 0x80:
        position -= 1
    return decode(text, position)[0]
