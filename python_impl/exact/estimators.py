"""R's models as scikit-learn estimators. Pickles of format 1 look for their classes here."""

from python_impl.exact.forest.classifier import RForestClassifier
from python_impl.exact.forest.regressor import RForestRegressor
from python_impl.exact.glm.classifier import RGlmClassifier
from python_impl.exact.glm.regressor import RGlm

__all__ = ["RForestClassifier", "RForestRegressor", "RGlm", "RGlmClassifier"]
