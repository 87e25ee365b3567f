"""A fit as R's `summary` prints it."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

_STARS = [(0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, ".")]


class Summary(str):
    """Text that shows as it is in a console."""

    def __repr__(self) -> str:
        return str(self)


def summarise(model: Any) -> Summary:
    is_lm, facts = model.family_ == "lm", model.statistics_
    formula = " ".join((model.formula or "y ~ .").split())
    family = f', family = {model.family_}(link = "{model.link_}")'
    lines = [
        "Call:",
        f"lm(formula = {formula})" if is_lm else f"glm(formula = {formula}{family})",
        "",
    ]
    if is_lm:
        quartiles = pd.DataFrame(
            [facts.residual_quartiles], columns=["Min", "1Q", "Median", "3Q", "Max"]
        )
        lines += ["Residuals:", quartiles.to_string(index=False, float_format="{:.4g}".format), ""]
    aliased = f" ({len(model.aliased_)} not defined because of singularities)" * bool(
        model.aliased_
    )
    lines += [f"Coefficients:{aliased}", *_coefficients(model.coefficient_table()), "---"]
    lines += ["Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1", ""]
    plural = "s" * (model.n_dropped_ > 1)
    dropped = [f"  ({model.n_dropped_} observation{plural} deleted due to missingness)"]
    first, last = (_lm_lines if is_lm else _glm_lines)(model, facts)
    return Summary("\n".join([*lines, *first, *dropped * bool(model.n_dropped_), *last]))


def _glm_lines(model: Any, facts: Any) -> tuple[list[str], list[str]]:
    first = [
        f"(Dispersion parameter for {model.family_} family taken to be {facts.dispersion:.7g})",
        "",
        f"    Null deviance: {facts.null_deviance:.6g}  on {facts.df_null}  degrees of freedom",
        f"Residual deviance: {facts.deviance:.6g}  on {facts.df_residual}  degrees of freedom",
    ]
    iterations = f"{model.n_iter_}{'' if model.converged_ else ', without converging'}"
    aic = f"AIC: {facts.aic:.5g}".replace("nan", "NA")
    return first, [aic, "", f"Number of Fisher Scoring iterations: {iterations}"]


@np.errstate(all="ignore")
def _lm_lines(_model: Any, facts: Any) -> tuple[list[str], list[str]]:
    unexplained = np.divide(facts.deviance, facts.null_deviance)
    terms = facts.df_null - facts.df_residual
    adjusted = 1 - unexplained * facts.df_null / facts.df_residual
    ratio = np.divide(facts.null_deviance - facts.deviance, terms * facts.dispersion)
    error = f"{np.sqrt(facts.dispersion):.4g} on {facts.df_residual} degrees of freedom"
    return [f"Residual standard error: {error}"], [
        f"Multiple R-squared:  {1 - unexplained:.4g},\tAdjusted R-squared:  {adjusted:.4g}",
        f"F-statistic: {ratio:.4g} on {terms} and {facts.df_residual} DF,  "
        f"p-value: {_p_value(fdtrc(terms, facts.df_residual, ratio), 4)}",
    ] * bool(terms)


def _coefficients(table: pd.DataFrame) -> list[str]:
    sizes = abs(table.iloc[:, :2].to_numpy())
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    decimals = max(1, 3 - int(np.floor(np.log10(sizes.min(initial=np.inf).clip(max=1e3)))))
    form = f"{{:.{decimals}f}}" if decimals + np.log10(sizes.max(initial=1)) < 9 else "{:.3e}"
    forms = [form.format, form.format, "{:.3f}".format, _p_value]
    texts = table.to_string(formatters=forms, na_rep="NA").splitlines()
    stars = [next((mark for limit, mark in _STARS if p < limit), "") for p in table.iloc[:, -1]]
    return [f"{text} {mark}".rstrip() for text, mark in zip(texts, ["", *stars], strict=False)]


def _p_value(p: float, digits: int = 3) -> str:
    return "< 2e-16" if p < 2e-16 else f"{p:.{digits}g}"
