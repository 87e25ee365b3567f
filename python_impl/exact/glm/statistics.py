"""What R's `summary` knows of a fit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from python_impl.arrays import Floats
from python_impl.exact.glm.families import FAMILIES, LINKS
from python_impl.exact.glm.iteration import Problem, Solution, iterate


@dataclass(frozen=True)
class Statistics:
    deviance: float
    null_deviance: float
    df_residual: int
    df_null: int
    dispersion: float
    aic: float
    residual_quartiles: Floats


@np.errstate(all="ignore")
def statistics_of(problem: Problem, solution: Solution, has_intercept: bool) -> Statistics:
    family, link, y = FAMILIES[problem.family], LINKS[problem.link], problem.y
    mu, rank = link.inverse(solution.eta), int((~np.isnan(solution.coefficients)).sum())
    residuals = np.sqrt(solution.working_weights) * (y - mu) / link.slope(solution.eta)
    dispersion = (residuals**2).sum() / (len(y) - rank) if len(y) > rank else np.nan
    aic = np.nan
    if fit := family.minus_twice_log_likelihood:
        trials = np.ones(len(y)) if problem.trials is None else problem.trials
        aic = fit(y, mu, problem.weights, trials).sum() + 2 * (rank + family.has_dispersion)
    return Statistics(
        deviance=problem.deviance(mu),
        null_deviance=problem.deviance(_null_means(problem, has_intercept)),
        df_residual=len(y) - rank,
        df_null=len(y) - has_intercept,
        dispersion=float(dispersion) if family.has_dispersion else 1.0,
        aic=float(aic),
        residual_quartiles=np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1]),
    )


def _null_means(problem: Problem, has_intercept: bool) -> Floats:
    inverse = LINKS[problem.link].inverse
    if not has_intercept:
        return inverse(problem.offset)
    if not problem.offset.any():
        return np.full(len(problem.y), np.average(problem.y, weights=problem.weights))
    try:
        return inverse(
            iterate(replace(problem, design=np.ones((len(problem.y), 1)), epsilon=1e-12)).eta
        )
    except ValueError:
        return np.full(len(problem.y), np.nan)


def coefficient_table(
    coefficients: dict[str, float], errors: dict[str, float], freedom: int | None
) -> pd.DataFrame:
    """With z tests if there are no degrees of `freedom` to go by, and else with t tests."""
    table = pd.DataFrame({"Estimate": coefficients, "Std. Error": errors}, list(coefficients))
    ratio, letter = table["Estimate"] / table["Std. Error"], "z" if freedom is None else "t"
    tail = special.ndtr(-abs(ratio)) if freedom is None else special.stdtr(freedom, -abs(ratio))
    return table.assign(**{f"{letter} value": ratio, f"Pr(>|{letter}|)": 2 * tail})
