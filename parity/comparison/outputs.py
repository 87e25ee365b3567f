"""What an engine gives back for one arm of one fold."""

from dataclasses import dataclass, field

from parity.comparison.trees import Trees
from parity.evaluation.predictions import Predicted
from python_impl.arrays import Array, Integers

ROUNDING = 1e-12


@dataclass(frozen=True)
class LinearFit:
    """A glm or lm of R's."""

    kind: str  # a binomial glm's link, or else the family
    columns: list[str]
    aliased: Array
    deviance: float
    separated: bool
    condition: float

    @property
    def is_shaky(self) -> bool:
        """Whether rounding can move it by more than a solver's last step does."""
        return self.separated or self.condition >= 1e4


@dataclass(frozen=True)
class ForestFit:
    """A forest of either side. None stands for what it does not show."""

    trees: int
    mtry: int
    nodesize: int | None = None
    predictors: list[str] | None = None
    value_counts: Integers | None = None  # how many different values each predictor has
    is_scikit_learns: bool = False
    unusual: list[str] = field(default_factory=list)  # scikit-learn's settings, as name=value


@dataclass(frozen=True, kw_only=True)
class Output:
    predicted: Predicted
    stages: dict[str, Array] = field(default_factory=dict)
    trees: Trees | None = None
    forests: list[ForestFit] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class ROutput(Output):
    is_bundled: bool  # or else a script's fit_predict
    draws: bool  # random numbers
    stream: float  # a digest of the generator's state at the end
    tolerance: float  # for what is computed by iteration
    linear_fits: list[LinearFit] = field(default_factory=list)
    counts: Array | None = None  # TP, FP, FN and TN, by the experiment's own `score`

    @property
    def is_shaky(self) -> bool:
        return any(fit.is_shaky for fit in self.linear_fits)
