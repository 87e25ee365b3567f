"""How the kernels are compiled. `fastmath` stays off: exact ties decide how many draws R makes."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, njit
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# The kernels work in buffers that Python owns, so they can do without reference counting,
# which would cost more than searching a small node.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    with _jit_enabled():
        return njit(function, **options, **_OPTIONS)


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """The kernels rely on machine integers, so NUMBA_DISABLE_JIT cannot apply to them."""
    before, config.DISABLE_JIT = config.DISABLE_JIT, False
    try:
        yield
    finally:
        config.DISABLE_JIT = before


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(Function, _compiled(function, forceinline=True, no_cpython_wrapper=True))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    # Numba's cache watches only the function's own file; the name makes it watch the kernels too.
    function.__qualname__ += f"_{_VERSION}"
    compiled = _compiled(function, nogil=True)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        compiled.enable_caching()
    compiled.compile = _announced(compiled)
    return cast(Function, compiled)


def _announced(compiled: Any) -> Callable[..., Any]:
    load_or_compile = compiled.compile

    def compile_for(signature: Any) -> Any:
        with global_compiler_lock, _jit_enabled(), event.install_listener("numba:compile", _NOTICE):
            return load_or_compile(signature)

    return compile_for


@kernel
def wide(number: Any) -> int:
    """As a signed 64-bit number. Numba's own `int` keeps the width and sign that it is given."""
    return np.int64(number)  # type: ignore[return-value]


def _population_count(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


count_bits = intrinsic(_population_count)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause. Numba raises the event only when its cache has nothing."""

    shown = False

    def on_start(self, compiling: Any) -> None:
        if not self.shown:
            self.shown = True
            print("Compiling the exact port; this happens once.", file=sys.stderr, flush=True)

    def on_end(self, compiling: Any) -> None:
        pass


_NOTICE = _CompileNotice()
