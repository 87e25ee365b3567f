"""Worker processes on the first R that loads."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata, util
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from r_reference.locate import candidates
from r_reference.session import RDied, RError, RSession


def has_rpy2() -> bool:
    return util.find_spec("rpy2") is not None


class RWorkers:
    """They start in the background, so that Python can read the data meanwhile."""

    def __init__(self, count: int, with_input: bool = False) -> None:
        self.sessions: list[RSession] = []
        self.origin = ""
        self.versions: dict[str, str] = {}
        self.rejected: list[str] = []
        self._count, self._with_input = count, with_input
        self._untried = candidates() if has_rpy2() else iter(())
        self._idle: SimpleQueue[RSession] = SimpleQueue()

    def __enter__(self) -> Self:
        self._start_next()
        return self

    def __exit__(self, *_: object) -> None:
        self.keep_at_most(0)

    def ready(self) -> bool:
        """Wait until an R has loaded, or all have failed."""
        while self.sessions and not self.versions:
            try:
                versions = self.sessions[0].call(".versions")
            except (RError, RDied) as error:
                self._reject(self.sessions[0].home, _reason(error))
                self._start_next()
            else:
                self.versions = {name: text for name, (text,) in versions.items()}
                self.versions["rpy2"] = metadata.version("rpy2")
        return bool(self.sessions)

    def advice(self) -> str:
        """Why no R is ready, and the commands that fix it."""
        reasons = self.rejected or ["No R was found in R_HOME, on the PATH or in the cache folder."]
        commands = ["  parity setup-r"]
        if not has_rpy2():
            reasons = ["rpy2, which connects Python to R, is not installed."]
            commands.insert(
                0, '  RPY2_CFFI_MODE=ABI pip install ".[r]"  # in your stack-parity clone'
            )
        return "\n".join([*reasons, "To get a working R, run:", *commands])

    def keep_at_most(self, count: int) -> None:
        while len(self.sessions) > count:
            self.sessions.pop().close()
        self._idle = SimpleQueue()
        for session in self.sessions:
            self._idle.put(session)

    @contextmanager
    def borrow(self) -> Iterator[RSession]:
        idle = self._idle
        session = idle.get()
        try:
            yield session
        finally:
            idle.put(session)

    def _start_next(self) -> None:
        self.keep_at_most(0)
        for self.origin, home in self._untried:  # noqa: B020
            if (home / "library" / "base").is_dir():
                self.sessions.extend(RSession(home, self._with_input) for _ in range(self._count))
                self.keep_at_most(self._count)
                return
            self._reject(home, "that folder holds no R")

    def _reject(self, home: Path, reason: str) -> None:
        self.rejected.append(f"The R at {home} (from {self.origin}) cannot be used: {reason}.")


def _reason(error: Exception) -> str:
    if "undefined symbol" in str(error):
        return (
            f"it is too old for rpy2 {metadata.version('rpy2')} ({str(error).split(': ')[-1]}); "
            "RPY2_CFFI_MODE=ABI pip install rpy2==3.5.17 loads R 4.2 and later"
        )
    return str(error)
