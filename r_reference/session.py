"""One R in a worker process.

R ignores Ctrl-C while it computes and dies when two threads enter it; a process can be ended.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any


class RError(Exception):
    """R raised an error; the text is R's message."""


class RDied(Exception):
    """The worker process ended in the middle of a call."""


class RSession:
    """Starts R in the background; the first call waits for it."""

    def __init__(self, home: Path, with_input: bool = False) -> None:
        """R reads nothing, unless it is to share our standard input."""
        self.home = home
        self.warnings: set[str] = set()
        # A killed R cannot remove its own temporary folder.
        self._scratch = tempfile.TemporaryDirectory(prefix="parity-r-", ignore_cleanup_errors=True)
        given = os.dup(0) if with_input else os.open(os.devnull, os.O_RDONLY)
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "r_reference.worker",
                str(os.getpid()),
                self._scratch.name,
                str(given),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(home, self._scratch.name),
            start_new_session=True,
            pass_fds=[given],
        )
        os.close(given)

    def call(self, function: str, *arguments: Any) -> Any:
        """Call an R function by position. Lists come back as dicts or lists, numbers as arrays."""
        process = self._process
        assert process.stdin
        assert process.stdout
        try:
            with suppress(BrokenPipeError):  # a worker that could not start has left its reason
                pickle.dump((function, list(arguments)), process.stdin, pickle.HIGHEST_PROTOCOL)
                process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, pickle.UnpicklingError):
            code = process.wait()
            how = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit code {code}"
            raise RDied(f"the R process ended with {how}") from None
        if "error" in reply:
            raise RError(" ".join(reply["error"]))
        self.warnings.update(reply["warnings"])
        return reply["value"]

    def close(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)  # with whatever R has started
        with suppress(BrokenPipeError), self._process:
            pass
        self._scratch.cleanup()


def _environment(home: Path, scratch: str) -> dict[str, str]:
    def prepended(name: str, folder: Path) -> str:
        return os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))

    return os.environ | {
        "R_HOME": str(home),
        "LD_LIBRARY_PATH": prepended("LD_LIBRARY_PATH", home / "lib"),
        "RPY2_CFFI_MODE": "ABI",  # the only mode that is not tied to the R it was built against
        "TMPDIR": scratch,
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
