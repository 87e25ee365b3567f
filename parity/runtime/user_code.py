"""Load and call the user's own Python: a port or a recipe."""

import importlib
import inspect
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from parity.errors import InputError, ParityError

_OURS = ("parity", "python_impl", "r_reference")
_folders: list[str] = []  # one for each load
_earlier: set[str] = set()  # the modules that were there before the last load


@contextmanager
def explained(doing: str, hint: str = "") -> Iterator[None]:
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
            and not {"site-packages", *_OURS} & set(Path(frame.filename).parts)
        ]
        raise InputError(
            f"{doing} failed{own[-1] if own else ''}: {type(error).__name__}: {error}{hint}"
        ) from error


def load(reference: Any, option: str) -> Any:
    """The object that `module:name` or `file.py:name` refers to. Other values pass through."""
    if not isinstance(reference, str):
        return reference
    module, _, name = reference.rpartition(":")
    if not module or not name:
        raise InputError(f"{option} is {reference!r}; expected MODULE:NAME, such as my_code:model.")
    folder, file, is_file = Path.cwd(), Path(module).resolve(), module.endswith(".py")
    if is_file:
        if not file.is_file():
            raise InputError(f"{option} {reference}: there is no file {module}.")
        folder, module = file.parent, file.stem
    with explained(f"Loading {option} {reference}"):
        found = _import_afresh(module, folder) if not is_file or module.isidentifier() else None
        if is_file and _home_of(found) != file:  # its name cannot be imported, or is a library's
            found = SimpleNamespace(**runpy.run_path(str(file)))
        return getattr(found, name)


def generation() -> int:
    """Changes whenever worker processes would hold other code than this one."""
    return len(_folders)


def _import_afresh(name: str, folder: Path) -> Any:
    """Python would give the `port.py` that it saw first, in any folder, and as it was then."""
    for loaded, module in list(sys.modules.items()):
        home = _home_of(module)
        # What the last load brought in includes what its code imported later, inside a function.
        is_brought = (
            _folders and home and loaded not in _earlier and home.is_relative_to(_folders[-1])
        )
        if is_brought or _hides(home, folder / loaded.partition(".")[0]):
            del sys.modules[loaded]
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry not in _folders)]
    _folders.append(str(folder))
    importlib.invalidate_caches()
    _earlier.clear()
    _earlier.update(sys.modules)
    caching = sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # cached bytecode misses an edit made within the same second
    try:
        return importlib.import_module(name)
    finally:
        sys.dont_write_bytecode = caching


def _hides(home: Path | None, stem: Path) -> bool:
    """Whether a module from elsewhere stands in for the file or the package at `stem`."""
    file = stem.with_name(f"{stem.name}.py")
    if home is None or home == file or home.is_relative_to(stem):
        return False
    return file.is_file() or (stem / "__init__.py").is_file()


def _home_of(module: Any) -> Path | None:
    """The file of a module of the user's. None for a library, and for ours."""
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if not (spec and spec.has_location and spec.origin.endswith(".py")):
        return None
    is_library = spec.origin.startswith((sys.base_prefix + "/lib", sys.prefix + "/lib"))
    if is_library or "site-packages" in spec.origin or spec.name.partition(".")[0] in _OURS:
        return None
    return Path(spec.origin).resolve()


def files_of(reference: Any, objects: list[Any]) -> list[Path]:
    """The user's own files that these objects came from, and those loaded from beside them."""
    names = {getattr(own, "__module__", None) or "" for own in objects}
    given = reference.rpartition(":")[0] if isinstance(reference, str) else ""
    main = getattr(sys.modules["__main__"], "__file__", "") if "__main__" in names else ""
    homes = filter(None, (_home_of(sys.modules.get(name)) for name in {*names, given}))
    files = {path.resolve() for path in [*homes, Path(given), Path(main)] if path.is_file()}
    loaded = filter(None, map(_home_of, list(sys.modules.values())))
    return sorted(
        files | {home for home in loaded if any(home.is_relative_to(f.parent) for f in files)}
    )


def arguments_of(source: Any) -> set[str]:
    """Of a function or a class. An estimator has none."""
    return {*inspect.signature(source).parameters} if _makes(source) else set()


def build(source: Any, **offered: Any) -> Any:
    """An estimator as it is, or what a function or class gives for the arguments that it names."""
    wanted = {name: offered[name] for name in arguments_of(source) & {*offered}}
    return source(**wanted) if _makes(source) else source


def _makes(source: Any) -> bool:
    return callable(source) and (inspect.isclass(source) or not hasattr(source, "fit"))
