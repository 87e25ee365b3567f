"""Tables that are easily misread, each with its right reading."""

import gzip
import resource
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pyarrow import parquet

import parity
from parity import InputError
from tests.support import PORTS, TABLES, load, make_table, run_parity, run_r, saved_csv

BASE = load(PORTS / "base.csv")


def notes_of(data):
    return " ".join(data.notes)


def assert_same(data, expected):
    pd.testing.assert_frame_equal(data.plain().features, expected.plain().features)
    assert (data.classes, data.y.tolist()) == (expected.classes, expected.y.tolist())


def predicted(name, new=None, **options):
    train, new = TABLES / f"{name}_train.csv", new or TABLES / f"{name}_new.csv"
    return parity.predict(train, new, "y", model="glm", **options)


@pytest.mark.parametrize("separator", ",\t")
def test_lists_in_one_column_change_no_other(separator):
    pd.read_csv(TABLES / "list_cells.csv", dtype=str).to_csv("t.txt", sep=separator, index=False)
    if separator == "\t":
        with pytest.raises(InputError, match="--decimal"):
            load("t.txt")
    data = load("t.txt", decimal="point" if separator == "\t" else None)
    assert (data.y[0], data.features["x"][1], data.features["answers"][1]) == (4.814, 3.816, "1,2")


def test_a_padded_zero_beside_a_bare_number_is_the_sign_of_thousands():
    with pytest.raises(InputError, match=r"'1\.830'.* --decimal"):
        load(TABLES / "point_groups.tsv")
    assert load(TABLES / "point_groups.tsv", decimal="comma").features["a"][1] == 1756
    Path("t.tsv").write_text("a\ty\n1.756\tp\n3.880\tq\n578.000\tp\n2.001\tq")
    assert load("t.tsv").features["a"][2] == 3.88


def test_codes_that_differ_only_in_padding_stay_apart():
    levels = load(TABLES / "padded_codes.csv").features["zip"].cat.categories
    assert list(levels) == ["001", "01", "1", "02", "2"]


def test_what_is_a_class():
    assert load(TABLES / "target_none.csv").classes == ["1", "2", "none"]
    assert load(TABLES / "target_none.csv", na="none").classes == ["1", "2"]
    assert load(TABLES / "target_dot.csv").classes == ["no", "yes"]
    assert "taken for numbers; --task" in notes_of(load(TABLES / "target_12_codes.csv"))
    with pytest.raises(InputError, match="taken for classes; --task"):
        load(TABLES / "target_counts.csv")


@pytest.mark.parametrize("classes", [("échec", "succès"), ("-", "+"), ("<=50K", ">50K")])
def test_the_positive_class_is_rs(classes):
    assert load(saved_csv(make_table(classes=classes))).classes == list(classes)


def test_a_bare_number_after_percentages_stops():
    with pytest.raises(InputError, match=r"holds '5', where the training table has '77%'"):
        predicted("percent")


@pytest.mark.parametrize(
    ("name", "clean"),
    [("booleans", ["True", "False", "True"]), ("postcodes", ["02134", "10001", "00501"])],
)
def test_levels_are_matched_as_other_programs_write_them(name, clean):
    table = pd.read_csv(TABLES / f"{name}_new.csv")
    table.isetitem(0, clean)
    pd.testing.assert_frame_equal(predicted(name), predicted(name, saved_csv(table)))
    table.isetitem(0, ["p", "q", clean[0]])
    with pytest.raises(InputError, match="'p', 'q' in 2 rows of 3"):
        predicted(name, saved_csv(table))


def test_no_row_is_lost():
    assert (len(predicted("numbered_header")), len(predicted("level_average"))) == (5, 3)
    Path("t.csv").write_text("0,1,2\n" + "0,1,2\n1,1,3\n2,0,3\n0,0,2\n" * 5)
    assert len(load("t.csv", target="2").y) == 20
    Path("new.csv").write_text('a\n1\n\n3\n""\n\n')
    assert len(parity.predict(make_table()[["a", "y"]], "new.csv", "y", model="glm")) == 4


def test_a_row_that_cannot_be_data_is_counted():
    header, *rows = (PORTS / "base.csv").read_text().splitlines()
    Path("t.csv").write_text("\n".join([header, *rows[:9], header, ",,,", *rows[9:]]))
    assert_same(data := load("t.csv"), BASE)
    assert "1 row repeating the header (line 11)" in notes_of(data)
    assert "1 row with nothing in any cell" in notes_of(data)


