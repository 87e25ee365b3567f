"""Where an R may be: the user's own first, since matching that one is the point."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

COMPLETE = ".complete"  # written last, so that an interrupted install is never used


def private_prefix() -> Path:
    return user_cache_path("stack-parity") / "r"


def candidates() -> Iterator[tuple[str, Path]]:
    """How each R was found, and its home folder."""
    if home := os.environ.get("R_HOME"):
        yield "R_HOME", Path(home)
    if program := shutil.which("R"):
        without_home = {name: value for name, value in os.environ.items() if name != "R_HOME"}
        asked = subprocess.run([program, "RHOME"], capture_output=True, text=True, env=without_home)
        yield "the PATH", Path(asked.stdout.strip() or program)
    if (private_prefix() / COMPLETE).exists():
        yield "parity setup-r", private_prefix() / "lib" / "R"
