"""What every result records about its run."""

import platform
from importlib import metadata
from typing import Any

from parity.data.dataset import Dataset
from parity.data.folds import Folds
from parity.options import Options
from parity.results.common import DataFacts, FoldFacts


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
    versions = {name: metadata.version(name) for name in ["stack-parity", "numpy", *libraries]}
    versions = r_versions | {"Python": platform.python_version()} | versions
    return {"data": data, "seed": options.seed, "versions": versions}


def fold_facts(folds: Folds) -> FoldFacts:
    repeats, count = folds.seeds.shape
    return FoldFacts(
        folds.scheme, count, repeats, folds.seeds.ravel().tolist(), folds.fingerprint()
    )
