"""R inside this process. Importing this module starts R, so only a worker does."""

# R goes first: it may need a newer C++ library than the one that NumPy would load.
import rpy2.rinterface as r  # isort: skip
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rpy2.rinterface_lib import callbacks, embedded

from r_reference.values import Column, Frame

_FILES = (
    "helpers.R",
    "experiment.R",
    "fits.R",
    "fold.R",
    "own_model.R",
    "capture.R",
    "audit.R",
    "bridge.R",
)


def _write_to_console(text: str) -> None:
    print(text, end="", flush=True)


def start() -> None:
    callbacks.consolewrite_warnerror = _write_to_console
    embedded.set_initoptions(("rpy2", "--quiet", "--no-save", "--no-restore"))
    r.initr(interactive=False)
    if not r.baseenv["requireNamespace"]("randomForest", quietly=True)[0]:
        raise RuntimeError('it lacks randomForest; in R, run install.packages("randomForest")')
    for name in _FILES:
        r.baseenv["source"](str(Path(__file__).parent / name), local=_reference())
    # Users' scripts may call our functions.
    r.baseenv["attach"](_reference(), name="stack-parity", **{"warn.conflicts": False})


@cache
def _reference() -> Any:
    """The R environment that holds our functions."""
    return r.baseenv["new.env"](parent=r.globalenv)


def call(name: str, arguments: list[Any]) -> dict[str, Any]:
    """The R function's `value` and `warnings`, or its `error`."""
    reply: dict[str, Any] = _from_r(_reference()[".guarded"](name, _to_r(arguments)))
    return reply


def _to_r(value: Any) -> Any:
    if isinstance(value, Frame):
        columns = _to_r(list(value.columns.values()))
        columns.names = r.StrSexpVector(list(value.columns))
        return _reference()[".as_frame"](columns, _to_r(value.row_names))
    if isinstance(value, Column):
        return _reference()[".as_column"](*map(_to_r, value))
    if isinstance(value, np.ndarray):
        return r.FloatSexpVector.from_memoryview(np.array(value, dtype=float).data)
    if isinstance(value, list):
        return r.ListSexpVector([_to_r(item) for item in value])
    if isinstance(value, tuple):
        return r.StrSexpVector(value)
    kinds = {str: r.StrSexpVector, bool: r.BoolSexpVector, int: r.IntSexpVector}
    return kinds[type(value)]([value])


def _from_r(value: Any) -> Any:
    if isinstance(value, r.ListSexpVector):
        items = [_from_r(item) for item in value]
        named = isinstance(value.names, r.StrSexpVector)
        return dict(zip(value.names, items, strict=True)) if named else items
    if isinstance(value, r.StrSexpVector):
        return list(value)
    if isinstance(value, r.FloatSexpVector | r.IntSexpVector | r.BoolSexpVector):
        return np.array(value.memoryview()) if len(value) else np.empty(0)
    return None
