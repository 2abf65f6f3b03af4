"""The model file: a signature, a format version, then checksummed frames of records."""

import dataclasses
import importlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from mrclassify.errors import InputError
from mrclassify.files import atomic_write
from mrclassify.frames import DamagedFrameError, FrameFile, write_frame
from mrclassify.models.base import Model
from mrclassify.spool import MEMORY_BYTES

SIGNATURE = b"mrclassify model\n"
FORMAT_VERSION = 1
_HEADER = struct.Struct(f"<{len(SIGNATURE)}sI")
# Importing a model's module registers its records. Methods not listed here give a linear model.
_MODULES = {"knn": "knn", "grid-gaussian": "grid"}


def save_model(model: Model, path: str | Path) -> None:
    with atomic_write(path) as stream:
        write_model(model, stream)


def write_model(model: Model, stream: BinaryIO) -> None:
    stream.write(_HEADER.pack(SIGNATURE, FORMAT_VERSION))
    write_frame(stream, {"method": model.settings.method, "parts": len(model.parts)})  # type: ignore[arg-type]
    write_frame(stream, dataclasses.replace(model, parts=()))
    for part in model.parts:
        write_frame(stream, part)


def load_model(path: str | Path, name: str | None = None) -> Model:
    """``name`` stands for the path in messages, when the file is a copy of a remote one."""
    name = name or str(path)
    try:
        stream = open(path, "rb")  # noqa: SIM115  (stored parts are read for as long as the model lives)
        file = FrameFile(stream)
        _check_header(stream.read(_HEADER.size), name)
        contents = file.read(_HEADER.size)
        importlib.import_module(f"mrclassify.models.{_MODULES.get(contents['method'], 'linear')}")
        _, position, *part_positions = file.positions(_HEADER.size, contents["parts"] + 2)
        parts = _StoredParts(file, part_positions, name)
        small = stream.seek(0, 2) <= 2 * MEMORY_BYTES
        return dataclasses.replace(file.read(position), parts=tuple(parts) if small else parts)
    except DamagedFrameError as error:
        raise _damaged(name, error) from error
    except OSError as error:
        raise InputError(
            f"{name}: cannot read the model: {error.strerror or error}. Check the path."
        ) from error


def _check_header(header: bytes, name: str) -> None:
    if len(header) < _HEADER.size or not header.startswith(SIGNATURE):
        raise InputError(
            f"{name}: not an mrclassify model, or a damaged one. Give a file that `train` wrote."
        )
    version = _HEADER.unpack(header)[1]
    if version != FORMAT_VERSION:
        raise InputError(
            f"{name}: the model has format version {version}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade mrclassify."
        )


def _damaged(name: str, error: DamagedFrameError) -> InputError:
    return InputError(f"{name}: the model is damaged: {error}. Copy it again, or train it again.")


class _StoredParts:
    def __init__(self, file: FrameFile, positions: list[int], name: str) -> None:
        self._file, self._positions, self._name = file, positions, name

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Any]:
        try:
            yield from map(self._file.read, self._positions)
        except DamagedFrameError as error:
            raise _damaged(self._name, error) from error
