import numpy as np
import pandas as pd
import pytest

from parity import InputError
from parity.data.prepare import Preparation
from tests.support import load, make_table, saved_csv

TABLE = make_table(60)
DAYS = pd.Series(pd.date_range("2024-01-01", periods=60, freq="5D"))


def from_file(table, **options):
    return load(saved_csv(table), **options).plain()


def notes_of(dataset):
    return " ".join(dataset.notes)


def test_only_rows_without_a_target_are_left_out():
    dataset = load(
        TABLE.assign(y=TABLE["y"].mask(TABLE.index == 4), a=TABLE["a"].mask(TABLE.index < 9))
    )
    assert list(dataset.features.index) == [row for row in range(1, 61) if row != 5]
    assert "1 row with no target (row 5)" in notes_of(dataset)
    assert "8 missing cells" in dataset.gap_notes("kept")[0]


def test_counters_and_identifiers_go_unless_kept_and_other_numbers_stay():
    numbers = np.random.default_rng(0).permutation(60)
    table = TABLE.assign(n=range(1, 61), name=[f"p{i}" for i in numbers], price=numbers * 7, same=1)
    assert list(load(table).features) == ["a", "b", "kind", "price", "same"]
    assert list(load(table, keep="N", drop=["a", "same"]).features) == ["b", "kind", "n", "price"]


def test_codes_become_a_factor_in_the_order_of_their_values():
    codes = load(TABLE.assign(code=[10, 9, 100] * 20), categorical="code").features["code"]
    assert list(codes.cat.categories) == ["9", "10", "100"]


def test_a_few_codes_and_a_recurring_word_are_levels_with_a_note():
    dataset = from_file(TABLE.assign(children=["0", "1", "2", "3+"] * 15))
    assert dataset.features["children"].dtype == "category"
    assert "mixes numbers with text ('3+')" in notes_of(dataset)


def test_words_for_missing_are_gaps_among_numbers_and_levels_among_text():
    table = TABLE.astype(str)
    table.loc[0, ["a", "kind"]] = "n/a"
    features = from_file(table).features
    assert (np.isnan(features["a"][1]), features["kind"][1]) == (True, "n/a")


@pytest.mark.parametrize(
    "form",
    [
        None,
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d%b%Y",
        "%Y-%m-%d %H:%M:%S UTC",
        "%d.%m.%Y %H:%M",
        "%d %b %Y",
        "%Y-%m-%dT%H:%M:%SZ",
    ],
)
def test_dates_are_days(form):
    dataset = from_file(TABLE.assign(day=DAYS.dt.strftime(form) if form else DAYS))
    assert dataset.features["day"].tolist() == list(range(19723, 19723 + 300, 5))


def test_a_day_and_month_that_could_be_swapped_are_asked_about():
    table = TABLE.assign(day=["01/02/2024", "03/04/2024"] * 30)
    with pytest.raises(InputError, match=r"line 2 .*'01/02/2024'.* --date-format"):
        from_file(table)
    assert from_file(table, date_format="%m/%d/%Y").features["day"][1] == 19724


def test_two_digit_years_are_not_guessed_at():
    with pytest.raises(InputError, match="'%y-%m-%d'"):
        from_file(TABLE.assign(day=DAYS.dt.strftime("%y-%m-%d")))
    with pytest.raises(InputError, match="'31/01/60', whose century"):
        from_file(TABLE.assign(day=["31/01/60", "31/01/79"] * 30))


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["70%", "12.5 %", "0"], [0.7, 0.125, 0]),
        (["($5,490.00)", "₹12.5", "3-"], [-5490, 12.5, -3]),
    ],
)
def test_percentages_and_money(texts, values):
    assert from_file(TABLE.assign(x=texts * 20)).features["x"].tolist() == values * 20


def test_a_question_mark_is_no_class():
    dataset = load(TABLE.assign(y=TABLE["y"].mask(TABLE.index < 3, "?")))
    assert (dataset.classes, "3 rows with no target" in notes_of(dataset)) == (["no", "yes"], True)


def test_a_feature_that_gives_the_target_away_is_named():
    numbers = make_table(60, classes=())
    assert "gives the target away" not in notes_of(load(TABLE)) + notes_of(load(numbers))
    for table in (
        TABLE.assign(leak=TABLE["y"].str.upper()),
        TABLE.assign(leak=(TABLE["y"] == "yes") * 10 + TABLE["a"]),
        numbers.assign(leak=np.log(numbers["y"])),
    ):
        assert "'leak' alone gives the target away" in notes_of(load(table))


def test_group_and_time_columns_are_not_features_and_must_be_complete():
    assert "kind" not in load(TABLE, group="kind").features
    with pytest.raises(InputError, match="expected numbers or dates"):
        from_file(TABLE, time="kind")
    with pytest.raises(InputError, match=r"row 3 .* --time column 'a' is empty"):
        load(TABLE.assign(a=TABLE["a"].mask(TABLE.index == 2)), time="a")


def test_repairs_are_learnt_from_the_training_rows_alone():
    levels = [f"l{i:02}" for i in range(60)]
    kind = pd.Categorical([*levels[:58], *levels[:52], "l07", None, "l59", "l57"], levels)
    features = pd.DataFrame({"kind": kind, "n": [*range(110), np.nan, np.nan, np.nan, 1e6]})
    test = Preparation().fit(features[:111]).transform(features[111:])
    assert test["kind"].tolist() == ["l07", "l07", "(other)"]
    assert len(test["kind"].cat.categories) == 53
    assert test["n"].tolist() == [54.5, 54.5, 1e6]