@pytest.mark.parametrize("name", ["integer64", "spss_user_missing"])
def test_rs_classes_mean_what_they_do_in_r(name):
    assert_same(load(TABLES / f"{name}.rds"), load(TABLES / f"{name}_twin.csv"))


def test_rs_dates_scaled_columns_and_odd_levels():
    shares = parity.predict(TABLES / "date.rds", TABLES / "date_new.csv", "y", model="glm")
    assert_allclose(shares["probability_yes"][:3], [0.97198, 0.97322, 0.17510], atol=1e-5)
    assert load(TABLES / "scaled_column.rds").features["b"].std() == pytest.approx(1)
    assert load(TABLES / "na_level.rds").features["g"].cat.categories[-1] == "<NA>"
    with pytest.raises(InputError, match="--encoding latin1"):
        load(TABLES / "latin1_unmarked.rds")
    assert load(TABLES / "latin1_unmarked.rds", encoding="latin1").features["g"][1] == "Öst"
    with pytest.raises(InputError, match="2 columns named 'a'"):
        load(TABLES / "duplicate_names.rds")


@pytest.mark.parametrize(
    "column", ["I(as.list(a))", "cbind(a, a)", "a + 1i", "as.raw(1)", "as.roman(1:150)"]
)
def test_a_column_that_is_no_feature_is_refused_by_name_and_can_be_dropped(r, column):
    run_r(
        r,
        f"""d <- read.csv("{PORTS / "base.csv"}"); a <- d$a; d$odd <- {column}
        model <- glm(a ~ b, data = d); other <- data.frame(x = 1:3); save.image("t.RData")""",
    )
    with pytest.raises(InputError, match=r"column 'odd' holds .* --drop"):
        load("t.RData")
    assert_same(load("t.RData", drop="odd"), BASE)


def test_categories_of_numbers_in_parquet_stay_categories():
    data = load(TABLES / "numeric_categories.parquet", positive=0)
    assert (list(data.features["v"].cat.categories), data.classes) == ([10, 20, 30], ["1", "0"])
    assert "does not store the order" in notes_of(data)


@pytest.mark.parametrize("name", ["write_table_quotes.txt", "write_table_quotes.tsv"])
def test_quotes_as_write_table_escapes_them(name):
    assert load(TABLES / name).features["g"][1] == '13" screen'


def test_a_backslash_before_a_closing_quote_is_a_backslash():
    table = make_table().replace({"red": "C:\\", "blue": 'say \\"hi\\"'})
    table.to_csv("t.csv", index=False, quoting=1)
    assert load("t.csv").features["kind"].tolist() == table["kind"].tolist()


def test_codes_for_missing_values():
    with pytest.raises(InputError, match=r"--na '\.a'"):
        load(TABLES / "stata_extended_missing.csv")
    for data in (
        load(TABLES / "stata_extended_missing.csv", na=[".a", ".b"]),
        load(TABLES / "excel_error_text.csv"),
    ):
        assert data.features["b"].isna().sum() == 6
    coded = make_table().assign(a=lambda table: table["a"].mask(table.index < 4, -999))
    for source in (coded, saved_csv(coded)):
        assert load(source, na=-999).features["a"].isna().sum() == 4


def test_a_file_without_a_header(cli):
    with pytest.raises(InputError, match="--no-header"):
        load(TABLES / "no_header.data", target="V4")
    data = load(TABLES / "no_header.data", target="V4", no_header=True)
    assert (
        data.fingerprint()
        == load(
            pd.read_csv(PORTS / "base.csv").set_axis(["V1", "V2", "V3", "y"], axis=1)
        ).fingerprint()
    )
    table = make_table()[["y", "a", "kind"]]
    table.to_csv("train.data", header=False, index=False)
    table[["a", "kind"]].to_csv("new.data", header=False, index=False)
    options = ["--no-header", "--target=V1", "--model=glm", "-o", "out.csv"]
    assert cli("predict", "train.data", "new.data", *options)[0] == 0
    expected = parity.predict(table, table, "y", model="glm")
    assert_allclose(pd.read_csv("out.csv")["probability_yes"], expected["probability_yes"])


