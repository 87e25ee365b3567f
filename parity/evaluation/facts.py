"""What every result records about its run."""

import hashlib
import platform
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from parity.data.dataset import Dataset
from parity.data.folds import Folds
from parity.options import Location, Options
from parity.results.common import DataFacts, FoldFacts, SourceFile


def common_facts(
    dataset: Dataset, options: Options, libraries: list[str], r_versions: dict[str, str]
) -> dict[str, Any]:
    data = DataFacts(
        name=dataset.name,
        target=dataset.target,
        rows=len(dataset.y),
        features=list(dataset.features),
        classes=dataset.classes,
        positive=dataset.classes[1] if len(dataset.classes) == 2 else None,
        fingerprint=dataset.fingerprint(),
    )
    return {"data": data, "seed": options.seed, "versions": versions_of(libraries, r_versions)}


def versions_of(libraries: list[str], r_versions: dict[str, str]) -> dict[str, str]:
    versions = {name: metadata.version(name) for name in ["stack-parity", "numpy", *libraries]}
    return r_versions | {"Python": platform.python_version()} | versions


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def source_file(role: str, path: Location) -> SourceFile:
    with Path(path).expanduser().open("rb") as file:
        return SourceFile(role, Path(path).name, hashlib.file_digest(file, "sha256").hexdigest())


def fold_facts(folds: Folds) -> FoldFacts:
    repeats, count = folds.seeds.shape
    return FoldFacts(
        folds.scheme, count, repeats, folds.seeds.ravel().tolist(), folds.fingerprint()
    )
