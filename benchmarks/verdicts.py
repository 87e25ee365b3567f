"""How often `check` answers, and how often wrongly, on tables whose truth is known."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import parity
from benchmarks.kinds import SIMULATED, UNSEEN, Maker
from benchmarks.measure import header, row
from parity.checking.models import fit_models
from parity.checking.plan import BLEND, GUESS, IN_SAMPLE, STACK, make_plan
from parity.evaluation.metrics import METRICS
from parity.evaluation.predictions import Predicted
from parity.options import CheckOptions
from parity.results.check import CheckResult

FIRST_SEED = 5000  # the rule was chosen on lower ones
TRAINING_SETS, FRESH_ROWS = 100, 4000  # for the true scores
SETTINGS: dict[str, Any] = {"recipe": "glm-forest", "trees": 100, "jobs": 1, "progress": False}
FACTS = ("answered", "wrong", "outside")


def checked(make: Maker, rows: int, seed: int, **more: Any) -> CheckResult:
    table, options = make(np.random.default_rng(seed), rows)
    return parity.check(table, "y", **SETTINGS | options | more)


def true_losses(make: Maker, rows: int, seed: int) -> dict[str, float]:
    """Of each model, trained on as many rows as a fold has, on fresh ones."""
    table, options = make(np.random.default_rng([seed, 1]), rows + FRESH_ROWS)
    data, plan = make_plan(table, CheckOptions.given(target="y", **SETTINGS | options))
    size = rows * (1 + seed % 10) // 11 if "time" in options else rows * 9 // 10
    train, fresh = data.take(np.arange(size)), data.take(np.arange(rows, len(table)))
    made = {name: model.predict(fresh.features) for name, model in fit_models(plan, train, seed)}
    made.pop(IN_SAMPLE, None)
    if data.classes:
        shares = np.bincount(train.y, train.weights, len(data.classes))
        made[GUESS] = Predicted(fresh.y, np.tile(shares / shares.sum(), (len(fresh.y), 1)))
    metric = METRICS["brier" if data.classes else "rmse"]
    return {name: metric.score(fresh.y, own, fresh.weights) for name, own in made.items()}


def is_wrong(verdict: str, gain_in_margins: float) -> bool:
    limits = {
        "helps": gain_in_margins <= 0,
        "hurts": gain_in_margins >= 0,
        "no-gain": gain_in_margins >= 1,
    }
    return limits.get(verdict, False)


def measure(make: Maker, rows: int, tables: int) -> dict[str, Any]:
    with Parallel(-1) as pool:
        fits = pool(delayed(true_losses)(make, rows, seed) for seed in range(TRAINING_SETS))
        results = pool(delayed(checked)(make, rows, FIRST_SEED + at) for at in range(tables))
    losses = pd.DataFrame(fits).mean()
    guess = losses.pop(GUESS) if GUESS in losses else None
    single = losses.drop([STACK, BLEND]).idxmin()
    margin = 0.02 * guess if guess else 0.01 * losses[single]
    found: dict[str, Any] = {"Rows": rows, "Tables": tables}
    for name in (STACK, BLEND):
        gain, verdicts = losses[single] - losses[name], [r.verdicts[name] for r in results]
        bounds = [r.differences if name == STACK else r.blend_differences for r in results]
        counts = (
            tables - verdicts.count("inconclusive"),
            sum(is_wrong(verdict, gain / margin) for verdict in verdicts),
            sum(not own[single].low <= gain / (guess or 1) <= own[single].high for own in bounds),
        )
        found[f"{name}: gain"] = f"{gain / margin:+.2f}"
        found |= {f"{name}: {fact}": count for fact, count in zip(FACTS, counts, strict=True)}
    used = losses[[result.use for result in results]].mean()
    return found | {"Lost": abs(round((used - losses.min()) / margin, 2))}


def main() -> None:
    for kinds, rows, tables in [(SIMULATED, 300, 60), (SIMULATED, 1200, 30), (UNSEEN, 300, 30)]:
        lines = []
        for kind, make in kinds.items():
            lines.append(measure(make, rows, tables))
            if len(lines) == 1:
                header("Kind", *lines[0])
            row(kind, *lines[-1].values())
        means = pd.DataFrame(lines).mean(numeric_only=True)
        shares = {name: f"{own / tables:.1%}" for name, own in means.filter(like=":").items()}
        whole = shares | {"Lost": f"{means['Lost']:.2f}"}
        row("All", *(whole.get(name, "") for name in lines[0]))
        print()
