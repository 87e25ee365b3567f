"""From the options to the data and the Stack that fits it, for `check` and `predict` alike."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.pipeline import make_pipeline

from parity.checking.recipes import RECIPES, Recipe, default_recipe
from parity.data.coding import coded, with_class_codes
from parity.data.dataset import Dataset
from parity.data.loading import load_dataset
from parity.data.prepare import FILLED, Preparation, prepare_hint
from parity.data.target import natural_labels
from parity.errors import InputError
from parity.options import RecipeOptions
from parity.read.source import Source
from parity.runtime import user_code
from parity.wording import quoted, suggestion
from python_impl.fitting import weight_keyword
from python_impl.from_sklearn import as_stack
from python_impl.stack import Stack

STACK, IN_SAMPLE, BLEND, GUESS = "stack", "stack-in-sample", "blend", "constant-guess"
_COMMON_SHARE = 0.8


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    stack: Stack  # with the preparation in it, so that inner folds learn their own
    prepares: bool
    hint: str  # for an error in the recipe
    threshold: float | None  # above which a row is positive; None for the likeliest class
    class_order: list[int]  # in which the models see the dataset's classes
    swaps_classes: bool  # to make the rare one positive

    @property
    def final_alone(self) -> str | None:
        """A final model that sees the original columns must be beaten on its own, too."""
        return self.recipe.final_name if self.stack.passthrough else None

    @property
    def singles(self) -> list[str]:
        return [*dict(self.stack.members), *filter(None, [self.final_alone])]

    @property
    def in_threads(self) -> bool:
        """With many classes, the many small glms hold the GIL for most of the time."""
        return self.recipe.releases_gil and len(self.class_order) <= 4

    @property
    def estimators(self) -> dict[str, Any]:
        return dict(self.stack.members) | {"the final model": self.stack.final}

    @property
    def without_probabilities(self) -> list[str]:
        return [name for name, own in self.estimators.items() if not hasattr(own, "predict_proba")]


def make_plan(
    source: Source, options: RecipeOptions, id_column: str | None = None
) -> tuple[Dataset, Plan]:
    named = None if options.recipe is None else _named_recipe(options.recipe)
    task = named.task if named else None
    if named and task and options.task not in (None, task):
        raise InputError(f"--task is {options.task}, but the recipe {named.name} is for {task}.")
    dataset = load_dataset(
        source, options, options.task or task, id_column, weights_column=options.weights
    )
    swaps = len(dataset.classes) == 2 and not options.positive and dataset.y.mean() > _COMMON_SHARE
    dataset = _with_first_class_positive(dataset) if swaps else dataset
    recipe = named or default_recipe(len(dataset.classes))
    if recipe.is_ours and dataset.weights is not None:  # their penalties must not hang on the unit
        dataset = replace(dataset, weights=dataset.weights / dataset.weights.mean())
    if options.trees and "trees" not in user_code.arguments_of(recipe.source):
        raise InputError(
            f"--trees cannot reach the recipe {recipe.name}. Set the trees there, or make it a "
            "function with an argument `trees`."
        )
    prepares = recipe.is_ours or options.prepare
    notes = dataset.gap_notes(FILLED if prepares else "filled only for bare models that need it")
    features = dataset.plain().features if prepares else dataset.features
    order = list(range(len(dataset.classes)))
    if not recipe.is_ours:  # settings such as `priors` go by scikit-learn's order
        order = np.argsort(natural_labels(dataset.classes)).tolist()
    with user_code.explained(f"Building the recipe {recipe.name}"):
        stack = _built(recipe, replace(dataset, features=features), order, options.trees, prepares)
    threshold = 1 / (1 + options.cost_ratio) if options.cost_ratio else None
    hint = "" if prepares else prepare_hint(features)
    plan = Plan(recipe, stack, prepares, hint, threshold, order, bool(swaps))
    _refuse_what_cannot_reach(plan, dataset)
    if threshold:
        negative, positive = dataset.classes
        notes.append(
            f"A missed {positive!r} costs {options.cost_ratio:g} times what a missed {negative!r} "
            "does; --positive swaps them."
        )
    return replace(dataset, notes=[*dataset.notes, *notes]), plan


def _built(
    recipe: Recipe, data: Dataset, order: list[int], trees: int | None, prepares: bool
) -> Stack:
    """With all that stands between the table and its models."""
    target = np.argsort(order)[data.y] if order else data.y
    offered = {"features": data.features, "target": target, "classes": len(data.classes)}
    stack = as_stack(
        user_code.build(recipe.source, **offered, **({"trees": trees} if trees else {}))
    )
    task = _task_of(stack, recipe.name)
    if is_classifier(stack) != bool(data.classes):
        raise InputError(
            f"The recipe {recipe.name} is for {task}; if the target is too, add --task {task}."
        )
    if not recipe.is_ours:
        stack = with_class_codes(stack, [data.classes[at] for at in order])
        stack = coded(stack, data.features, repair=not prepares)
    if prepares:
        own = stack.prepare
        stack = clone(stack).set_params(
            prepare=Preparation() if own is None else make_pipeline(Preparation(), own)
        )
    apart = [name for name in stack.get_params() if name.endswith("__rows_apart")]
    return cast(Stack, clone(stack).set_params(**dict.fromkeys(apart, True)))


def _with_first_class_positive(data: Dataset) -> Dataset:
    note = f"The rare class, {data.classes[0]!r}, is the positive one; --positive chooses another."
    return replace(data, y=1 - data.y, classes=data.classes[::-1], notes=[*data.notes, note])


def _refuse_what_cannot_reach(plan: Plan, data: Dataset) -> None:
    if plan.threshold and len(data.classes) != 2:
        raise InputError(f"--cost-ratio needs two classes, and {data.target!r} has more values.")
    if plan.threshold and (lacking := plan.without_probabilities):
        raise InputError(f"--cost-ratio needs probabilities, and gets none from {quoted(lacking)}.")
    for name, estimator in plan.estimators.items() if data.weights is not None else []:
        try:
            weight_keyword(estimator)
        except ValueError as error:
            raise InputError(f"--weights cannot reach {name!r}: {error}.") from None


def _named_recipe(given: Any) -> Recipe:
    if isinstance(given, str) and ":" not in given:
        if given not in RECIPES:
            raise InputError(f"There is no recipe {given!r}. {suggestion(given, RECIPES)}")
        return RECIPES[given]
    name = given if isinstance(given, str) else getattr(given, "__name__", "custom")
    source = user_code.load(given, "--recipe")
    with user_code.explained(f"Building the recipe {name}"):
        needs_data = {"features", "target", "classes"} & user_code.arguments_of(source)
        task = None if needs_data else _task_of(as_stack(user_code.build(source, trees=1)), name)
    return Recipe(name, source, task, is_ours=False)


def _task_of(stack: Any, name: str) -> str:
    if not isinstance(stack, Stack):
        raise InputError(
            f"The recipe {name} gave a {type(stack).__name__}; expected a parity.Stack, "
            "a StackingClassifier or a StackingRegressor."
        )
    stack.check_settings()
    if isinstance(stack.cv, Iterable) and stack.train_on == "out-of-fold":
        raise InputError(f"The recipe {name} lists splits, which fit no fold. Give cv a splitter.")
    if taken := {STACK, IN_SAMPLE, BLEND, GUESS, Recipe.final_name} & set(dict(stack.members)):
        raise InputError(f"The reports use the name {quoted(taken)}; give that member another.")
    return "classification" if is_classifier(stack) else "regression"
