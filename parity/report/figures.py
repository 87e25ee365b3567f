"""Numbers as the reports write them."""

from parity.wording import percent, significant

METRIC_NAMES = {
    "macro-f1": "macro-F1",
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "auc": "AUC",
    "log-loss": "log loss",
    "brier": "Brier score",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "rmsle": "RMSLE",
}
IN_POINTS = ("macro-f1", "accuracy", "precision", "recall", "auc")


def score_text(metric: str, value: float | None) -> str:
    return percent(value) if metric in IN_POINTS else significant(value)


def gain_text(metric: str, gain: float, sign: bool = True, unit: bool = False) -> str:
    if metric not in IN_POINTS:
        return significant(gain, 2, sign)
    decimals = 1 if abs(gain) >= 0.001 or not gain else 2
    return f"{100 * gain:{'+' if sign else ''}.{decimals}f}" + (" points" if unit else "")
