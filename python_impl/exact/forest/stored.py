"""Forests that were pickled in format 1."""

from typing import Any

import numpy as np

from python_impl.exact.forest.trees import Batch, Trees


class Forest:
    """It held the trees together with the state of the fit."""

    def migrated(self) -> dict[str, Any]:
        """What an estimator of today has in its place."""
        old = vars(self)
        batches = [Batch(nodes, ends, np.empty(0)) for nodes, ends in old["batches"]]
        trees = Trees(batches, old["encoding"].level_counts(), old["oob_votes"].shape[1])
        trees.validate()
        settings = dict.fromkeys(["sampsize", "maxnodes", "classwt", "cutoff", "n_jobs"])
        return settings | {
            "importance": False,
            "replace": True,
            "trees_": trees,
            "stream_": old["stream"],
            "importance_": old["gini_importance"][:, None],
            "importance_sd_": np.empty((len(trees.levels), 0)),
        }
