"""From a file to the model that it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from parity.errors import InputError, ParityError
from parity.read.r_file import RValue, read_r_objects
from parity.saved.caret import Caret
from parity.saved.estimators import Parts, SavedClassifier, SavedModel, SavedRegressor
from parity.saved.forest import Forest
from parity.saved.linear import Linear
from parity.saved.variables import Variable, variables_of
from parity.wording import quoted, suggestion
from python_impl.collation import in_level_order
from python_impl.exact.formula.evaluation import UnknownFunction
from python_impl.exact.formula.levels import label_of

_KINDS = (
    "randomForest",
    "randomForest.formula",
    "glm",
    "lm",
    "aov",
    "train",
    "train.formula",
    "train.recipe",
)


def read_model(
    path: Path, name: str | None, levels: Mapping[str, Sequence[Any]], encoding: str | None
) -> SavedModel:
    try:
        parts = _parts(_chosen(read_r_objects(path, encoding), path.name, name), path.name, levels)
    except ParityError:
        raise
    except UnknownFunction as error:
        raise InputError(f"{path.name} cannot be used: {str(error).rstrip('.')}.") from None
    except Exception as error:  # damage can show in any part, and in any way
        reason = getattr(error, "strerror", None) or str(error) or "it is damaged"
        raise InputError(f"{path} cannot be read as a model that R saved: {reason}.") from error
    return SavedClassifier(parts) if parts.classes else SavedRegressor(parts)


def _chosen(objects: dict[str, RValue], file: str, asked: str | None) -> RValue:
    if asked and "" not in objects:
        if asked not in objects:
            raise InputError(f"{file} has no object {asked!r}. {suggestion(asked, objects)}")
        objects = {asked: objects[asked]}
    models = {name: value for name, value in objects.items() if value.kind in _KINDS}
    if not models:
        kinds = dict.fromkeys(value.kind for value in objects.values())
        raise InputError(
            f"{file} holds {quoted(kinds) or 'nothing'}; the models that are read are "
            "randomForest, glm, lm, and caret's train around those."
            + " To fit on a table, give --target."
            * ("data.frame" in kinds)
        )
    if len(models) > 1:
        raise InputError(
            f"{file} holds the models {quoted(models)}. Choose one with name=, or with --model."
        )
    return next(iter(models.values()))


def _parts(whole: RValue, file: str, levels: Mapping[str, Sequence[Any]]) -> Parts:
    caret = Caret.read(whole) if "train" in whole.classes else None
    final = whole["finalModel"] if caret else whole
    model = Forest.read(final) if "randomForest" in final.classes else Linear.read(final)
    named = final.get("classes") if isinstance(model, Forest) else final.get("obsLevels")
    classes = named.texts() if named and named.type == "STR" else []
    if isinstance(model, Linear) and len(classes) not in (0, 2):
        raise UnknownFunction(f"it is a glm for {len(classes)} classes")
    takes_columns = isinstance(model, Forest) and not (caret and caret.design)
    asked = {v.name: v for v in model.variables if takes_columns and v.levels is None}
    for name in levels.keys() - asked.keys():
        raise InputError(f"{file} needs no levels for {name!r}.")
    types = whole.get("ptype")
    texts = {
        n
        for n, column in (types.fields if types and takes_columns else {}).items()
        if column.type == "STR"
    }
    variables = [replace(v, r_class="character") if v.name in texts else v for v in model.variables]
    variables = [_with_levels(v, levels[v.name]) if v.name in levels else v for v in variables]
    terms = whole.get("terms")
    target = variables_of(terms, None)[0].name if terms else "prediction"
    title = f"{whole.kind.removesuffix('.formula')} from {file}"
    return Parts(title, target, classes, caret, replace(model, variables=variables))


def _with_levels(variable: Variable, given: Sequence[Any]) -> Variable:
    levels = list(dict.fromkeys(label_of(level) for level in given if not pd.isna(level)))
    return replace(
        variable, levels=levels if variable.r_class == "ordered" else in_level_order(levels)
    )
