"""The table and the folds of a comparison, which R and every port get alike."""

from dataclasses import dataclass, replace

import numpy as np

from parity.data.dataset import Dataset
from parity.data.findings import Findings
from parity.data.folds import Folds
from parity.data.folds_file import choose_folds
from parity.data.loading import load_dataset
from parity.data.prepare import FILLED, Preparation, prepare_hint
from parity.errors import InputError
from parity.evaluation.loop import Fold
from parity.options import CompareOptions
from parity.read.source import Source

_ONE_SPLIT = (
    "One split can show that the port equals R, or where it does not, for these training rows and "
    "these test rows. It cannot show what either does when trained on others, and it tests fewer "
    "rows than folds would, so `equivalent` is harder to reach."
)


@dataclass(frozen=True)
class Setting:
    data: Dataset
    prepares: bool

    @classmethod
    def read(cls, source: Source, options: CompareOptions, prepares: bool) -> "Setting":
        data = load_dataset(source, options, options.task, every_column=not prepares)
        data = data.plain() if prepares else data
        gaps = data.gap_notes(FILLED if prepares else "left for R and the port to deal with")
        return cls(replace(data, notes=[*data.notes, *gaps]), prepares)

    @property
    def hint(self) -> str:
        """For an error in the user's code."""
        return "" if self.prepares else prepare_hint(self.data.features)

    def folds(self, options: CompareOptions) -> Folds:
        folds, notes = choose_folds(self.data, options, repeats=1)
        if len(folds) > folds.per_repeat:
            folds = replace(folds, fold_of=folds.fold_of[:1], seeds=folds.seeds[:1])
            notes.append("compare tests each row once, so it uses only the file's first repeat.")
        return replace(folds, notes=notes + [_ONE_SPLIT] * (len(folds) == 1))

    def as_both_get_it(self, fold: Fold) -> tuple[Fold, Findings]:
        findings = Findings()
        if self.prepares:
            preparation = Preparation().fit(fold.train.features)
            findings = preparation.findings(fold.test.features)
            train, test = (
                replace(rows, features=preparation.transform(rows.features))
                for rows in (fold.train, fold.test)
            )
            fold = replace(fold, train=train, test=test)
        if not any(column.nunique() > 1 for _, column in fold.train.features.items()):
            raise InputError(f"In {fold.name}, no feature varies in the training rows.")
        return fold, findings


def with_rows_reversed(fold: Fold) -> Fold:
    return replace(fold, train=fold.train.take(np.arange(len(fold.train.y))[::-1]))
