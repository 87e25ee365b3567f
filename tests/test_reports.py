import json
import shlex
from functools import reduce
from pathlib import Path

import pandas as pd
import pytest

import parity
from tests.support import MIXED, QUICK, ROOT, make_table

MARKUP = "<b>[red]|*x*\x1b[2J"


def test_a_result_round_trips_and_no_save_overwrites_another():
    result = parity.check(MIXED, "y", **QUICK)
    folders = {result.save("out") for _ in range(3)}
    assert folders == set(Path("out").iterdir())
    assert [parity.load(folder) for folder in folders] == [result] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not a result"),
        ("[]", "not a result"),
        ('{"format": 99}', "upgrade"),
        ('{"format": 1, "kind": "check"}', "lacks 'verdict'"),
    ],
)
def test_a_file_that_is_not_a_result(text, message):
    Path("result.json").write_text(text)
    with pytest.raises(parity.InputError, match=message):
        parity.load("result.json")


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("compare", ["engines", "r"]),
        ("check", ["models", "stack"]),
        ("check", ["models", "glm", "scores", "auc"]),
    ],
)
def test_a_result_that_lacks_a_part(kind, path):
    stored = json.loads((ROOT / "tests" / "data" / "format-1" / f"{kind}.json").read_text())
    del reduce(dict.get, path[:-1], stored)[path[-1]]
    Path("result.json").write_text(json.dumps(stored))
    with pytest.raises(parity.InputError, match="a part is missing"):
        parity.load("result.json")


def test_the_command_in_a_report_reproduces_it(cli):
    make_table().rename(columns={"a": "-a; $(b)", "y": "it's"}).to_csv("my data.csv", index=False)
    result = parity.check("my data.csv", "it's", drop="-a; $(b)", positive="no", seed=5, **QUICK)
    again = json.loads(cli(*shlex.split(result.command)[1:], "--json")[1])
    assert again["models"] == json.loads(result.to_json())["models"]


def test_users_text_stays_text_and_the_terminal_fits_80_columns():
    table = make_table(classes=("no", MARKUP)).rename(columns={"a": MARKUP})
    result = parity.check(table, "y", **QUICK)
    text, markdown, html = str(result), result.to_markdown(), result._repr_html_()
    assert "<b>[red]|*x*\\x1b[2J" in text
    assert r"&lt;b&gt;\[red\]\|\*x\*" in markdown
    assert "&lt;b&gt;[red]" in html
    assert "<b>" not in markdown + html
    assert "\x1b" not in text + markdown + html
    assert max(map(len, text.splitlines())) <= 80


def test_a_label_in_the_row_file_cannot_run_in_a_spreadsheet(r):
    parity.compare(make_table(classes=("-1", "=cmd|x")), "y", engine="exact", out="out", **QUICK)
    (path,) = Path("out").glob("*/predictions.csv")
    assert set(pd.read_csv(path)["real"]) == {"-1", "'=cmd|x"}


def test_a_report_does_not_grow_with_the_rows():
    result = parity.check(make_table(200_000), "y", trees=1, folds=2)
    assert len(result.to_html()) + len(result.to_json()) < 100_000
