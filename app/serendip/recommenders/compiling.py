"""How kernels are compiled, and kept on disk so that it happens once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime.nrt import rtsys

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_SOURCES = tuple(path.stat().st_mtime_ns for path in sorted(Path(__file__).parent.rglob("*.py")))


def kernel(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """It releases the GIL, and never reorders a floating-point sum.

    Pass kernels their working arrays: one that allocates takes longer both to compile and to load.
    """
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _Cache(function)
    return cast(Callable[_Arguments, _Result], compiled)


class _Cache(FunctionCache):
    """What `cache=True` does, with three changes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        # numba watches only the function's own file, but kernels take in code from one another's.
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, _SOURCES)  # type: ignore[no-untyped-call]

    def load_overload(self, arguments: Any, context: Any) -> Any:
        # numba would first import its whole compiler and SciPy, a quarter of a second. Running needs neither.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            loaded = self._load_overload(arguments, context)  # type: ignore[no-untyped-call]
        # Processes that compile at the same time can leave one signature's code under another's name.
        return loaded if loaded and tuple(loaded.signature.args) == tuple(arguments) else None