@pytest.mark.parametrize("suffix", ["RData", "dta", "sav", "xpt"])
def test_other_programs_files(suffix):
    assert_same(load(TABLES / f"base.{suffix}"), BASE)


def test_a_format_that_is_not_read_is_named():
    Path("t.arff").write_text("@relation r")
    with pytest.raises(InputError, match=r"not read \(ARFF\)"):
        load("t.arff")


def test_a_long_cell_and_a_column_named_like_the_intercept():
    table = make_table().replace("red", "long " * 40_000 + "x").rename(columns={"a": "(Intercept)"})
    result = parity.check(saved_csv(table), "y", trees=3, folds=2, repeats=1)
    assert result.models["glm"].scores["macro-f1"] > 0.7


def long_line(_):
    Path("t.csv.gz").write_bytes(gzip.compress(b"x" * 2**24) * 256)
    return "t.csv.gz"


def huge_sequence(r):
    run_r(r, "saveRDS(structure(list(y = 1:2e9), class = 'data.frame'), 't.rds')")
    return "t.rds"


def long_repeated_text(_):
    texts = pa.DictionaryArray.from_arrays(np.zeros(10**6, np.int32), ["x" * 10**4])
    parquet.write_table(pa.table({"y": texts}), "t.parquet", store_schema=False)
    return "t.parquet"


def far_corner(_):
    assert zipfile.is_zipfile(TABLES / "stray_last_row.xlsx")
    return TABLES / "stray_last_row.xlsx"


@pytest.mark.parametrize("make", [long_line, huge_sequence, long_repeated_text, far_corner])
def test_a_small_file_that_expands_is_refused_within_a_gigabyte(r, make):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    done = run_parity("replay", make(r), "--target=y", preexec_fn=cap)
    assert (done.returncode, "limit" in done.stderr, "memory" in done.stderr) == (2, True, False)


def test_new_rows_are_not_read_with_a_decimal_mark_that_their_own_file_belies():
    make_table().to_csv("train.csv", sep=";", decimal=",", index=False)
    Path("new.csv").write_text("a,b,kind\n1.251,0.5,red\n2.125,-0.25,red")
    found, expected = (
        parity.predict("train.csv", new, "y", model="glm")
        for new in ("new.csv", pd.read_csv("new.csv"))
    )
    pd.testing.assert_frame_equal(found, expected)
    for text, message in [("1.251,0,red", "--decimal"), ("1,25,0.5,red", "has 4 cells")]:
        Path("new.csv").write_text(f"a,b,kind\n{text}")
        with pytest.raises(InputError, match=message):
            parity.predict("train.csv", "new.csv", "y")


def test_the_level_na_is_the_same_in_a_frame_and_in_its_file():
    table = make_table().replace("red", "NA")
    for train in (table, saved_csv(table)):
        first, second = (parity.predict(train, new, "y", model="glm") for new in (table, "t.csv"))
        assert_allclose(first["probability_yes"], second["probability_yes"])


def test_two_stray_quotes_swallow_no_rows():
    Path("t.tsv").write_text('a\tnote\ty\n1\tp\tu\n2\t"big\tv\n3\tq\tu\n4\t12"\tv\n5\tr\tu')
    with pytest.raises(InputError, match=r"line 3 .* swallow 2 whole rows"):
        load("t.tsv")


def test_a_code_is_missing_however_it_is_written_or_labelled():
    coded = make_table().assign(a=lambda table: table["a"].mask(table.index < 4, -99.5))
    coded.to_csv("t.csv", sep=";", decimal=",", index=False)
    assert load("t.csv", na=-99.5).features["a"].isna().sum() == 4
    assert load(TABLES / "base.sav", na=3).features["g"].isna().sum() == 38


def test_a_sheets_own_numbers_need_no_decimal_mark():
    make_table().to_excel("t.xlsx", index=False)
    assert_same(load("t.xlsx", decimal="comma"), load(make_table()))


def test_a_row_of_means_among_the_row_names():
    table = make_table(classes=())[["a", "b", "y"]]
    pd.concat([table, table.mean().to_frame("Mean").T]).to_csv("t.csv")
    with pytest.raises(InputError, match="totals row"):
        load("t.csv")
