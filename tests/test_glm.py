"""RGlm and its formulas against live R."""

import os
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import parity
from parity import RGlm, RGlmClassifier
from parity.options import ReadOptions
from parity.read.source import read_table
from python_impl.exact.glm.families import FAMILIES
from r_reference.values import to_frame
from tests.support import make_table, run_r, script

FORMULAS = int(os.environ.get("PARITY_FORMULAS", "300"))
VARIABLES = [
    "a", "b", "p", "`odd name`", "f", "g", "o", "flag", "I(a^2)", "I(a * b - 1)",
    "I(-a^2/2 + 1e5)", "I(a > 0 & !flag)", "I(f == 'q')", 'I(o >= "mid")', "I(k %% 2)",
    "I(g %in% c('u', 'W'))", "log(p)", "log(p + 1, 2)", "log1p(p)", "sqrt(p)", "exp(a/3)",
    "abs(b)", "factor(k)", "as.factor(k)", "factor(k, levels = c(3, 1, 2))",
    "relevel(f, ref = 'q')", "relevel(factor(k), '2')", "scale(b)", "scale(p, center = FALSE)",
    "poly(a, 2)", "poly(p, degree = 3)", "poly(a, 2, raw = TRUE)", "ns(a, 3)",
    "splines::ns(b, df = 2)", "ns(a, knots = c(-0.5, 0.5))", "ns(ties, df = 4)", "bs(p, df = 4)",
    "bs(b, degree = 2)", "bs(a, knots = 0, Boundary.knots = c(-1, 1))", "bs(ties, df = 6)",
    "ifelse(a > 0, b, 0)", "as.numeric(o)", "factor(k * 100000)", "pmax(a, 0, b, na.rm = TRUE)",
    "factor(k, labels = c('x', 'x', 'z'))",
]  # fmt: skip
RESPONSES = {
    "gaussian": ["amount", "log(amount + 1)"],
    "lm": ["amount", "I(amount - a)"],
    "binomial": ["outcome", "cbind(wins, k + 1 - wins)", "I(wins > 0)"],
    "poisson": ["count"],
    "Gamma": ["amount"],
    "inverse.gaussian": ["amount"],
}


def make_rows(random, rows, with_gaps):
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "odd name"]).assign(
        p=random.gamma(3, size=rows),
        ties=random.integers(-4, 9, rows).clip(0) * 1.0,
        k=random.integers(1, 4, rows),
        f=pd.Categorical(random.choice([*"rqp"], rows), [*"rqzp"]),
        g=random.choice(["u", "v", "W"], rows),
        o=pd.Categorical.from_codes(random.integers(0, 4, rows), ["lo", "mid", "hi", "top"], True),
        flag=random.random(rows) < 0.4,
        w=random.integers(1, 4, rows) * 1.0,
    )
    mean = np.exp(1 + 0.2 * table["a"])
    table = table.assign(
        amount=random.gamma(9, mean / 9),
        count=random.poisson(mean + 2),
        wins=random.binomial(table["k"] + 1, 0.3),
        outcome=pd.Categorical(np.where(random.random(rows) < mean / 9, "yes", "no")),
    )
    for name in ["b", "f", "g", "amount"] * with_gaps:
        table[name] = table[name].mask(random.random(rows) < 0.03)
    return table.set_axis(range(1, rows + 1))


def make_terms(random, depth):
    if depth == 0 or random.random() < 0.25:
        return random.choice(VARIABLES)
    left, right = (make_terms(random, depth - 1) for _ in range(2))
    form = random.choice(
        ["{} + {}"] * 4
        + ["({}):({})", "({}) * ({})", "({})/({})", "({} + {})^2", "{} - {}", "({}) %in% ({})"]
    )
    return form.format(left, right)


@np.errstate(invalid="ignore")
def assert_near(ours, fit, reversed_fit, least):
    """As near as R is to itself when its rows are reversed, give or take."""
    moved = np.nanmax(abs(np.nan_to_num(fit - reversed_fit, posinf=0)), initial=0)
    size = np.nanmax(abs(np.nan_to_num(fit, posinf=0)), initial=0)
    assert_allclose(ours, fit, rtol=least, atol=100 * moved + 1e-3 * least * size)


