"""How often `check` answers, and how often wrongly, on tables whose truth is known."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import parity
from benchmarks.measure import header, row
from parity.checking.models import fit_models
from parity.checking.plan import BLEND, STACK, make_plan
from parity.evaluation.metrics import METRICS
from parity.evaluation.predictions import Predicted
from parity.options import CheckOptions

Random = np.random.Generator
Case = tuple[pd.DataFrame, dict[str, Any]]  # a table, and the options that it calls for

Maker = Callable[[Random, int], Case]

TABLES = {300: 40, 1200: 20}  # by rows
FIRST_SEED = 5000  # the rule was chosen on lower ones
TRAINING_SETS, FRESH_ROWS = 100, 4000  # for the true scores
SETTINGS: dict[str, Any] = {"recipe": "glm-forest", "trees": 100, "jobs": 1, "progress": False}
SINGLES = ("glm", "forest")


def labelled(random: Random, x: Any, log_odds: Any, **more: Any) -> pd.DataFrame:
    y = (log_odds + random.logistic(size=len(x)) > 0).astype(int)
    return pd.DataFrame(x).add_prefix("x").assign(y=y, **more)


def pure_noise(random: Random, rows: int) -> Case:
    return labelled(random, random.normal(size=(rows, 6)), 0), {}


def linear(random: Random, rows: int) -> Case:
    """The glm is the true model, so nothing beats it."""
    x = random.normal(size=(rows, 6))
    return labelled(random, x, 0.7 * x.sum(axis=1)), {}


def rare_positives(random: Random, rows: int) -> Case:
    x = random.normal(size=(rows, 6))
    return labelled(random, x, x[:, 0] + 0.5 * x[:, 1] - 3.2), {}


def groups(random: Random, rows: int) -> Case:
    """A forest can learn each group by heart, which is worth nothing on a new group."""
    group = np.arange(rows) // 6
    x = random.normal(size=(rows, 6))[group] + 0.2 * random.normal(size=(rows, 6))
    return labelled(random, x, x[:, 0] + 2 * random.normal(size=rows)[group], group=group), {
        "group": "group"
    }


def time_order(random: Random, rows: int) -> Case:
    """Features and odds drift apart from each other, so neighbours in time look alike."""

    def drift(*shape: int) -> Any:
        walk = random.normal(size=(rows, *shape))
        for i in range(1, rows):
            walk[i] = 0.9 * walk[i - 1] + 0.436 * walk[i]
        return walk

    x = drift(6)
    return labelled(random, x, x[:, 0] + drift(), time=np.arange(rows)), {"time": "time"}


def bend(random: Random, rows: int, size: float = 1.7) -> Case:
    """Many small linear effects, which suit the glm, and one bend, which only the forest sees."""
    x = random.normal(size=(rows, 11))
    return labelled(
        random, x, 0.9 * x[:, 1:].sum(axis=1) + size * np.sign(abs(x[:, 0]) - 0.674)
    ), {}


def interaction(random: Random, rows: int) -> Case:
    """The glm sees nothing, so the stack is the forest with a useless column."""
    x = random.normal(size=(rows, 6))
    return labelled(random, x, 2 * np.sign(x[:, 0] * x[:, 1]) + 1.5 * (abs(x[:, 2]) - 0.8)), {}


def weights(random: Random, rows: int) -> Case:
    table, _ = bend(random, rows)
    return table.assign(weight=random.lognormal(0, 0.7, rows)), {"weights": "weight"}


def three_classes(random: Random, rows: int) -> Case:
    x = random.normal(size=(rows, 6))
    pulls = np.column_stack([x[:, :3].sum(axis=1), 2 * abs(x[:, 3]) - 1.6, x[:, 4]])
    return labelled(random, x, 0).assign(
        y=(pulls + random.gumbel(size=(rows, 3))).argmax(axis=1)
    ), {}


def numbers(random: Random, rows: int) -> Case:
    x = random.normal(size=(rows, 6))
    y = 0.5 * x[:, 1:].sum(axis=1) + abs(x[:, 0]) + random.normal(size=rows)
    return labelled(random, x, 0).assign(y=y), {}


NO_GAIN: dict[str, Maker] = {
    make.__name__.replace("_", " "): make
    for make in (pure_noise, linear, rare_positives, groups, time_order, interaction)
}
KINDS: dict[str, Maker] = NO_GAIN | {
    "small bend": partial(bend, size=1.1),
    "bend": bend,
    "bend, weights": weights,
    "three classes": three_classes,
    "numbers": numbers,
}


def checked(make: Maker, rows: int, seed: int, **more: Any) -> Any:
    table, options = make(np.random.default_rng(seed), rows)
    return parity.check(table, "y", **SETTINGS | options | more)


def true_losses(make: Maker, rows: int, seed: int) -> dict[str, float]:
    """Of each model, trained on as many rows as a fold has, on fresh ones."""
    random = np.random.default_rng([seed, 1])
    table, options = make(random, rows + FRESH_ROWS)
    data, plan = make_plan(table, CheckOptions.given(target="y", **SETTINGS, **options))
    size = rows * (1 + seed % 10) // 11 if "time" in options else rows * 9 // 10
    train, fresh = data.take(np.arange(size)), data.take(np.arange(rows, len(table)))
    made = {name: model.predict(fresh.features) for name, model in fit_models(plan, train, seed)}
    if data.classes:
        shares = np.bincount(train.y, train.weights, len(data.classes))
        made["guess"] = Predicted(fresh.y, np.tile(shares / shares.sum(), (FRESH_ROWS, 1)))
    metric = METRICS["brier" if data.classes else "rmse"]
    return {name: metric.score(fresh.y, own, fresh.weights) for name, own in made.items()}


def is_wrong(verdict: str, gain_in_margins: float) -> bool:
    limits = {
        "helps": gain_in_margins <= 0,
        "hurts": gain_in_margins >= 0,
        "no-gain": gain_in_margins >= 1,
    }
    return limits.get(verdict, False)


def measure(kind: str, rows: int, tables: int) -> list[Any]:
    with Parallel(-1) as pool:
        fits = pool(delayed(true_losses)(KINDS[kind], rows, seed) for seed in range(TRAINING_SETS))
        seeds = range(FIRST_SEED, FIRST_SEED + tables)
        results = pool(delayed(checked)(KINDS[kind], rows, seed) for seed in seeds)
    losses = pd.DataFrame(fits).mean()
    single = losses[list(SINGLES)].min()
    margin = 0.02 * losses["guess"] if "guess" in losses else 0.01 * single
    cells: list[Any] = []
    for name in (STACK, BLEND):
        gain, verdicts = (single - losses[name]) / margin, [r.verdicts[name] for r in results]
        answered = tables - verdicts.count("inconclusive")
        cells += [f"{gain:+.2f}", answered, sum(is_wrong(verdict, gain) for verdict in verdicts)]
    lost = (
        losses[[result.use for result in results]].mean() - losses[[*SINGLES, STACK, BLEND]].min()
    )
    return [*cells, f"{lost / margin:.2f}"]


def main() -> None:
    columns = [
        f"{name}: {fact}" for name in ("Stack", "Blend") for fact in ("gain", "answered", "wrong")
    ]
    header("Kind", "Rows", "Tables", *columns, "Lost")
    for rows, usual in TABLES.items():
        for kind in KINDS:
            tables = usual * (3 if kind == "interaction" else 1)  # the hardest kind
            row(kind, rows, tables, *measure(kind, rows, tables))
