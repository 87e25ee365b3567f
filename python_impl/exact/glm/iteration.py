"""R's `glm.fit`: its start, its step halving and its stopping rule."""

from dataclasses import dataclass

import numpy as np

from python_impl.arrays import Floats
from python_impl.exact.glm.families import FAMILIES, LINKS
from python_impl.exact.glm.least_squares import LM_TOLERANCE, Solver


@dataclass(frozen=True)
class Problem:
    design: Floats
    y: Floats
    weights: Floats  # all above 0; for counts of successes, times the trials
    trials: Floats | None  # if the response was such counts
    offset: Floats
    family: str
    link: str
    maxit: int = 25
    epsilon: float = 1e-8

    @property
    def tolerance(self) -> float:
        return LM_TOLERANCE if self.family == "lm" else min(LM_TOLERANCE, self.epsilon / 1000)

    def deviance(self, mu: Floats) -> float:
        return float(FAMILIES[self.family].deviances(self.y, mu, self.weights).sum())


@dataclass(frozen=True)
class Solution:
    coefficients: Floats  # NaN for an aliased column, as in R
    variances: Floats  # of those, for a dispersion of 1
    eta: Floats
    working_weights: Floats  # of the last step
    iterations: int
    converged: bool


@np.errstate(all="ignore")
def iterate(problem: Problem) -> Solution:
    """Iteratively reweighted least squares."""
    family, link, y = FAMILIES[problem.family], LINKS[problem.link], problem.y

    def is_valid(eta: Floats, mu: Floats, deviance: float) -> bool:
        return bool(
            np.isfinite(deviance) and link.is_valid(eta).all() and family.is_valid(mu).all()
        )

    eta = link.of_mean(
        family.start(y, problem.weights if problem.trials is None else problem.trials)
    )
    previous = problem.deviance(mu := link.inverse(eta))
    if not is_valid(eta, mu, previous):
        raise ValueError(f"The {problem.link} link cannot start from these values of the response.")
    solver = Solver(problem.design, problem.tolerance)
    coefficients = np.zeros(problem.design.shape[1])
    for iteration in range(1, problem.maxit + 1):
        slope = link.slope(eta)
        weights = np.sqrt(problem.weights * slope**2 / family.variance(mu))
        response = eta - problem.offset + (y - mu) / slope
        if not np.isfinite(weights * response).all():
            raise ValueError("The fit diverges, as it does in R. Try another link.")
        solved = solver.solve(weights, response, coefficients)
        step = np.where(np.isnan(solved), 0, solved)
        for halvings in range(2 * problem.maxit + 1):
            eta = problem.design @ step + problem.offset
            deviance = problem.deviance(mu := link.inverse(eta))
            if is_valid(eta, mu, deviance):
                break
            if iteration == 1 or halvings == 2 * problem.maxit:
                raise ValueError(
                    f"The {problem.link} link leads to means that {problem.family} does not allow, "
                    "and R too would ask for starting values. Try another link."
                )
            step = (step + coefficients) / 2
        coefficients = step
        converged = abs(deviance - previous) / (abs(deviance) + 0.1) < problem.epsilon
        if converged:
            break
        previous = deviance
    coefficients = np.where(np.isnan(solved), np.nan, coefficients)
    return Solution(
        coefficients, solver.unscaled_variances(weights), eta, weights**2, iteration, converged
    )
