"""Tables on which a naive port goes wrong. Figures are for testing on data rows 1, 6, 11, …"""

import numpy as np
import pandas as pd
import pytest

import parity
from parity.comparison.run import run_comparison
from parity.data.prepare import Preparation
from parity.options import CompareOptions
from python_impl.library import StatsmodelsGlm
from tests.support import INPUTS, QUICK, load

IDENTICAL, NOT_DIFFERENT = {"identical"}, {"identical", "equivalent"}
USABLE = {
    "ordinary_binary": (IDENTICAL, None),
    "ordinary_mixed": (IDENTICAL, None),
    "separation_complete": (IDENTICAL, "separation"),
    "separation_label_copy": (NOT_DIFFERENT, "'copy' alone gives the target away"),
    "aliased_duplicate": (IDENTICAL, "'b2' in 1 training set"),
    "aliased_onehot_sum": (IDENTICAL, "'d2' in 5 training sets, 'total' in 5"),
    "near_collinear": (NOT_DIFFERENT, None),
    "huge_integers": (IDENTICAL, None),
    "wide": (NOT_DIFFERENT, "more columns than training rows"),
    "level_only_in_test": (IDENTICAL, "most frequent one ('g' in 1 row)"),
    "level_absent_from_test": (IDENTICAL, None),
    "single_level": (IDENTICAL, "only one level: 'g'"),
    "levels_54": (IDENTICAL, "pooled"),
    "target_01": (IDENTICAL, "taken for classes"),
    "target_true_false": (IDENTICAL, None),
    "target_three_classes": (IDENTICAL, None),
    "collation_case": (IDENTICAL, None),
    "name_stacking": (IDENTICAL, None),
    "names_nonsyntactic": (IDENTICAL, None),
    "names_japanese": (IDENTICAL, None),
    "missing_values": (IDENTICAL, "4 missing cells"),
    "na_like_words": (IDENTICAL, None),
}


def assert_noted(note, result):
    notes = [text for text in result.notes if text not in result.answer]  # those on the table
    assert note in " ".join(notes) if note else notes == []


def every_fifth_row(name):
    rows = len(pd.read_csv(INPUTS / f"{name}.csv"))
    pd.DataFrame({"fold": np.arange(rows) % 5 + 1}).to_csv("fifths.csv", index=False)
    return "fifths.csv"


def first_fold(name, glm):
    data = load(INPUTS / f"{name}.csv", "classification")
    is_test = np.arange(len(data.y)) % 5 == 0
    prepared = Preparation().fit(data.features[~is_test]).transform(data.features)
    return glm.fit(prepared[~is_test], data.y[~is_test]), prepared[is_test]


@pytest.mark.parametrize("name", USABLE)
def test_compare(workers, name):
    statuses, note = USABLE[name]
    options = CompareOptions(target="y", trees=20, folds_file=every_fifth_row(name), progress=False)
    result, tables = run_comparison(INPUTS / f"{name}.csv", options, workers)
    table = pd.read_csv(INPUTS / f"{name}.csv")
    assert result.engines["exact"].status in statuses
    assert result.engines["sklearn"].first_difference in ("forest", None)
    assert_noted(note, result)
    assert tables()["predictions.csv"]["row"].tolist() == list(range(1, len(table) + 1))
    assert result.data.features == [c for c in table if c != "y" and table[c].nunique() > 1]


@pytest.mark.parametrize("name", USABLE)
def test_check_and_predict(name):
    path = INPUTS / f"{name}.csv"
    result = parity.check(path, "y", trees=5, folds_file=every_fifth_row(name))
    assert_noted(USABLE[name][1], result)
    assert len(parity.predict(path, path, "y", trees=5)) == len(pd.read_csv(path))


@pytest.mark.parametrize("glm", [parity.RGlmClassifier, StatsmodelsGlm])
@pytest.mark.parametrize(
    ("name", "p1"),
    [
        ("ordinary_binary", 0.00947837959),
        ("ordinary_mixed", 0.9248728447),
        ("aliased_duplicate", 0.7995477845),
        ("huge_integers", 0.8659037311),
        ("collation_case", 0.1342949859),
        ("na_like_words", 0.1769281702),
    ],
)
def test_rs_probability_for_the_first_row(glm, name, p1):
    fitted, test = first_fold(name, glm())
    assert fitted.predict_proba(test)[0, 1] == pytest.approx(p1, abs=1e-9)


@pytest.mark.parametrize("glm", [parity.RGlmClassifier, StatsmodelsGlm])
def test_rs_iterations_deviance_and_aliased_columns(glm):
    assert first_fold("ordinary_binary", glm())[0].n_iter_ == 6
    assert first_fold("separation_complete", glm())[0].n_iter_ == 25
    assert first_fold("near_collinear", glm())[0].aliased_ == []
    fitted = first_fold("aliased_onehot_sum", glm())[0]
    assert (fitted.aliased_, round(fitted.deviance_, 4)) == (["d2", "total"], 92.4269)


@pytest.mark.parametrize("command", [parity.compare, parity.check, parity.replay])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("all_constant", "No feature varies"),
        ("infinite_values", "line 2 .* column 'x1' holds 'inf'"),
    ],
)
def test_refused(command, name, message):
    with pytest.raises(parity.InputError, match=message):
        command(INPUTS / f"{name}.csv", "y")


def test_a_training_fold_in_which_nothing_varies_is_refused(r):
    table = pd.DataFrame({"x": [1] + [0] * 29, "y": ["a", "b"] * 15})
    for command in (parity.compare, parity.check):
        with pytest.raises(parity.InputError, match=r"(?i)in fold \d.*no feature varies"):
            command(table, "y", **QUICK)


def test_replay_takes_two_classes_only():
    with pytest.raises(parity.InputError, match="'low': 41, 'high': 50, 'mid': 59"):
        parity.replay(INPUTS / "target_three_classes.csv", "y")


def test_a_rare_class_gets_a_note_and_a_class_of_one_row_is_refused():
    table = pd.read_csv(INPUTS / "class_only_in_test.csv")
    assert "absent from 7 of 10" in " ".join(parity.check(table, "y", trees=5, repeats=1).notes)
    with pytest.raises(parity.InputError, match="'yes': 1, 'no': 147"):
        parity.check(table.drop(table.index[table["y"] == "yes"][1:]), "y")


def test_the_positive_class_ignores_case_and_can_be_chosen():
    assert load(INPUTS / "collation_case.csv").classes == ["no", "Yes"]
    assert load(INPUTS / "collation_case.csv", positive="NO").classes == ["Yes", "no"]


def test_a_level_absent_from_the_test_rows_does_not_recode_the_others():
    result = parity.check(
        INPUTS / "level_absent_from_test.csv",
        "y",
        trees=50,
        folds_file=every_fifth_row("level_absent_from_test"),
        metric="accuracy",
    )
    assert result.models["forest"].folds[0] > 0.9
