"""Decorators that compile a function with numba and cache it by the content of its source.

numba's own cache goes by a file's path and time, so it would miss on every cluster node, and it
overlooks changes in the kernels that a kernel calls. Kernels release the GIL and never use
fast-math, so every CPU gives the same sums.
"""

import contextlib
import functools
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.runtime import rtsys

from mrclassify.cache import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger(__name__)

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls. Pass it the same types each time: each set compiles anew."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


def subkernel(function: F) -> F:
    """Compile a function that only kernels call. It may not allocate, which spares reference counting."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False}
    return cast(F, numba.njit(**options)(function))


@functools.cache
def _source_digest(module_name: str) -> str:
    """A digest of a module and of the modules whose kernels it imports by name."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(numba.__version__.encode())
    digest.update(module.__loader__.get_data(module.__file__))  # type: ignore[union-attr]
    compiled = [value for value in vars(module).values() if isinstance(value, Dispatcher | _Intrinsic)]
    for callee in sorted({value.__module__ for value in compiled} - {module_name}):
        digest.update(_source_digest(callee).encode())
    return digest.hexdigest()[:16]


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_path: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / f"{self._module}-{self.get_source_stamp()}")

    def get_source_stamp(self) -> str:
        return _source_digest(self._module)

    def get_disambiguator(self) -> str:
        return "0"


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)  # type: ignore[assignment]


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler, a quarter of a second that loading does not need.
        rtsys.initialize(target_context)
        try:
            loaded = self._load_overload(sig, target_context)
        except (OSError, EOFError, pickle.UnpicklingError):
            loaded = None
            with contextlib.suppress(OSError):
                self.flush()
        if loaded is None:
            _announce_compiling()
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        # A full or read-only cache costs time, never the run.
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


@functools.cache
def _announce_compiling() -> None:
    log.info("Compiling kernels for this machine; later runs start at once.")
