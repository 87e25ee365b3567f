"""How the kernels are compiled. `fastmath` stays off: exact ties decide how many draws R makes."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# The kernels work in buffers that Python owns, so they can do without reference counting,
# which would cost more than searching a small node.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(Function, njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    # Numba's cache watches only the function's own file; the name makes it watch the kernels too.
    function.__qualname__ += f"_{_VERSION}"
    compiled = njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        compiled.enable_caching()
    return cast(Function, compiled)


def _population_count(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


count_bits = intrinsic(_population_count)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause. Numba raises the event only when its cache has nothing."""

    shown = False

    def on_start(self, compiling: Any) -> None:
        if not self.shown and compiling.data["dispatcher"].__module__.startswith(__package__):
            self.shown = True
            print("Compiling the exact forest; this happens once.", file=sys.stderr, flush=True)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
