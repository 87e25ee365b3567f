"""Find an R that works: the user's own first, since matching that one is the point."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import metadata, util
from pathlib import Path

from platformdirs import user_cache_path

from r_reference.session import RDied, RError, RSession

INSTALL_EXTRA = 'RPY2_CFFI_MODE=ABI pip install ".[r]"    (in your copy of stack-parity)'


@dataclass
class Search:
    """What was tried, and what was found."""

    rejected: list[str] = field(default_factory=list)
    origin: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    sessions: list[RSession] = field(default_factory=list)

    def close(self) -> None:
        for session in self.sessions:
            session.close()

    def advice(self) -> str:
        commands = (
            ["parity setup-r"] if util.find_spec("rpy2") else [INSTALL_EXTRA, "parity setup-r"]
        )
        reasons = self.rejected or ["No R was found in R_HOME, on the PATH or in the cache folder."]
        return "\n".join([*reasons, "To get a working R, run:", *(f"  {c}" for c in commands)])


def private_prefix() -> Path:
    return user_cache_path("stack-parity") / "r"


def complete_marker() -> Path:
    """Written last, so that an interrupted install is never used."""
    return private_prefix() / ".complete"


def _candidates() -> Iterator[tuple[str, Path]]:
    if home := os.environ.get("R_HOME"):
        yield "R_HOME", Path(home)
    if program := shutil.which("R"):
        without_home = {name: value for name, value in os.environ.items() if name != "R_HOME"}
        asked = subprocess.run([program, "RHOME"], capture_output=True, text=True, env=without_home)
        yield "the PATH", Path(asked.stdout.strip() or program)
    if complete_marker().exists():
        yield "parity setup-r", private_prefix() / "lib" / "R"


def find_r(workers: int = 1) -> Search:
    """Start workers on the first R that loads. The caller closes the search."""
    search = Search()
    if not util.find_spec("rpy2"):
        search.rejected.append("rpy2, which connects Python to R, is not installed.")
        return search
    for origin, home in _candidates():
        try:
            if not (home / "library" / "base").is_dir():
                raise RError("that folder holds no R")
            search.sessions = [RSession(home) for _ in range(workers)]
            versions = search.sessions[0].call(".versions")
        except (RError, RDied) as error:
            search.close()
            search.sessions = []
            search.rejected.append(
                f"The R at {home} (from {origin}) cannot be used: {_why(error)}."
            )
        except BaseException:
            search.close()
            raise
        else:
            search.origin = origin
            search.versions = {name: text for name, (text,) in versions.items()}
            search.versions["rpy2"] = metadata.version("rpy2")
            break
    return search


def _why(error: Exception) -> str:
    if "undefined symbol" in str(error):
        return (
            f"it is too old for rpy2 {metadata.version('rpy2')} ({str(error).split(': ')[-1]}); "
            "RPY2_CFFI_MODE=ABI pip install rpy2==3.5.17 loads R 4.2 and later"
        )
    return str(error)
