"""The three published experiments, each as a function that gives a `Stack`.

A recipe of your own is a function like these. It is given `trees`, `classes` (their number, or
0), `features` and `target` if it names them. The last two hold test rows too.
"""

from parity.checking.recipes import glm_forest, nested_ridge, oof_boost

__all__ = ["glm_forest", "nested_ridge", "oof_boost"]
