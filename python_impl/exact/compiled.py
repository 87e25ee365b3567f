"""How the kernels are compiled. `fastmath` stays off: exact ties decide how many draws R makes."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import config, njit, types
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


@kernel
def low_half(word: Any) -> np.uint32:
    """Unsigned, so that as an index it is not checked for counting from the end."""
    return np.uint32(word)


def _population_count(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


def _lower_in_vector(_context: Any, numbers: Any, start: Any, limit: Any) -> Any:
    """A bit for each of the `LANES` unsigned 32-bit numbers from `start` on that is lower."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind, data = ir.VectorType(ir.IntType(32), LANES), values[0]
        first = builder.gep(context.make_array(numbers)(context, builder, data).data, [values[1]])
        vector = builder.load(builder.bitcast(first, kind.as_pointer()), align=4)
        limits = builder.insert_element(kind(None), values[2], ir.IntType(32)(0))
        lower = builder.icmp_unsigned(
            "<", vector, builder.shuffle_vector(limits, limits, kind(None))
        )
        return builder.zext(builder.bitcast(lower, ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(numbers, types.intp, types.uint32), emit


# The compiler does not find these instructions by itself.
LANES = 32
count_bits, find_lower = intrinsic(_population_count), intrinsic(_lower_in_vector)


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
