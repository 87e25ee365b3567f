"""The one table that every score and judgement is a function of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from python_impl.arrays import Array, Floats, Integers


class Predicted(NamedTuple):
    """What one model gave for some rows. NaN where it gave nothing."""

    values: Floats  # numbers, or places among the classes
    probabilities: Floats | None = None  # by row and class

    def take(self, rows: Array | slice) -> "Predicted":
        given = self.probabilities
        return Predicted(self.values[rows], None if given is None else given[rows])

    @staticmethod
    def joined(parts: Sequence["Predicted"]) -> "Predicted":
        values = np.concatenate([part.values for part in parts])
        given = [part.probabilities for part in parts if part.probabilities is not None]
        if not given:
            return Predicted(values)
        filled = [
            np.full((len(own), given[0].shape[1]), np.nan) if shares is None else shares
            for own, shares in parts
        ]
        return Predicted(values, np.concatenate(filled))


@dataclass(frozen=True)
class Predictions:
    """An entry for each time that a row was tested, fold by fold, with every model's output."""

    rows: Integers  # places in the dataset
    repeats: Integers
    folds: Integers  # counted on through the repeats
    real: Array
    weights: Floats
    models: dict[str, Predicted]

    def take(self, entries: Array | slice) -> Self:
        columns = {name: own[entries] for name, own in vars(self).items() if name != "models"}
        return type(self)(
            **columns, models={n: made.take(entries) for n, made in self.models.items()}
        )

    def by_fold(self) -> Iterator[Self]:
        return self._runs_of(self.folds)

    def by_repeat(self) -> Iterator[Self]:
        return self._runs_of(self.repeats)

    def _runs_of(self, numbers: Integers) -> Iterator[Self]:
        starts = np.flatnonzero(np.diff(numbers, prepend=-1)).tolist()
        for start, stop in zip(starts, [*starts[1:], None], strict=True):
            yield self.take(slice(start, stop))
