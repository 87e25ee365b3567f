"""Install an R from conda-forge, without root."""

import asyncio
import shutil
from collections.abc import Sequence
from pathlib import Path

from r_reference.locate import COMPLETE

_PACKAGES = ["r-base=4.5", "r-randomforest"]


def install_r(prefix: Path, more_packages: Sequence[str] = ()) -> None:
    """Start from an empty folder, whatever an earlier attempt left. Downloads are kept."""
    import filelock
    import rattler

    async def install() -> None:
        wanted, platform = [*_PACKAGES, *more_packages], rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], wanted, virtual_packages=platform)
        await rattler.install(records, prefix, show_progress=False)

    prefix.parent.mkdir(parents=True, exist_ok=True)
    marker = prefix / COMPLETE
    was_complete = marker.exists()
    with filelock.FileLock(prefix.with_suffix(".lock")):
        if marker.exists() and not was_complete:
            return  # another process finished while this one waited
        marker.unlink(missing_ok=True)
        shutil.rmtree(prefix, ignore_errors=True)
        asyncio.run(install())
        marker.touch()
