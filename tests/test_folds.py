import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import KFold

from parity import InputError
from parity.data.folds_file import choose_folds, folds_table
from parity.options import FoldOptions
from tests.support import load, make_table, run_r

TABLE = make_table(103).assign(day=np.arange(103) // 3, site=np.arange(103) % 17)
FOLD = np.arange(103) % 12 + 1


def folds_of(table=TABLE, repeats=1, **options):
    dataset = load(table, **{k: v for k, v in options.items() if k in ("group", "time")})
    return dataset, choose_folds(dataset, FoldOptions(target="y", **options), repeats)[0]


def test_for_numbers_they_are_scikit_learns():
    table = make_table(103, classes=())
    _, folds = folds_of(table, folds=5, seed=1)
    for index, (train, test) in enumerate(KFold(5, shuffle=True, random_state=1).split(table)):
        assert_array_equal(folds[index].train, train)
        assert_array_equal(folds[index].test, test)


def test_classes_are_spread_evenly_and_repeats_differ():
    dataset, folds = folds_of(repeats=2)
    for fold_of in folds.fold_of:
        counts = pd.crosstab(fold_of, dataset.y)
        assert (counts.max() - counts.min()).max() == 1
    assert (folds.fold_of[0] != folds.fold_of[1]).any()
    assert len(set(folds.seeds.ravel())) == 20


@pytest.mark.parametrize("options", [{"repeats": 2}, {"time": "day"}, {"group": "site"}])
def test_a_written_file_reads_back(options):
    table = TABLE.assign(y=TABLE["y"].mask(TABLE.index == 5))
    dataset, folds = folds_of(table, seed=4, **options)
    folds_table(dataset, folds).to_csv("folds.csv", index=False)
    _, again = folds_of(table, folds_file="folds.csv", **options)
    assert_array_equal(again.fold_of, folds.fold_of)
    assert_array_equal(again.seeds, folds.seeds)


@pytest.mark.parametrize(
    "code",
    [
        "write.csv(fold, 'f.csv')",
        "write.csv(data.frame(fold = fold), 'f.csv', row.names = FALSE)",
        "write.table(data.frame(Row = 103:1, Fold = paste0('Fold', rev(fold))), 'f.csv')",
        "write.csv2(data.frame(row = 1:103, fold = fold - 1), 'f.csv')",
    ],
)
def test_a_file_made_in_r(r, code):
    run_r(r, f"fold <- rep_len(1:12, 103); {code}")
    assert_array_equal(folds_of(folds_file="f.csv")[1].fold_of[0] + 1, FOLD)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"fold": FOLD[:50]}, {}, "has 50 rows, and the data has 103"),
        ({"fold": FOLD, "row": np.arange(103)}, {}, "names rows that the data lacks: 0"),
        ({"fold": FOLD, "row": [2, *range(2, 104)]}, {}, "names rows twice: 2"),
        ({"fold": FOLD * 0}, {}, "at least two folds"),
        ({"fold": FOLD, "seed": np.arange(103)}, {}, "one seed"),
        ({"fold": FOLD}, {"group": "site"}, "both trained and tested on"),
        (
            {"fold": np.where(FOLD > 1, FOLD, None), "row": range(1, 104)},
            {"time": "day"},
            "not all earlier",
        ),
        ({"fold": FOLD}, {"time": "day"}, "not all earlier"),
    ],
)
def test_a_file_that_does_not_fit(columns, options, message):
    pd.DataFrame(columns).to_csv("f.csv", index=False)
    with pytest.raises(InputError, match=message):
        folds_of(folds_file="f.csv", **options)
