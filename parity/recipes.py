"""The three published experiments, each as a function that gives a `Stack`.

A recipe of your own is a function like these. It is given `trees`, `features` (the frame) and
`target` (its values) if it names them; look only at their kinds, since they hold test rows too.
"""

from parity.checking.recipes import glm_forest, nested_ridge, oof_boost

__all__ = ["glm_forest", "nested_ridge", "oof_boost"]
