"""Files as people save them give the clean file's values, or a message that names the cause."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from parity import InputError
from parity.options import ReadOptions
from parity.read import limits
from parity.read.source import read_table
from tests.support import load, make_table, real_table, run_r

TABLE = make_table(40).replace("blue", "bleu clair, très")
TABLE["pay"] = np.arange(40) * 317.25 + 900.5
CLEAN = TABLE.to_csv(index=False)
LINES = CLEAN.splitlines()


def saved(text, name="t.csv"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


def with_line(at, line):
    return "\n".join([*LINES[:at], line, *LINES[at:]])


def assert_is_the_table(dataset):
    assert dataset.features.astype({"kind": str}).to_dict("list") == TABLE.drop(
        columns="y"
    ).to_dict("list")
    assert [dataset.classes[code] for code in dataset.y] == TABLE["y"].tolist()


UNTIDY = {
    **{f"separator {mark!r}": TABLE.to_csv(index=False, sep=mark) for mark in ",\t;|"},
    "byte-order mark": "\ufeff" + TABLE.to_csv(index=False, quoting=1),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + with_line(3, "  ") + "\n\n,,,,\n",
    "spaces": TABLE.to_csv(index=False, sep=";").replace(";", " ; "),
    "title": "Survey, 2024\n\n" + CLEAN,
    "export details": "Exported,today\nTarget,y\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on data only": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",",
    "repeated header": with_line(9, LINES[0]),
    "pandas index": TABLE.to_csv(),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": TABLE.assign(pay=TABLE["pay"].map("${:,}".format)).to_csv(index=False),
    "typographic minus": CLEAN.replace("-", "−"),
    "decomposed accents": CLEAN.replace("è", "e\u0300", 3),
    "no-break space": CLEAN.replace("bleu clair", "bleu\xa0clair", 3),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_text(kind):
    assert_is_the_table(load(saved(UNTIDY[kind])))


def test_gzip_parquet_and_frames_and_letter_case():
    TABLE.to_parquet("t.PARQUET")
    sources = [
        saved(gzip.compress(CLEAN.encode()), "T.CSV.GZ"),
        "t.PARQUET",
        TABLE,
        TABLE.astype(object),
    ]
    for source in sources:
        assert_is_the_table(load(source, target="Y"))
    assert len({load(source).fingerprint() for source in sources}) == 1


def test_a_workbook_with_notes_a_title_and_an_offset_table():
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"Notes": ["see next sheet"]}).to_excel(book, sheet_name="notes", index=False)
        pd.DataFrame({"Survey": []}).to_excel(book, sheet_name="data", index=False, startrow=1)
        TABLE.to_excel(book, sheet_name="data", index=False, startrow=3, startcol=1)
    dataset = load("t.xlsx")
    assert_is_the_table(dataset)
    assert dataset.lines[0] == 5


def test_two_sheets_that_could_be_meant():
    with pd.ExcelWriter("t.xlsx") as book:
        TABLE[:20].to_excel(book, sheet_name="old", index=False)
        TABLE.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(InputError, match="'old', 'new' with --sheet"):
        load("t.xlsx")
    assert_is_the_table(load("t.xlsx", sheet="NEW"))


@pytest.mark.parametrize(
    "write",
    [
        "write.csv(d, 'r')",
        "write.csv2(d, 'r')",
        "write.table(d, 'r')",
        "write.table(d, 'r', sep = '\\t')",
    ],
)
def test_what_r_writes(r, write):
    run_r(r, f"d <- read.csv('{saved(CLEAN)}'); {write}")
    assert_is_the_table(load("r"))


def test_rds_keeps_its_level_order(r):
    run_r(
        r,
        "saveRDS(data.frame(size = ordered(c('s', 'l', NA, 's'), c('s', 'l')),"
        "n = c(1L, NA, 3L, 4L),"
        "day = as.Date('1970-01-02') + 0:3,"
        "y = factor(c('b', 'a', 'a', 'b'), c('b', 'a'))), 't.rds')",
    )
    dataset = load("t.rds")
    size = dataset.features["size"].cat
    assert (dataset.classes, list(size.categories), size.ordered) == (["b", "a"], ["s", "l"], True)
    assert dataset.features["n"].isna().tolist() == [False, True, False, False]
    assert dataset.plain().features["day"].tolist() == [1, 2, 3, 4]


def test_csv_spectrum():
    files = sorted(real_table("csv-spectrum").glob("csvs/*.csv"))
    assert files
    for path in files:
        expected = json.loads(
            (path.parent.parent / "json" / f"{path.stem}.json").read_text("utf-8")
        )
        cells = read_table(path, ReadOptions(), next(iter(expected[0]))).cells
        assert cells.to_dict("records") == [
            {k: v.strip() for k, v in row.items()} for row in expected
        ]


SUMS = TABLE[["a", "b", "pay"]].sum().round(4)
AMBIGUOUS = {
    "units row": (with_line(1, "cm,kg,-,label,EUR"), "line 2 .* 'cm' .* units", {"skip_line": 2}),
    "totals row": (
        CLEAN + "{},{},red,no,{}".format(*SUMS),
        "line 42 .* totals row",
        {"skip_line": 42},
    ),
    "totals on top": (
        with_line(1, "{},{},red,no,{}".format(*SUMS)),
        "line 2 .* totals",
        {"skip_line": 2},
    ),
    "footer": (CLEAN + "Source: a survey", "line 42 has 1 cell", {"skip_line": 42}),
    "long row": (with_line(5, "1,2,red,no,3,4"), "line 6 has 6 cells", {"skip_line": 6}),
    "stray word": (
        with_line(5, "about 3,2,red,no,3"),
        "line 6 .* 'about 3' among numbers",
        {"skip_line": 6},
    ),
    "case in a feature": (
        with_line(5, "1,2,Red,no,3"),
        "line 6 .* 'Red'.* letter case",
        {"skip_line": 6},
    ),
    "case in the target": (
        with_line(5, "1,2,red,NO,3"),
        "line 6 .* 'NO'.* letter case",
        {"skip_line": 6},
    ),
    "two header rows": ("p,q,r,s,t\n" + CLEAN, "--header-line 2", {"header_line": 2}),
    "Latin-1": (CLEAN.encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
    "UTF-16": (CLEAN.encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
}


@pytest.mark.parametrize("kind", AMBIGUOUS)
def test_the_message_names_the_cause_and_its_option_settles_it(kind):
    text, message, option = AMBIGUOUS[kind]
    with pytest.raises(InputError, match=message):
        load(saved(text))
    assert_is_the_table(load("t.csv", **option))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (LINES[0], "no data rows"),
        (CLEAN.replace("a,b", "a,a", 1), "2 columns named 'a'"),
        (CLEAN.replace(",y,", ",yy,", 1), "Did you mean 'yy'"),
        ('x,y\n1,a\n2,"b\n3,a\n4,b', "line 3 .* quote"),
        ("x,y\n1,a\n1e99,b\n3,a\n4,b", "line 3 .* limit"),
    ],
)
def test_broken_files(text, message):
    with pytest.raises(InputError, match=message):
        load(saved(text))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.rds", "t.csv.gz"])
def test_a_file_that_is_not_what_its_name_says(name):
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        load(saved(CLEAN, name))


def test_a_lone_group_of_three_digits_is_settled_by_other_columns_or_by_asking():
    alone = 'x,y\n"1,234",a\n"2,500",b\n7,a\n8,b'
    with pytest.raises(InputError, match=r"line 3 .*'2,500'.* --decimal"):
        load(saved(alone))
    assert load("t.csv", decimal="point").features["x"][1] == 1234
    assert load("t.csv", decimal="comma").features["x"][1] == 1.234
    beside_commas = "x;z;y\n1.234;0,5;a\n2.500;1;b\n7;1;a\n8;1;b"
    assert load(saved(beside_commas)).features["x"][1] == 1234
    assert load(saved("x,y\n1.234,a\n2.501,b\n7,a\n8,b")).features["x"][1] == 1.234


def test_lines_count_blank_rows_and_breaks_inside_cells():
    assert load(saved('x,z,y\n\n1,"p\nq",a\n2,r,b\n3,r,a\n4,r,b')).lines.tolist() == [3, 5, 6, 7]


def test_limits_are_found_before_the_rows_are_read(monkeypatch):
    with pytest.raises(InputError, match="10,001 columns"):
        load(saved(",".join(["y", *map(str, range(10_000))]) + "\n"))
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    for source in (saved(with_line(1, "a broken row")), TABLE):
        with pytest.raises(InputError, match="cells, and the limit is 100"):
            load(source)
