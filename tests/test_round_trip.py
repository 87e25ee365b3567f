"""Random typed tables, written in every format by pandas and by live R, read back the same."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parity.options import ReadOptions
from parity.read.columns import ColumnReader
from parity.read.kinds import kind_of
from parity.read.source import read_table
from python_impl.collation import in_level_order
from r_reference.values import to_frame

WORDS = ["a", "B", "none", "n/a", "é t", 'say "hi"', "x,y", "p;q", "日本", "1st", "it's", "-"]
KINDS = ["double", "whole", "large", "logical", "date", "moment", "text", "factor", "ordered"]


def make_column(random, kind, rows):
    if kind in ("text", "factor", "ordered"):
        levels = ["word", *random.choice(WORDS, 4, replace=False)]
        column = pd.Categorical.from_codes(np.arange(rows) % 5, levels, kind == "ordered")
        return pd.Series(column).astype("str" if kind == "text" else "category")
    days = pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(30_000, size=rows), "D")
    return pd.Series(
        {
            "double": random.normal(size=rows).round(7) * 10.0 ** random.integers(-9, 9),
            "whole": random.integers(-2000, 2000, rows),
            "large": random.integers(2**31, 10**14, rows),
            "logical": pd.array(random.random(rows) < 0.5),
            "date": days,
            "moment": days + pd.to_timedelta(random.integers(1, 86_400, rows), "s"),
        }[kind]
    )


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(12, 30))
    kinds = draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=5))
    table = pd.DataFrame({f"x{at}": make_column(random, k, rows) for at, k in enumerate(kinds)})
    table = table.mask(
        (random.random(table.shape) < draw(st.sampled_from([0, 0.2]))) & (table.index >= 5)[:, None]
    )
    return table.assign(y=np.arange(rows) % 3)


def assert_reads_back(path, table, keeps_levels=False):
    reader = ColumnReader(read_table(path, ReadOptions(), "y"), ReadOptions())
    assert list(reader.table.cells) == list(table)
    for name, written in table.items():
        read = reader.read(name)
        assert read.isna().tolist() == written.isna().tolist()
        if kind_of(written) == "number":
            assert read.dropna().tolist() == pytest.approx(
                written.dropna().tolist(), rel=1e-14, abs=0
            )
        elif kind_of(written) == "date":
            assert (
                read.dropna().dt.tz_localize(None).dt.round("ms").tolist()
                == written.dropna().tolist()
            )
        else:
            assert read.dropna().tolist() == written.dropna().tolist()
        if keeps_levels:
            assert kind_of(read) == kind_of(written)
            assert kind_of(read) != "factor" or read.dtype == written.dtype
            assert kind_of(read) != "factor" or read.cat.categories.equals(written.cat.categories)


def without_logicals(table):
    """Stata, SPSS and SAS have none."""
    return table.astype(dict.fromkeys(table.select_dtypes("boolean"), float))


@settings(max_examples=25)
@given(tables())
def test_from_pandas(table):
    for name, write in {
        "t.csv": lambda name: table.to_csv(name, index=False),
        "t.csv.gz": lambda name: table.to_csv(name, index=False, sep=";", decimal=","),
        "t.tsv": lambda name: table.to_csv(name, sep="\t"),
        "t.xlsx": lambda name: table.to_excel(name, index=False),
    }.items():
        write(name)
        assert_reads_back(name, table)
    table.to_parquet("t.parquet")
    for source in ("t.parquet", table):
        assert_reads_back(source, table, keeps_levels=True)
    plain = without_logicals(table)
    plain = plain.astype(dict.fromkeys(plain.select_dtypes("category"), "str"))
    for suffix, write in [
        ("dta", pyreadstat.write_dta),
        ("sav", pyreadstat.write_sav),
        ("xpt", pyreadstat.write_xport),
    ]:
        write(plain.fillna(dict.fromkeys(plain.select_dtypes("str"), "")), f"t.{suffix}")
        assert_reads_back(f"t.{suffix}", plain)


@settings(max_examples=25)
@given(tables())
def test_from_r(oracle, table):
    oracle.call("write_every_way", to_frame(table.set_axis(table.index + 1)), str(Path.cwd()))
    for name in ("t.rds", "xz.rds", "old.rds", "t.RData", "bzip2.rda"):
        assert_reads_back(name, table, keeps_levels=True)
    # R writes a time of day unquoted, so with spaces between cells it cannot read that back either.
    has_times = any(column.dt.hour.any() for _, column in table.select_dtypes("datetime").items())
    for name in ["t.csv", "t2.csv", "t.tsv", *["t.txt"] * (not has_times)]:
        assert_reads_back(name, table)


ALPHABET = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$€019aAbBeEzZéèÉêöÖøØñçßåæœłšžİ"


@settings(max_examples=200)
@given(st.lists(st.text(ALPHABET, min_size=1, max_size=4), min_size=2, max_size=12, unique=True))
def test_levels_are_in_rs_order_under_an_english_locale(oracle, texts):
    assert in_level_order(texts) == oracle.call("english_order", tuple(texts))
