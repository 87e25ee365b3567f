"""The bundled recipes, each as a function that gives a `Stack`.

A recipe of your own is a function like these. It is given `trees`, `classes` (their number, or
0), `features` and `target` if it names them. The last two hold test rows too.
"""

from parity.checking.recipes import boost_forest, glm_forest, nested_ridge, oof_boost

__all__ = ["boost_forest", "glm_forest", "nested_ridge", "oof_boost"]
