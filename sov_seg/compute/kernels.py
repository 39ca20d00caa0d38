"""How hot loops are compiled and spread over the cores."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from sov_seg.compute.caching import home, provide_folder, source_digest
from sov_seg.compute.importing import hidden

# Numba imports `coverage` if it can, and then fails on the older one that Ubuntu 24.04 has.
with hidden("coverage"):
    import numba

provide_folder("NUMBA_CACHE_DIR", Path(__file__).parent, home())
numba.config.reload_config()

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

THREADS = min(4, len(os.sched_getaffinity(0)))
# Everything in fast-math that leaves NaN and infinity meaningful.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz"}


def kernel(function: F) -> F:
    """Compile `function` on first call and keep the machine code on disk."""
    compiler = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    compiled = compiler(function)
    # Numba watches only the kernel's own file, yet bakes in what that imports. It compares this
    # version before it unpickles anything, so types that have since been renamed do no harm.
    compiled._cache._cache_file._version += source_digest(Path(function.__code__.co_filename))
    return cast(F, compiled)


def inline(function: F) -> F:
    """A helper of kernels, compiled into each caller."""
    return cast(F, numba.njit(inline="always")(function))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(THREADS, 2), thread_name_prefix="kernel")


os.register_at_fork(after_in_child=_pool.cache_clear)


def in_background(work: Callable[..., T], *arguments: Any) -> Future[T]:
    """Start `work` on another core. It must not itself wait for this pool."""
    return _pool().submit(work, *arguments)


def in_parallel(work: Callable[..., None], *arguments: Any) -> None:
    """Call `work(share, shares, *arguments)` once per core.

    Plain threads sleep when idle. Numba's own pool spins, which starves the other nodes.
    """
    others = [in_background(work, share, THREADS, *arguments) for share in range(1, THREADS)]
    work(0, THREADS, *arguments)
    for other in others:
        other.result()
