"""Install a private R from conda-forge, without root."""

import asyncio
import shutil

from r_reference.locate import complete_marker, private_prefix

_PACKAGES = ["r-base=4.5", "r-randomforest"]


def install_private_r() -> None:
    """Start from an empty folder, whatever an earlier attempt left. Downloads are kept."""
    import filelock
    import rattler

    async def install() -> None:
        platform = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], _PACKAGES, virtual_packages=platform)
        await rattler.install(records, prefix, show_progress=False)

    prefix = private_prefix()
    prefix.parent.mkdir(parents=True, exist_ok=True)
    was_complete = complete_marker().exists()
    with filelock.FileLock(prefix.with_suffix(".lock")):
        if complete_marker().exists() and not was_complete:
            return  # another process finished while this one waited
        complete_marker().unlink(missing_ok=True)
        shutil.rmtree(prefix, ignore_errors=True)
        asyncio.run(install())
        complete_marker().touch()
