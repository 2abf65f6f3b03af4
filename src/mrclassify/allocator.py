"""Keeping down the memory that glibc's allocator holds. Other allocators are left alone."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_arena() -> None:
    """Memory that one thread frees then serves the others."""
    _call("mallopt", _M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Large arrays get pages of their own, so they cannot reuse what many small ones have left."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), name):
        getattr(libc, name)(*arguments)
