"""A model that R saved predicts what R does."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import parity
from python_impl.exact.formula.contrasts import CONTRASTS
from r_reference.values import to_frame
from tests.support import ROOT, make_table, saved_csv
from tests.test_glm import make_rows, make_terms

MODELS = ROOT / "tests" / "data" / "models"
COLUMNS = ["a", "b", "p", "k", "f", "o", "flag", "g"]


def saved(oracle, code, train=None, new=None):
    """R's predictions for `new`, from the model that this code makes of `d`."""
    train = make_rows(np.random.default_rng(0), 80, False) if train is None else train
    tables = (to_frame(table) for table in (train, train if new is None else new))
    return oracle.call("save_and_predict", code, *tables, str(Path("model.rds").resolve()))


@settings(max_examples=120)
@given(st.integers(0, 2**32))
def test_random_forests(oracle, seed):
    random = np.random.default_rng(seed)
    train, new = (make_rows(random, rows, False) for rows in (90, 60))
    columns = random.choice(COLUMNS, random.integers(2, 8), replace=False).tolist()
    target = random.choice(["amount", "outcome", "factor(wins)"])
    form = random.choice(
        [f"{target} ~ {' + '.join(columns)}, d", f"d[c{(*columns,)}], with(d, {target})"]
    )
    usual = ["", ", maxnodes = 5", ", nodesize = 30"]
    more = random.choice(
        [
            *usual,
            {"amount": ", corr.bias = TRUE", "outcome": ", cutoff = c(.3, .7)"}.get(target, ""),
        ]
    )
    code = f"randomForest({form}, ntree = {random.integers(3, 12)}{more})"
    if more in usual and random.random() < 0.4:
        code = f"combine({code}, randomForest({form}, ntree = 4))"
    theirs = saved(oracle, code, train, new)
    lacking = {"g": train["g"]} if "g" in columns else {}
    model = parity.read_r_model("model.rds", levels=lacking)
    shuffled = new.iloc[:, ::-1].assign(f=new["f"].astype(str))
    if target == "amount":
        assert_array_equal(model.predict(shuffled), theirs["values"])
        return
    assert_array_equal(model.votes(shuffled), theirs["votes"])
    scores = theirs["votes"] / theirs["votes"].sum(axis=1, keepdims=True) / theirs["cutoff"]
    last_leader = scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1)
    assert_array_equal(model.predict(shuffled), np.array(theirs["classes"])[last_leader])


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_random_linear_models(oracle, seed):
    random = np.random.default_rng(seed)
    train, new = make_rows(random, 200, False), make_rows(random, 20, random.random() < 0.3)
    fit = random.choice(
        [
            "lm(amount ~ {} - 1, d)",
            "glm(outcome ~ {}, binomial('probit'), d, weights = w)",
            "glm(count ~ {}, poisson, d, offset = log(w))",
            "do.call(glm, list(count ~ {}, poisson, d))",
            "(function() lm(amount ~ g + {}, d, contrasts = list(g = 'contr.sum')))()",
        ]
    )
    terms = make_terms(random, 2).replace("k, labels", "k, 1:3, labels")
    theirs = saved(oracle, fit.format(terms), train, new)
    assume(len(theirs.get("values", [])))
    model = pickle.loads(pickle.dumps(parity.read_r_model("model.rds")))
    # Huge coefficients that cancel leave rounding of their own size.
    assert_allclose(
        model.predict(new), theirs["values"], rtol=1e-12, atol=1e-14 * theirs["size"][0]
    )


@pytest.mark.parametrize("name", CONTRASTS)
def test_contrasts_are_rs_to_the_last_bit(r, name):
    for count in range(2, 12):
        assert_array_equal(CONTRASTS[name](count), r.call(name, count))


@pytest.mark.parametrize("name", ["caret_formula", "caret_glm_scaled", "caret_xy"])
def test_carets_fits_from_the_shell(cli, name):
    assert cli("predict", MODELS / f"{name}.rds", MODELS / "new.csv", "-o", "out.csv")[0] == 0
    theirs, ours = (pd.read_csv(f) for f in (MODELS / f"{name}.csv", "out.csv"))
    assert_allclose(ours.iloc[:, -theirs.shape[1] :], theirs, rtol=1e-12 * ("glm" in name))


def test_what_the_file_lacks_is_asked_for(oracle, cli):
    train = make_rows(np.random.default_rng(0), 80, False)
    expected = saved(oracle, "randomForest(amount ~ o + g + a, d, ntree = 9)")["values"]
    train.to_csv("new.csv", index=False)
    given = []
    for name, levels in [("o", "lo,mid,hi,top"), ("g", "v,W,u")]:
        code, _, said = cli("predict", "model.rds", "new.csv", "-o", "out.csv", *given)
        assert (code, f"--levels '{name}=" in said) == (2, True)
        given.append(f"--levels={name}={levels}")
    assert cli("predict", "model.rds", "new.csv", "-o", "out.csv", *given)[0] == 0
    assert_allclose(pd.read_csv("out.csv")["amount"], expected, rtol=1e-14)
    with pytest.raises(parity.InputError, match="had more levels"):
        parity.read_r_model("model.rds", levels={"o": ["lo", "mid"], "g": train["g"]}).predict(
            train[train["o"] <= "mid"]
        )
    saved(oracle, "randomForest(d[c('a', 'g')], d$amount, ntree = 3)")
    with pytest.raises(parity.InputError, match="lacks the training values"):
        parity.read_r_model("model.rds").predict(train)


