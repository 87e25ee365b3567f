"""Hold a fit of ours against R's results, as they come from R or from a run's folder."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.comparison.inspection import trees_in
from parity.comparison.outputs import ROUNDING
from parity.comparison.r_side import linear_fit, tolerance_for
from parity.comparison.stages import StageCheck, check_values, spread_of
from parity.comparison.trees import Trees, first_difference
from python_impl.arrays import Array
from python_impl.exact.glm.base import Glm

Results = Mapping[str, Array]


def results_of(given: dict[str, Any], rows: int) -> dict[str, Array]:
    """As plain arrays, which can be stored."""
    results = {name: values for name, values in given.items() if isinstance(values, np.ndarray)}
    if "facts" in given:
        results["tolerance"] = np.array(tolerance_for(linear_fit(given["facts"]), rows))
    return results


def abridged(results: Results) -> dict[str, Array]:
    if "nodes" not in results:
        return dict(results)
    return {**results, **Trees(results["sizes"], results["nodes"]).abridged()._asdict()}


def check_fit(model: Any, r: Results) -> list[StageCheck]:
    return _check_linear(model, r) if isinstance(model, Glm) else _check_forest(model, r)


def _check_linear(model: Glm, r: Results) -> list[StageCheck]:
    ours, tolerance = model.coefficient_table().to_numpy(), float(r["tolerance"])
    sizes, errors = abs(np.nan_to_num(r["coefficients"])), np.nan_to_num(r["errors"], posinf=0)
    # In a perfect fit some coefficients are only rounding. The errors tell each column's unit.
    units = np.where(errors, errors, 1)
    size = sizes + errors + 1e-3 * (sizes / units).max(initial=0) * units * (sizes > 0) + 1e-300
    return [
        check_values("coefficients", r["coefficients"], ours[:, 0], tolerance, size),
        check_values("standard errors", r["errors"], ours[:, 1], max(tolerance, 1e-7), size),
        check_values(
            "deviance",
            r["deviance"],
            np.array([model.deviance_]),
            tolerance,
            r["deviance"] + 1e-6 * model.null_deviance_ + 1e-300,
        ),
    ]


def _check_forest(model: Any, r: Results) -> list[StageCheck]:
    checks = []
    if "nodes" in r and (trees := trees_in(model)):
        found = first_difference(Trees(r["sizes"], r["nodes"], r.get("marks")), trees, 0)
        checks.append(StageCheck("trees", found.words if found else ""))
    if model.trees_.classes:
        places = pd.Index(model.levels_).get_indexer(model.oob_prediction_)
        out_of_bag = np.where(places < 0, np.nan, places)
        curve = model.error_rate_.iloc[:, 0].to_numpy()
    else:
        out_of_bag, curve = model.oob_prediction_, model.mse_
    ours = {"out-of-bag": out_of_bag, "error curve": curve, "importance": model.importance_}
    checks += [
        check_values(name, r[name], own, ROUNDING, spread_of(r[name])) for name, own in ours.items()
    ]
    is_level = np.array_equal(r["stream"][1:], model.random_state.state[1:])
    return [*checks, StageCheck("random stream", "" if is_level else "it ends elsewhere")]
