"""The experiment's models for any target: a glm, or one for each class, under a forest."""

from typing import Any

from python_impl.exact.estimators import RForestClassifier, RForestRegressor, RGlm, RGlmClassifier
from python_impl.exact.glm.classifier import GlmPerClass


def glm_and_forest(classes: int, trees: int, from_libraries: bool = False) -> tuple[Any, Any]:
    """`classes` is 0 for numbers."""
    if from_libraries:
        from python_impl import library

        glm = library.StatsmodelsGlm() if classes else library.StatsmodelsGaussian()
        forest = library.sklearn_forest(trees, for_classes=classes > 0)
    else:
        glm = RGlmClassifier() if classes else RGlm()
        forest = RForestClassifier(trees) if classes else RForestRegressor(trees)
    return GlmPerClass(glm) if classes > 2 else glm, forest
