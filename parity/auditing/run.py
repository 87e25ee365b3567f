"""`audit`, from the script to the result and to `reproduce.py`."""

import io
import shlex
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.auditing.checks import Results, abridged, check_fit, results_of
from parity.auditing.refit import Refit, refit_of
from parity.evaluation.facts import now, source_file, versions_of
from parity.evaluation.predictions_file import Tables
from parity.results.audit import AuditResult, Fit
from parity.results.common import SignOff
from parity.runtime.terminal import printable
from parity.wording import counted, listed, shortened
from r_reference.workers import RWorkers

_UNTESTED = "The code between the fits was not tested; `parity compare` does that."
_RULE = (
    "A fit is identical if, given R's table and R's random state, Python gives every tree, or "
    "every coefficient within rounding. The audit passes if there was a fit and all checked ones "
    "are."
)
_OPENING = '''"""Fit the audited models again without R, and check each against R's results."""

from pathlib import Path

import numpy as np
import pandas as pd

import parity

HERE = Path(__file__).parent
'''


@dataclass(frozen=True)
class Audited:
    fit: Fit
    refit: Refit | None = None
    results: Results | None = None


def run_audit(
    script: Path, arguments: Sequence[str], workers: RWorkers, reply: Any
) -> tuple[AuditResult, Tables]:
    audited = [_audited(fit) for fit in reply["fits"]]
    fits, count, failure = [each.fit for each in audited], int(reply["count"][0]), reply["failure"]
    error = None
    if failure:
        line = (
            f" on line {int(failure['line'][0])}"
            if failure["line"] is not None and failure["line"][0]
            else ""
        )
        error = f"{script.name} stopped{line}: {failure['message'][0].strip()}"
    statuses = [fit.status for fit in fits]
    tally = ", ".join(f"{statuses.count(s)} {s}" for s in dict.fromkeys(statuses))
    answer = f"{script.name} made {counted(count, 'fit')}"
    if count > len(fits):
        answer += f". The first {len(fits) - 1} and the last were checked"
    answer = (
        f"{answer}: {tally}. {_UNTESTED}"
        if fits
        else f"{script.name} made no randomForest, glm or lm fit."
    )
    warned = sorted(workers.sessions[0].warnings)
    result = AuditResult(
        answer=f"{error.rstrip('.')}. {answer}" if error else answer,
        notes=[f"R warned: {listed(shortened(text, 200) for text in warned)}."] if warned else [],
        command=shlex.join(
            ["parity", "audit", str(script), *(["--", *arguments] if arguments else [])]
        ),
        versions=versions_of(["numba"], workers.versions),
        script=script.name,
        fits=fits,
        fits_made=count,
        error=error,
        passed=bool(fits) and not error and {*statuses} == {"identical"},
        sign_off=_sign_off(script, arguments, fits, count),
    )
    return result, partial(_files, audited)


def _audited(given: dict[str, Any]) -> Audited:
    call = shortened(" ".join(part.strip() for part in given["call"]), 600)
    fit = Fit(int(given["number"][0]), int(given["line"][0]), given["name"][0], call, "unsupported")
    if "lacks" in given:
        return Audited(replace(fit, detail=f"Not supported: {listed(given['lacks'])}."))
    try:
        refit = refit_of(given)
        with warnings.catch_warnings(action="ignore"):
            model = refit.run()
    except ValueError as error:
        return Audited(replace(fit, detail=str(error)))
    results = results_of(given["results"], len(refit.table))
    checks = check_fit(model, results)
    fault = next((f"First in the {c.name}: {c.fault}." for c in checks if c.fault), "")
    detail = fault or f"Equal: {listed(check.name for check in checks)}."
    fit = replace(
        fit, status="different" if fault else "identical", python=refit.code(), detail=detail
    )
    return Audited(fit, refit, results)


def _sign_off(script: Path, arguments: Sequence[str], fits: list[Fit], count: int) -> SignOff:
    checked = sum(fit.status != "unsupported" for fit in fits)
    given = [
        source_file("argument", word)
        for word in arguments
        if len(word) < 256 and Path(word).is_file()
    ]
    return SignOff(
        ran_at=now(),
        files=[source_file("R script", script), *given],
        settings={
            f"fit {fit.number}": fit.python.splitlines()[0].removeprefix("model = ")
            for fit in fits
            if fit.python
        },
        rule=_RULE,
        tested=[
            f"{counted(checked, 'fit')} of {count:,}, each on the table and the random "
            "state that R had."
        ],
        not_tested=[
            "The code between the fits: reading, cleaning, splitting, predicting and scoring.",
            "Other kinds of model, fits in other processes, and a forest's proximities and local "
            "importances.",
            "Files that the script reads or sources have no digest here, unless they "
            "are arguments.",
        ],
    )


def _files(audited: list[Audited]) -> dict[str, pd.DataFrame | bytes]:
    files: dict[str, pd.DataFrame | bytes] = {}
    parts = [_OPENING]
    for fit, refit, results in ((each.fit, each.refit, each.results) for each in audited):
        stem, lines = f"fit-{fit.number}", [f"Line {fit.line}: {fit.call}"]
        comments = lines if refit else [*lines, fit.detail]
        lines = ["# " + " ".join(printable(text).split()) for text in comments]
        if refit and results:
            stored, state = io.BytesIO(), {} if refit.state is None else {"state": refit.state}
            np.savez(stored, allow_pickle=False, **abridged(results), **state)
            files |= {f"{stem}.parquet": refit.table, f"{stem}.npz": stored.getvalue()}
            lines.append(f'table = pd.read_parquet(HERE / "{stem}.parquet")')
            lines += [f'state = np.load(HERE / "{stem}.npz")["state"]'] * bool(state)
            lines += [fit.python, f'parity.testing.assert_same_fit(model, HERE / "{stem}.npz")']
            lines.append(f'print("Fit {fit.number} equals R\'s.")')
        parts.append("\n".join(lines) + "\n")
    return files | {"reproduce.py": "\n".join(parts).encode()} if files else {}
