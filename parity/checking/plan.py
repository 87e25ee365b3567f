"""From the options to the data and the Stack that fits it, for `check` and `predict` alike."""

import inspect
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone, is_classifier
from sklearn.pipeline import make_pipeline

from parity import recipes
from parity.data.coding import with_indicators
from parity.data.dataset import Dataset, load_dataset
from parity.data.prepare import Preparation
from parity.errors import InputError
from parity.options import RecipeOptions
from parity.read.source import Source
from parity.runtime import parallel, user_code
from parity.wording import quoted, suggestion
from python_impl.stack import Stack

STACK, IN_SAMPLE, AVERAGE, GUESS = "stack", "stack-in-sample", "average", "constant-guess"

_RECIPES: dict[str, tuple[Any, str]] = {
    "glm-forest": (recipes.glm_forest, "classification"),
    "oof-boost": (recipes.oof_boost, "classification"),
    "nested-ridge": (recipes.nested_ridge, "regression"),
}


@dataclass(frozen=True)
class Plan:
    dataset: Dataset
    recipe: str
    stack: Stack  # with the preparation in it, so that inner folds learn their own

    @property
    def is_built_in(self) -> bool:
        return self.recipe in _RECIPES

    @property
    def final_alone(self) -> str | None:
        """A final model that sees the original columns must be beaten on its own, too."""
        if not self.stack.passthrough:
            return None
        return "forest" if self.recipe == "glm-forest" else "final-alone"

    @property
    def singles(self) -> list[str]:
        return [*dict(self.stack.members), *filter(None, [self.final_alone])]

    @property
    def uses_threads(self) -> bool:
        """The exact forest releases the GIL; scikit-learn's ensembles hold it between trees."""
        return self.recipe == "glm-forest"

    def local_workers(self, jobs: int) -> Any:
        return (parallel.on_threads if self.uses_threads else parallel.on_processes)(jobs)


def make_plan(source: Source, options: RecipeOptions, id_column: str | None = None) -> Plan:
    name, recipe, task = _named_recipe(options.recipe)
    if options.task and task and options.task != task:
        raise InputError(f"--task is {options.task}, but the recipe {name} is for {task}.")
    dataset = load_dataset(source, options, options.task or task, name == "glm-forest", id_column)
    if recipe is None:
        name = {0: "nested-ridge", 2: "glm-forest"}.get(len(dataset.classes), "oof-boost")
        recipe = _RECIPES[name][0]
    offered = {"features": dataset.features, "target": dataset.y}
    with user_code.explained(f"Building the recipe {name}"):
        stack = user_code.build(
            recipe, **offered, **({"trees": options.trees} if options.trees else {})
        )
        _refuse_unless_stack(stack, name)
        if is_classifier(stack) != bool(dataset.classes):
            task = "classification" if is_classifier(stack) else "regression"
            raise InputError(
                f"The recipe {name} is for {task}; if the target is too, add --task {task}."
            )
        if name not in _RECIPES and "factor" in dataset.kinds.values():
            stack = with_indicators(stack)
        prepare = (
            Preparation() if stack.prepare is None else make_pipeline(Preparation(), stack.prepare)
        )
        return Plan(dataset, name, clone(stack).set_params(prepare=prepare))


def _named_recipe(given: Any) -> tuple[str, Any, str | None]:
    """The recipe's name, its function or Stack, and its task if that shows without the data."""
    if given is None:
        return "", None, None
    if isinstance(given, str) and ":" not in given:
        if given not in _RECIPES:
            raise InputError(f"There is no recipe {given!r}. {suggestion(given, _RECIPES)}")
        return given, *_RECIPES[given]
    name = given if isinstance(given, str) else getattr(given, "__name__", "custom")
    recipe = user_code.load(given, "--recipe")
    with user_code.explained(f"Building the recipe {name}"):
        if callable(recipe) and {"features", "target"} & set(inspect.signature(recipe).parameters):
            return name, recipe, None
        needs_trees = callable(recipe) and "trees" in inspect.signature(recipe).parameters
        stack = user_code.build(recipe, **({"trees": 1} if needs_trees else {}))
        _refuse_unless_stack(stack, name)
    return name, recipe, "classification" if is_classifier(stack) else "regression"


def _refuse_unless_stack(stack: Any, name: str) -> None:
    if not isinstance(stack, Stack):
        raise InputError(
            f"The recipe {name} gave a {type(stack).__name__}; expected a parity.Stack."
        )
    stack.check_settings()
    if taken := {STACK, IN_SAMPLE, AVERAGE, GUESS, "final-alone"} & set(dict(stack.members)):
        raise InputError(f"The reports use the name {quoted(taken)}; give that member another.")
