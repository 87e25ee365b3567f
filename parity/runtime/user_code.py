"""Load and call the user's own Python: a port or a recipe."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from parity.errors import InputError, ParityError


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Turn what a model raises into a message that says where."""
    try:
        yield
    except ParityError:
        raise
    except (Exception, SystemExit) as error:
        own = [
            f" ({Path(frame.filename).name}, line {frame.lineno})"
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).is_relative_to(Path.cwd())
            and not {"site-packages", "parity", "python_impl"} & set(Path(frame.filename).parts)
        ]
        raise InputError(
            f"{doing} failed{own[-1] if own else ''}: {type(error).__name__}: {error}"
        ) from error


def load(reference: Any, option: str) -> Any:
    """The object that `module:name` or `file.py:name` refers to. Other values pass through."""
    if not isinstance(reference, str):
        return reference
    module, _, name = reference.rpartition(":")
    if not module or not name:
        raise InputError(f"{option} is {reference!r}; expected MODULE:NAME, such as my_code:model.")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    with explained(f"Loading {option} {reference}"):
        return getattr(importlib.import_module(module), name)


def build(source: Any, **offered: Any) -> Any:
    """An estimator as it is, or what a function or class gives for the arguments that it names."""
    if not callable(source) or (hasattr(source, "fit") and not inspect.isclass(source)):
        return source
    wanted = inspect.signature(source).parameters
    return source(**{name: value for name, value in offered.items() if name in wanted})
