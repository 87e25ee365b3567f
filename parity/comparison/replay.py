"""`replay`: the original script's own protocol, faults and all."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from parity.comparison.r_engine import REngine
from parity.comparison.r_side import DEFAULT_TREES
from parity.comparison.scores import four_counts, scores_from_counts
from parity.data.dataset import Dataset
from parity.data.loading import load_as_it_is
from parity.errors import InputError
from parity.evaluation.facts import common_facts
from parity.options import ReplayOptions
from parity.read.source import Source
from parity.results.compare import ReplayResult
from parity.runtime.terminal import tracked
from parity.wording import counted, percent
from r_reference.values import to_frame
from r_reference.workers import RWorkers

_PROTOCOL = (
    "This is repeated holdout, not k-fold: each round reshuffles and tests only the first part, so "
    "some rows are tested several times and others never."
)


def run_replay(source: Source, options: ReplayOptions, workers: RWorkers | None) -> ReplayResult:
    """In R if there are workers, and else on the exact engine."""
    dataset = load_as_it_is(source, options)
    trees = options.trees or DEFAULT_TREES
    r = REngine(workers, trees, options.r_script) if workers else None
    playing = _in_r(r, dataset, options) if r else _in_python(dataset, options, trees)
    label = f"Replaying {options.folds} rounds"
    rounds = list(tracked(playing, options.folds, label, options.progress))

    notes = [*dataset.notes, *(r.notes() if r else [])]
    if incomplete := int((dataset.features.isna().any(axis=1) | (dataset.y < 0)).sum()):
        notes.append(f"Dropped, as the original does: {counted(incomplete, 'incomplete row')}.")
    total = scores_from_counts(np.sum(rounds, axis=0), dataset.classes)
    model = "the stack" if options.stacking else "the forest alone"
    return ReplayResult(
        answer=f"Over {len(rounds)} rounds, {model} has precision {percent(total.precision)} and "
        f"recall {percent(total.recall)}. {_PROTOCOL}",
        notes=notes,
        command=options.command("replay", source),
        engine="r" if r else "exact",
        stacking=options.stacking,
        rounds=rounds,
        total=total,
        **common_facts(dataset, options, ["numba"], workers.versions if workers else {}),
    )


def _in_r(r: REngine, dataset: Dataset, options: ReplayOptions) -> Iterator[list[int]]:
    r.make_room_for_forests(len(dataset.y))
    r.call(
        "at the start", ".start_replay", to_frame(dataset.labelled()), dataset.target, options.seed
    )
    for number in range(1, options.folds + 1):
        counts = r.call(
            f"in round {number}", ".next_round", options.folds, options.stacking, r.trees
        )
        yield counts.astype(int).tolist()


def _in_python(dataset: Dataset, options: ReplayOptions, trees: int) -> Iterator[list[int]]:
    from python_impl.exact.protocol import run_rounds

    rounds = run_rounds(
        dataset.features, dataset.y, options.seed, options.folds, options.stacking, trees
    )
    with threadpool_limits(1):
        for number in range(1, options.folds + 1):
            try:
                yield four_counts(*next(rounds))
            except ValueError as error:
                raise InputError(
                    f"Round {number} stops, as it would in R: {error} "
                    "parity compare prepares the rows, which replay does not."
                ) from None
