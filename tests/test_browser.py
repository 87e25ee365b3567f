"""Every kind of report in a real Chromium."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn.dummy import DummyClassifier, DummyRegressor

import parity
from tests.support import QUICK, make_table, script

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)></table><script>"
NAMES = {"a": MARKUP, "b": "身長（センチメートル）_키와_몸무게" * 3, "kind": "long_" * 40}
OVERFLOWING = """() => [...document.querySelectorAll('body *')]
    .filter(element => !element.parentElement.closest('.scroll'))
    .filter(element => {
        const box = element.getBoundingClientRect();
        return box.left < -1 || box.right > document.documentElement.clientWidth + 1;
    })
    .map(element => element.outerHTML.slice(0, 80))"""


def many_classes_and_features():
    extra = pd.DataFrame(np.random.default_rng(0).normal(size=(190, 197))).add_prefix("특징 ")
    table = make_table(190, classes=[f"病気の種類 {n}" for n in range(19)]).join(extra)
    return parity.check(table.rename(columns=NAMES), "y", trees=2, folds=2, repeats=1)


def hostile(classes=("いいえ", MARKUP)):
    return make_table(classes=classes).rename(columns=NAMES)


def own_model(table, port=None):
    own = script("fit_predict <- function(train, test) test$y")
    return parity.compare(table, "y", r_script=own, port=port or DummyClassifier(), folds=3)


def audited():
    code = f"""d <- data.frame(`{MARKUP}` = cars$speed, y = cars$dist, check.names = FALSE)
    lm(y ~ ., d); lm(y ~ cut(y, 3), d); randomForest::randomForest(d[1], d$y, ntree = 3)
    stop("{MARKUP}")"""
    return parity.audit(script(code))


def from_a_recording():
    parity.compare(hostile(), "y", record="r.parity", **QUICK)
    return parity.compare(hostile(), "y", reference="r.parity")


REPORTS = {
    "audit": audited,
    "compare from a recording": from_a_recording,
    "check with costs": lambda: parity.check(hostile(), "y", cost_ratio=3, repeats=1, **QUICK),
    "compare": lambda: parity.compare(hostile(), "y", **QUICK),
    "compare of classes": lambda: own_model(hostile(("いいえ", MARKUP, *"cdefgh"))),
    "compare of numbers": lambda: own_model(hostile(()), DummyRegressor()),
    "replay": lambda: parity.replay(hostile(), "y", **QUICK),
    "check of classes": lambda: parity.check(hostile(), "y", **QUICK),
    "check of numbers": lambda: parity.check(hostile(()), "y", repeats=1, **QUICK),
    "check of 19 classes and 200 features": many_classes_and_features,
}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.fail("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize("kind", REPORTS)
def test_no_error_request_or_overflow_and_markup_shows_as_text(r, browser, kind):
    address = (REPORTS[kind]().save("out") / "report.html").resolve().as_uri()
    for width, scheme, media in [
        (1200, "light", "screen"),
        (360, "dark", "screen"),
        (720, "light", "print"),
    ]:
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        errors, requests = [], []
        page.on("console", errors.append)
        page.on("pageerror", errors.append)
        page.on("request", requests.append)
        page.goto(address)
        page.emulate_media(media=media)
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert (errors, [request.url for request in requests]) == ([], [address])
        assert page.evaluate(OVERFLOWING) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert MARKUP in page.inner_text("body")
        assert page.locator("img, script").count() == 0
        page.close()
