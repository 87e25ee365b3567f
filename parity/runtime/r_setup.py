"""`setup-r` and `doctor`."""

import platform
from importlib import metadata

from parity.errors import RUnusableError
from parity.runtime.terminal import say
from r_reference.install import install_r
from r_reference.locate import private_prefix
from r_reference.workers import RWorkers, has_rpy2

_LIBRARIES = ("stack-parity", "numpy", "pandas", "scikit-learn", "statsmodels", "numba")


def python_report() -> str:
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)
    return f"Python {platform.python_version()}: {versions}\ncheck, predict and replay need no R."


def r_report() -> str:
    """Which R is used, and why any that came before it is not."""
    with RWorkers(1) as workers:
        if not workers.ready():
            raise RUnusableError(workers.advice())
        versions = ", ".join(f"{name} {version}" for name, version in workers.versions.items())
        using = f"Using the R at {workers.sessions[0].home} (from {workers.origin}): {versions}"
        return "\n".join([*workers.rejected, using])


def set_up_r() -> str:
    try:
        return r_report()
    except RUnusableError:
        if not has_rpy2():
            raise
    say(f"Installing R and randomForest from conda-forge into {private_prefix()} ...")
    try:
        install_r(private_prefix())
    except Exception as error:  # the network, the disk and the solver all have their own
        raise RUnusableError(
            f"R could not be installed: {error}. It is safe to try again."
        ) from None
    return r_report()