@settings(max_examples=FORMULAS)
@given(st.integers(0, 2**32))
def test_the_matrix_coefficients_errors_and_predictions_are_rs(oracle, seed):
    random = np.random.default_rng(seed)
    train, test = (make_rows(random, rows, random.random() < 0.4) for rows in (250, 30))
    family = str(random.choice([*FAMILIES]))
    link = str(random.choice(FAMILIES[family].links))
    response = random.choice(RESPONSES[family.removeprefix("quasi")])
    right = (
        make_terms(random, 2) if random.random() < 0.9 else ". - amount - count - wins - outcome"
    )
    extra = random.choice(["", "", "", " - 1", " + 0", " + offset(log(w)/50)"])
    formula, weighted = f"{response} ~ {right}{extra}", bool(random.random() < 0.3)
    theirs = oracle.call(
        "glm_facts", to_frame(train), to_frame(test), formula, family, link, weighted
    )
    model = RGlm(formula, family, link)
    fit, other = theirs["fit"], theirs["reversed"]
    assume(("error" in fit) == ("error" in other))
    if "error" in fit:
        assume("offset" not in formula)  # R also stops if only its refit of the null model fails
        assume("starting values" in fit["error"][0] or "poly" in fit["error"][0])
        with pytest.raises(ValueError, match=r"link|poly"):
            model.fit(train, sample_weight="w" if weighted else None)
        return
    assume(fit["names"])
    model.fit(train, sample_weight="w" if weighted else None)
    assert (list(model.coefficients_), model.n_dropped_) == (fit["names"], fit["dropped"][0])
    if not model.n_dropped_:
        assert_allclose(model.design(train), fit["matrix"], rtol=1e-9, atol=1e-11)
    # Where R's own fit hangs on rounding, there is nothing to match.
    assume(
        np.allclose(fit["table"][:, 0], other["table"][:, 0], rtol=1e-6, atol=1e-9, equal_nan=True)
    )
    for column, own in enumerate(model.coefficient_table().to_numpy().T):
        assert_near(own, fit["table"][:, column], other["table"][:, column], 1e-7)
    totals = [
        model.deviance_,
        model.aic_,
        model.df_residual_,
        model.dispersion_,
        model.null_deviance_,
    ]
    assert_near(totals[: len(fit["totals"])], fit["totals"], other["totals"], 1e-7)
    if family != "lm" and fit["iterations"][0] == other["iterations"][0]:
        assert model.n_iter_ == fit["iterations"][0]
    if fit["predicted"] is not None:
        assert_near(model.predict(test), fit["predicted"], other["predicted"], 1e-7)


@pytest.mark.parametrize("topic", ["glm", "lm", "predict.glm", "infert", "warpbreaks"])
def test_the_models_on_rs_help_pages(oracle, topic):
    fits = oracle.call("fits_on_help_page", topic, str(Path.cwd()))
    assert fits
    for fit in fits:
        (formula,), (path,), (family,), (link,) = (
            fit[n] for n in ("formula", "path", "family", "link")
        )
        if "SF ~" in formula:  # a matrix that the page builds beforehand
            formula = formula.replace("SF", "cbind(SF.numdead, SF.numalive)")
        table = read_table(path, ReadOptions(), "").cells
        model = RGlm(formula, family, link).fit(table)
        ours = model.coefficient_table().dropna(subset="Estimate")
        assert list(ours.index) == fit["names"]
        assert_allclose(ours, fit["table"], rtol=1e-7, atol=1e-9)
        assert model.aic_ == pytest.approx(fit["aic"][0], nan_ok=True)


@pytest.mark.parametrize(("call", "family"), [("glm(", "gaussian"), ("lm(", "lm")])
def test_the_summary_reads_like_rs(r, call, family):
    table = make_table(classes=()).assign(twin=lambda table: 2 * table["a"])
    table.mask(table.index.to_series() < 2, axis=0).to_csv("t.csv", index=False)
    run_r(
        r, f'sink("said"); print(summary({call}y ~ ., data = read.csv("t.csv", na.strings = ""))))'
    )
    theirs = Path("said").read_text("utf-8").split("Coefficients")[1].split()
    ours = (
        RGlm("y ~ .", family).fit(pd.read_csv("t.csv")).summary().split("Coefficients")[1].split()
    )
    theirs, ours = (
        [word.strip("<,()") for word in words if word != "<"] for words in (theirs, ours)
    )
    for own, word in zip(ours, theirs, strict=True):
        assert own == word or float(own) == pytest.approx(float(word), rel=5e-3, abs=1e-15)


def test_statsmodels_agrees():
    table = make_rows(np.random.default_rng(0), 200, with_gaps=False)
    ours = RGlm(family="Gamma", link="log", epsilon=1e-14).fit(table[["a", "b"]], table["amount"])
    family = sm.families.Gamma(sm.families.links.Log())
    theirs = sm.GLM(table["amount"], sm.add_constant(table[["a", "b"]]), family).fit(tol=1e-13)
    assert_allclose(ours.coefficient_table().iloc[:, :2].T, [theirs.params, theirs.bse], rtol=1e-6)