def test_names_as_read_csv_makes_them_gaps_and_new_levels(oracle):
    table = (
        make_table().rename(columns={"a": "a (cm)"}).astype({"kind": "category", "y": "category"})
    )
    votes = saved(
        oracle,
        "randomForest(y ~ ., data.frame(d), ntree = 5)",
        table,
        table.set_axis(["a..cm.", "b", "kind", "y"], axis=1),
    )["votes"]
    model, table.loc[0, "b"] = parity.read_r_model("model.rds"), np.nan
    assert_array_equal(model.votes(table)[1:], votes[1:])
    assert model.predict(table)[0] is None
    with pytest.raises(parity.InputError, match=r"row 1 .* 'pink'"):
        model.predict(table.assign(kind="pink"))


def test_levels_that_are_empty_or_have_spaces(oracle):
    table = pd.DataFrame({"s": ["", " a", "b"] * 2, "y": [1.0, 5, 9] * 2})
    saved(oracle, "lm(y ~ s, d)", table)
    assert_allclose(parity.read_r_model("model.rds").predict(saved_csv(table)), table["y"])
    saved(oracle, "lm(y ~ s, d)", table := table.replace("b", "a"))
    assert_allclose(parity.read_r_model("model.rds").predict(table), table["y"])
    with pytest.raises(parity.InputError, match="spaces around"):
        parity.read_r_model("model.rds").predict(saved_csv(table))


def test_a_workspace_is_read_by_name(oracle):
    code = """{ one <- lm(amount ~ a, d); two <- lm(amount ~ b, d)
      save(one, two, d, file = sub("rds$", "RData", path)); two }"""
    expected, table = saved(oracle, code)["values"], make_rows(np.random.default_rng(0), 80, False)
    assert_allclose(parity.read_r_model("model.RData", "two").predict(table), expected)
    with pytest.raises(parity.InputError, match="'one', 'two'"):
        parity.read_r_model("model.RData")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("loess(amount ~ a, d)", "holds 'loess'"),
        ("lm(cbind(a, b) ~ p, d)", "holds 'mlm'"),
        ("lm(amount ~ cut(a, 3), d)", r"cut\(\), which is not supported"),
        ("lm(amount ~ I(scale(a)^2), d)", r"what scale\(a\) learnt"),
        ("local({ log <- function(x) x; lm(amount ~ log(p), d) })", "of the script's own"),
        ("lm(amount ~ poly(a, b, degree = 2), d)", "one column"),
        ("glm(amount ~ a, quasi(power(0.3)), d)", "the link"),
        ("randomForest(amount ~ a, d, ntree = 2, keep.forest = FALSE)", "keep.forest"),
    ],
)
def test_anything_else_is_refused_by_name(oracle, code, message):
    saved(oracle, code)
    with pytest.raises(parity.InputError, match=message):
        parity.read_r_model("model.rds")


@pytest.mark.parametrize(
    "code",
    [
        "randomForest(d[c('a', 'f')], d$outcome, ntree = 3)",
        "randomForest(amount ~ a + f, d, ntree = 3)",
        "lm(amount ~ poly(a, 2) * f, d, model = FALSE, qr = FALSE)",
    ],
)
def test_a_damaged_file_predicts_or_gives_a_clear_error(oracle, code):
    table = make_rows(np.random.default_rng(0), 24, False)
    saved(oracle, code, table)
    whole = gzip.decompress(Path("model.rds").read_bytes())
    random = np.random.default_rng(0)
    refused = 0
    for attempt in range(250):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(len(whole), size=4)] = random.integers(256, size=4)
        Path("damaged.rds").write_bytes(damaged[: len(whole) if attempt % 9 else attempt * 9])
        try:
            assert len(parity.read_r_model("damaged.rds").predict(table)) == 24
        except parity.InputError:
            refused += 1
    assert 25 < refused < 250


@pytest.mark.parametrize("dtype", [int, float])
def test_round_numbers_as_levels_whichever_way_r_spelt_them(oracle, dtype):
    table = pd.DataFrame({"g": np.resize([5, 100_000, -2_000_000], 12), "y": np.arange(12.0)})
    theirs = saved(oracle, "lm(y ~ factor(g), d)", table.astype({"g": dtype}))
    assert_allclose(parity.read_r_model("model.rds").predict(table), theirs["values"])
