"""Records: frozen dataclasses of arrays and plain values, and their encoding as bytes.

The encoding is a JSON outline followed by the raw arrays. Decoding builds only classes marked
``@record``, so unlike a pickle it cannot run code.
"""

import dataclasses
import json
import math
import struct
from collections.abc import Iterator
from typing import Any, TypeVar, dataclass_transform

import numpy as np

T = TypeVar("T")

_CLASSES: dict[str, type] = {}
_LENGTH = struct.Struct("<Q")
_ALIGNMENT = 16


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def record(cls: type[T]) -> type[T]:
    """Make a frozen dataclass that can travel between tasks and be stored in a model.

    Fields hold arrays, other records, lists, tuples, dicts with string keys, and JSON scalars.
    Records may be shared between threads, so their arrays are never written after they are emitted.
    """
    _CLASSES[cls.__name__] = cls
    return dataclasses.dataclass(frozen=True)(cls)


def encode(value: Any) -> Iterator[bytes | memoryview]:
    """Yield the pieces of a value's encoding, without copying its arrays."""
    arrays: list[np.ndarray] = []
    outline = json.dumps(_outline(value, arrays), separators=(",", ":")).encode()
    outline += b" " * (-(_LENGTH.size + len(outline)) % _ALIGNMENT)
    yield _LENGTH.pack(len(outline)) + outline
    for array in arrays:
        yield np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        yield bytes(-array.nbytes % _ALIGNMENT)


def decode(buffer: bytearray | memoryview | np.ndarray) -> Any:
    """Rebuild a value. Its arrays are views of ``buffer``."""
    return _Decoder(memoryview(buffer)).value()  # type: ignore[arg-type]


class _Decoder:
    # A class, since a recursive closure is a cycle that would keep the buffer until a garbage collection.
    def __init__(self, view: memoryview) -> None:
        self._view = view
        self._position = _LENGTH.size + _LENGTH.unpack_from(view)[0]

    def value(self) -> Any:
        return self._build(json.loads(bytes(self._view[_LENGTH.size : self._position])))

    def _build(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._build(item) for item in node]
        if not isinstance(node, dict):
            return node
        ((kind, content),) = node.items()
        if kind == "array":
            dtype, shape = content
            array = np.frombuffer(self._view, dtype, math.prod(shape), self._position).reshape(shape)
            self._position += array.nbytes + -array.nbytes % _ALIGNMENT
            return array
        if kind == "tuple":
            return tuple(self._build(content))
        fields = {name: self._build(item) for name, item in content.items()}
        return fields if kind == "dict" else _CLASSES[kind](**fields)


def size_of(value: Any) -> int:
    """Roughly the bytes that a value takes: its arrays, which outweigh the rest."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, list | tuple):
        return sum(map(size_of, value))
    if dataclasses.is_dataclass(value):
        return sum(size_of(getattr(value, field.name)) for field in dataclasses.fields(value))
    return len(value) if isinstance(value, str) else 8


def _outline(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": [value.dtype.str, value.shape]}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        items = [_outline(item, arrays) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict):
        return {"dict": {name: _outline(item, arrays) for name, item in value.items()}}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {type(value).__name__: {name: _outline(getattr(value, name), arrays) for name in names}}
    return value