def test_a_formula_takes_its_response_from_y_and_so_can_be_a_port(r):
    table = make_table().assign(a=lambda table: table["a"].mask(table.index % 9 == 0))
    own = script("""fit_predict <- function(train, test) {
      p <- predict(glm(y ~ a * kind + I(b^2), binomial("probit"), train), test, type = "response")
      list(labels = levels(train$y)[1 + (p > 0.5)], probabilities = p)
    }""")
    port = RGlmClassifier("y ~ a * kind + I(b^2)", link="probit")
    assert parity.compare(table, "y", r_script=own, port=port, folds=3).status == "identical"
    fitted = pickle.loads(pickle.dumps(port.fit(table)))
    assert fitted.predict(table[:3]).tolist() == [None, *fitted.predict(table[1:3])]


def test_what_was_learnt_is_replayed_on_a_single_row():
    table = make_rows(np.random.default_rng(0), 99, with_gaps=False)
    model = RGlm(
        "amount ~ I(scale(a)^2) + relevel(factor(k), '3') + as.numeric(o) + g"
        " + ns(b, 5) + factor(flag, labels = c('n', 'y'))"
    ).fit(table)
    alone = [model.predict(table[at : at + 1].astype({"o": str}))[0] for at in range(9)]
    assert alone == pytest.approx(model.predict(table)[:9])
    with pytest.raises(ValueError, match="g has the level 'new'"):
        model.predict(table.assign(g="new"))


def test_numbers_and_moments_mean_the_same_whatever_their_dtype_in_new_rows():
    hours = np.arange(40) * 6
    table = pd.DataFrame({"big": [100_000, 200_000] * 20, "at": pd.to_datetime(hours, unit="h")})
    table["y"] = hours * 3600 + (table["big"] == 100_000)
    model = RGlm("y ~ at + I(big %in% c(1e5, 3))").fit(table)
    assert list(model.coefficients_.values()) == pytest.approx([0, 1, 1], abs=1e-6)
    at_midnight = table[::4].astype({"big": float})
    assert_allclose(model.predict(at_midnight), at_midnight["y"], atol=1e-6)


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize(
    "term", ["factor(g)", "factor(g, levels = c(5, 1e5, 3e5))", "I(g %in% c(1e5, 7))"]
)
def test_round_numbers_as_levels_have_rs_names(r, dtype, term):
    table = pd.DataFrame({"g": np.resize([5, 100_000, 300_000], 12), "y": np.arange(12.0)})
    table.astype({"g": dtype}).to_csv("t.csv", index=False)
    run_r(r, f'write.csv(coef(lm(y ~ {term}, read.csv("t.csv"))), "said.csv")')
    model = RGlm(f"y ~ {term}", "lm").fit(pd.read_csv("t.csv"))
    assert model.coefficients_ == pytest.approx(pd.read_csv("said.csv", index_col=0)["x"].to_dict())
    assert_allclose(model.predict(table), model.predict(table.astype(float)))


def test_an_offset_that_was_an_argument_is_not_forgotten():
    table = make_rows(np.random.default_rng(0), 99, with_gaps=False)
    expected = RGlm("count ~ a + offset(log(p))", "poisson").fit(table).predict(table)
    model = RGlm("count ~ a", "poisson")
    assert_allclose(model.fit(table, offset="log(p)").predict(table), expected)
    with pytest.raises(ValueError, match="needs one too"):
        model.fit(table, offset=np.log(table["p"])).predict(table)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ system('touch ran')", r"system\(\), which is not supported"),
        ("y ~ I(open('ran', 'w'))", r"open\(\), which is not supported"),
        ("y ~ I(__import__('os'))", "unexpected '_'"),
        ("y ~ s(a)", r"s\(\), which is not supported"),
        ("y ~ a + (1 | kind)", "no term of a glm"),
        ("y ~ a +", "has no end"),
        ("y ~ missing", "'missing', which is no column"),
        ("y ~ log(kind)", "arithmetic on a factor"),
        ("y ~ log(a - a)", "infinite value"),
        ("y ~ poly(a, b, degree = 2)", "poly"),
        ("y ~ bs(a, knots = 99)", "knot lies above"),
        ("d$y ~ d$a", "only the column's name"),
        ("kind ~ a", "needs numbers"),
        ("a + b", "is no formula"),
    ],
)
def test_a_formula_is_data_and_what_is_not_known_is_refused_by_name(formula, message):
    with pytest.raises(ValueError, match=message):
        RGlm(formula).fit(make_table(classes=()))
    assert not Path("ran").exists()


def test_a_wide_table_needs_no_square_matrix():
    X = np.random.default_rng(0).normal(size=(40, 4000))
    tracemalloc.start()
    model = RGlmClassifier().fit(X, X[:, 0] > 0)
    peak, _ = tracemalloc.get_traced_memory()[1], tracemalloc.stop()
    assert (len(model.aliased_), peak < 20 * X.nbytes) == (4001 - 40, True)
