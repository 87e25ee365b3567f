"""Read a stored result of any format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from parity.errors import InputError
from parity.results.common import FORMAT, Result

Kind = TypeVar("Kind", bound=Result)


def load(path: Path, kinds: Mapping[str, type[Kind]]) -> Kind:
    path = path / "result.json" if path.is_dir() else path
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"it has format {stored['format']}; upgrade stack-parity to read it")
        for older in range(stored["format"], FORMAT):
            for migrate in _MIGRATIONS[older]:
                migrate(stored)
        return msgspec.convert(stored | {"format": FORMAT}, kinds[stored["kind"]])
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        msgspec.ValidationError,
    ) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a result that can be read: {reason}.") from None


def _for_any_target(stored: dict[str, Any]) -> None:
    """Format 1 knew two classes only, and held just the positive one against the margin."""
    arms = [arm for engine in stored.get("engines", {}).values() for arm in engine["arms"].values()]
    for scores in [*arms, *([stored["total"]] if "total" in stored else [])]:
        negative, positive = stored["data"]["classes"]
        tp, fp, fn, tn = (scores["confusion"][name] for name in ("tp", "fp", "fn", "tn"))
        scores["matrix"] = [[tn, fp], [fn, tp]]
        scores["by_class"] = {
            negative: {
                "precision": scores["negative_precision"],
                "recall": scores["negative_recall"],
                "f1": 2 * tn / (2 * tn + fp + fn) if tn + fp + fn else None,
            },
            positive: {name: scores[name] for name in ("precision", "recall", "f1")},
        }
        if judgement := scores.get("parity"):
            judgement["gaps"] = [
                {"quantity": name, "label": positive, "interval": gap, "margin": stored["margin"]}
                for name in ("precision", "recall")
                if (gap := judgement[f"{name}_gap"])
            ]


def _with_a_blend(stored: dict[str, Any]) -> None:
    """Format 1 judged the stack alone, in the deciding metric's own units."""
    if stored["kind"] == "check":
        stored |= {"verdicts": {"stack": stored["verdict"]}, "gains_in": stored["metric"]}


_MIGRATIONS = {1: (_for_any_target, _with_a_blend)}
