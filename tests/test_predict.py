from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import parity
from tests.support import make_table, real_table, saved_csv

TRAIN, NEW = make_table(), make_table(30, seed=1).drop(columns="y")
QUICK = {"trees": 15, "jobs": 1}


def test_columns_are_matched_by_name_and_rows_keep_their_order():
    expected = parity.predict(TRAIN, NEW, "y", **QUICK)
    assert list(expected) == ["row", "y", "probability_no", "probability_yes"]
    shuffled = NEW[["kind", "b", "a"]].rename(columns=str.upper).assign(extra=1)
    pd.testing.assert_frame_equal(parity.predict(TRAIN, shuffled, "y", **QUICK), expected)
    backwards = parity.predict(TRAIN, NEW[::-1], "y", **QUICK)
    assert backwards["probability_yes"][::-1].tolist() == expected["probability_yes"].tolist()


def test_gaps_and_new_levels_get_the_training_tables_median_and_commonest_level():
    odd = pd.DataFrame(
        {"a": [np.nan, TRAIN["a"].median()], "b": 1.0, "kind": ["pink", TRAIN["kind"].mode()[0]]}
    )
    predicted = parity.predict(TRAIN, odd, "y", model="glm")
    assert predicted["probability_yes"].nunique() == 1
    assert "'kind' in 1 row" in " ".join(predicted.attrs["notes"])


def test_a_single_model_is_the_estimator_itself():
    forest = parity.RForestClassifier(15, random_state=3)
    forest.fit(TRAIN.drop(columns="y").astype({"kind": "category"}), TRAIN["y"])
    predicted = parity.predict(TRAIN, NEW, "y", model="forest", seed=3, **QUICK)
    assert predicted["y"].tolist() == forest.predict(NEW).tolist()


@pytest.mark.parametrize("classes", [(), ("a", "b", "c")])
def test_the_other_recipes_give_the_same_with_any_jobs(classes):
    train = make_table(classes=classes)
    one, two = (parity.predict(train, NEW, "y", trees=10, jobs=jobs) for jobs in (1, 2))
    assert one.shape == (30, 2 + len(classes))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_ids_and_labels_stay_text_and_no_file_is_overwritten(cli):
    make_table(classes=("+1", "-1")).to_csv("train.csv", index=False)
    ids = ["007", "=1+1", "12345678901234567890", "NA", "1.50"]
    NEW[:5].assign(key=ids).to_csv("new.csv", index=False)
    arguments = ["predict", "train.csv", "new.csv", "--target=y", "--id=key", "--trees=5", "-o"]
    assert cli(*arguments, "out.csv")[0] == cli(*arguments, "out.parquet")[0] == 0
    written = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert written["key"].tolist() == [text.replace("=", "'=") for text in ids]
    assert pd.read_parquet("out.parquet")["key"].tolist() == ids
    assert set(written["y"]) <= {"+1", "-1"}
    for taken in ("out.csv", "train.csv"):
        before = Path(taken).read_bytes()
        assert cli(*arguments, taken)[0] == 2
        assert Path(taken).read_bytes() == before


def test_new_rows_are_read_in_the_training_tables_style():
    days = pd.date_range("2024-01-01", periods=120)
    train = TRAIN.assign(day=days.strftime("%d/%m/%Y"), code=np.arange(120) % 3)
    new = NEW[:2].assign(day=["01/02/2024", "02/03/2024"], code=["1.0", "2"])
    plain = new.assign(day=["2024-02-01", "2024-03-02"], code=[1, 2])
    first, second = (
        parity.predict(
            saved_csv(train), saved_csv(rows, "new.csv"), "y", model="glm", categorical="code"
        )
        for rows in (new, plain)
    )
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (NEW.drop(columns="b"), "has no column 'b'"),
        (NEW.replace("red", "Red"), "'Red', which the training table spells 'red'"),
        (NEW.assign(b=pd.Timestamp("2024-01-31")), "holds '2024-01-31' among numbers"),
        (NEW.assign(b="high"), "holds 'high' among numbers"),
    ],
)
def test_new_rows_that_do_not_fit(new, message):
    with pytest.raises(parity.InputError, match=message):
        parity.predict(TRAIN, new, "y")


def test_numbers_are_not_taken_for_dates():
    train = TRAIN.assign(day=pd.date_range("2024-01-01", periods=120))
    with pytest.raises(parity.InputError, match="'20240131' among dates"):
        parity.predict(train, NEW.assign(day=20240131), "y")


def test_a_row_with_every_cell_empty_keeps_its_place():
    Path("new.csv").write_text("a,b,kind\n1,2,red\n,,\n3,4,blue\n,,\n")
    in_memory = pd.read_csv("new.csv")
    from_file, from_frame = (
        parity.predict(TRAIN, new, "y", **QUICK) for new in ("new.csv", in_memory)
    )
    pd.testing.assert_frame_equal(from_file, from_frame)


def test_the_new_table_has_its_own_sheet_and_lines_and_may_spell_true_its_own_way():
    train, new = TRAIN.assign(flag=TRAIN["a"] > 0), NEW.assign(flag=NEW["a"] > 0)
    with pd.ExcelWriter("both.xlsx") as book:
        train.to_excel(book, sheet_name="train", index=False)
        new.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(parity.InputError, match="--new-sheet"):
        parity.predict(train, "both.xlsx", "y")
    found = parity.predict(train, "both.xlsx", "y", model="glm", new_sheet="new", new_skip_line=2)
    pd.testing.assert_frame_equal(found, parity.predict(train, new[1:], "y", model="glm"))


@pytest.mark.parametrize("dtype", [bool, int, "category"])
def test_a_frames_labels_keep_their_type(dtype):
    train = TRAIN.assign(y=(TRAIN["y"] == "yes").astype(dtype))
    predicted = parity.predict(train, train, "y", **QUICK)["y"]
    assert predicted.dtype == train["y"].dtype
    assert (predicted == train["y"]).mean() > 0.8


def test_the_raw_titanic_files():
    train, new = real_table("titanic/train.csv"), real_table("titanic/test.csv")
    predicted = parity.predict(train, new, "Survived", **QUICK)
    assert predicted["PassengerId"].tolist() == [str(n) for n in range(892, 892 + 418)]
