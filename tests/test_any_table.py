"""Whatever the table, the outcome is a result or the project's own error."""

import csv
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import parity
from parity.comparison.run import run_comparison
from parity.options import CompareOptions
from r_reference.workers import RWorkers

ODD = st.sampled_from(
    ["", "NA", " ", "inf", "1e-320", "1,5", "Total", '"', "\n", "A", "2024-01-31"]
)
CELLS = st.sampled_from(
    [
        st.sampled_from(["0", "1"]),
        st.sampled_from(["a", "b"]),
        st.sampled_from(["a", "b", "c", ""]),
        st.integers(-3, 20).map(str),
        st.floats(-1e20, 1e20).map(repr),
        st.just("7"),
        st.dates().map(str),
        st.one_of(st.sampled_from(["1", "2.5"]), ODD),
        st.text(max_size=3),
    ]
)


@st.composite
def tables(draw):
    rows = draw(st.sampled_from([0, 1, 2, 4, 5, 7, 12, 20, 30]))
    names = [
        "y",
        "x",
        *draw(st.lists(st.sampled_from(["g", "z", "stacking", "", "Y"]), max_size=2, unique=True)),
    ]
    columns = [draw(st.lists(draw(CELLS), min_size=rows, max_size=rows)) for _ in names]
    return [names, *zip(*columns, strict=True)]


def written(rows):
    with Path("t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return "t.csv"


@settings(max_examples=150)
@given(
    tables(),
    st.sampled_from([[], [], ["--group=x"], ["--time=x"], ["--metric=auc"], ["--categorical=x"]]),
)
def test_check(cli, rows, more):
    quick = ["--trees=2", "--folds=2", "--repeats=1", "--jobs=1", "--json"]
    code, printed, said = cli("check", written(rows), "--target=y", *quick, *more)
    assert (code, "Error: " in said) == (2, True) or (code, "verdict" in json.loads(printed)) == (
        0,
        True,
    )


@settings(max_examples=100)
@given(tables(), st.sampled_from(["replay", "predict"]))
def test_replay_and_predict(cli, rows, command):
    Path("out.csv").unlink(missing_ok=True)
    more = ["t.csv", "-o", "out.csv", "--jobs=1"] if command == "predict" else ["--folds=2"]
    code, _, said = cli(command, written(rows), "--target=y", "--trees=2", *more)
    assert (code, "Error: " in said) in [(0, False), (2, True)]


@pytest.fixture(scope="module")
def workers(r):
    with RWorkers(1) as started:
        yield started


@settings(max_examples=150)
@given(tables())
def test_compare(workers, rows):
    options = CompareOptions(target="y", trees=3, folds=2, progress=False)
    with suppress(parity.InputError):
        result, _ = run_comparison(written(rows), options, workers)
        assert result.status in result.to_html()


@settings(max_examples=200)
@given(st.one_of(st.binary(max_size=60), st.text('y,;"\t \r\n01a\0', max_size=60).map(str.encode)))
def test_any_bytes(cli, content):
    Path("t.csv").write_bytes(content)
    code, _, said = cli("replay", "t.csv", "--target=y", "--trees=2")
    assert (code, "Error: " in said) in [(0, False), (2, True)]
