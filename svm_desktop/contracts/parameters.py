"""The table of model parameters. Validation, panels, flags and saved files all read it."""

from __future__ import annotations

import math
import numbers
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameter_kinds import Choice, Number
from svm_desktop.contracts.steps import checked_steps
from svm_desktop.contracts.wording import quoted_names


@dataclass(frozen=True)
class KernelChoice:
    title: str
    formula: str
    parameters: tuple[str, ...]

    @property
    def adjective(self) -> str:
        """The title within a sentence."""
        return self.title if self.title == "Gaussian" else self.title.lower()


KERNELS = {
    "linear": KernelChoice("Linear", "u·v", ()),
    "poly": KernelChoice("Polynomial", "(γ u·v + r)ᵈ", ("gamma", "coef0", "degree")),
    "rbf": KernelChoice("Gaussian", "exp(−γ‖u − v‖²)", ("gamma",)),
    "sigmoid": KernelChoice("Sigmoid", "tanh(γ u·v + r)", ("gamma", "coef0")),
}


@dataclass(frozen=True)
class TaskChoice:
    """`title` completes "Predict … ". `parameters` are the numbers that its formulation takes."""

    title: str
    help: str
    parameters: tuple[str, ...]


TASKS = {
    "classification": TaskChoice("as classes", "Each different value is a class.", ("C",)),
    "regression": TaskChoice("as a number", "The value is a measurement.", ("C", "epsilon")),
    "novelty": TaskChoice(
        "as normal or unusual", "Learn from normal rows alone, and flag any that differ.", ("nu",)
    ),
}

_POWERS_OF_TWO = (2.0**-15, 2.0**15)

CHOICES = {
    "kernel": Choice(
        "Kernel",
        "How the likeness of two rows is measured, which sets the shapes a boundary can take.",
        {name: kernel.title for name, kernel in KERNELS.items()},
    ),
    "scaling": Choice(
        "Scaling",
        "Puts numeric columns on one scale, so that none dominates because of its unit. "
        "Standard: mean 0 and SD 1. Range: −1 to 1. Robust: by the median and the interquartile "
        "range, which outliers do not move. Pareto: by the mean and √SD, which keeps large peaks "
        "larger.",
        {
            "standard": "Standard",
            "range": "Range",
            "robust": "Robust",
            "pareto": "Pareto",
            "none": "None",
        },
    ),
    "multiclass": Choice(
        "Classes",
        "How two-class machines are combined when there are three classes or more.",
        {
            "ovo": "One against one",
            "ovr": "One against the rest",
            "thrifty": "M − 1 against the rest",
        },
    ),
    "calibration": Choice(
        "Calibrate on",
        "Which held-out rows turn decision values into probabilities.",
        {"kfold": "Five folds", "holdout": "One held-out quarter"},
    ),
}

NUMBERS = {
    "C": Number(
        "C",
        "The price of a row inside the margin. Small: a wide, forgiving margin. "
        "Large: a narrow one that follows single rows.",
        _POWERS_OF_TWO,
        "positive",
        special=math.inf,
    ),
    "gamma": Number(
        "γ",
        "How quickly the kernel changes with position. Small: a smooth boundary. "
        "Large: one that bends around single rows.",
        _POWERS_OF_TWO,
        "positive",
        special="scale",
    ),
    "coef0": Number("r", "The constant added inside the kernel.", (-5.0, 5.0), "any"),
    "degree": Number("d", "The degree: the highest power of the features.", (1, 10), "whole"),
    "epsilon": Number(
        "ε",
        "Half the width of the tube in which an error costs nothing, in standard deviations of the "
        "target unless nothing is scaled. Large: fewer support vectors and a flatter model.",
        (2.0**-10, 2.0),
        "positive",
        special=0.0,
    ),
    "nu": Number(
        "ν",
        "About the share of the normal rows that may lie outside the region.",
        (2.0**-10, 0.5),
        "positive",
        below=1.0,
    ),
}

SHARES = {
    "min_sensitivity": "sensitivity",
    "min_specificity": "specificity",
    "confidence": "confidence",
}
"""The settings that are met on held-out rows, each with its noun."""

_DECISION = ("positive", *SHARES)

ClassWeight = Literal["balanced"] | Mapping[Hashable, float] | None


class _Unstated(str):
    """A default that can be told from the same word when a user gives it."""


UNSTATED_SCALING: str = _Unstated("standard")
"""Standard scaling, except for a very sparse table."""


@dataclass(frozen=True)
class Settings:
    """Everything, besides the data, that decides a model. Checked when it is made.

    `last_class` gets no machine in the M − 1 form; None means the last in sorted order.
    `normal_class` is the one class that novelty detection trains on; None means all rows.
    `probability` and `calibration` change no machine and no predicted class.
    `steps` are the texts of the preparation's steps, in full and in the order in which they run.

    `positive` is the one of two classes that is to be found. A least sensitivity or specificity
    moves the threshold on f, and `confidence` gives conformal answers. These change no machine.
    """

    kernel: str = "rbf"
    C: float = 1.0
    gamma: float | Literal["scale"] = "scale"
    degree: int = 3
    coef0: float = 1.0
    scaling: str = "standard"
    multiclass: str = "ovo"
    last_class: Hashable | None = None
    class_weight: ClassWeight = None
    seed: int = 0
    probability: bool = False
    calibration: str = "kfold"
    steps: tuple[str, ...] = ()
    task: str = "classification"
    epsilon: float = 0.1
    nu: float = 0.05
    normal_class: Hashable | None = None
    positive: Hashable | None = None
    min_sensitivity: float | None = None
    min_specificity: float | None = None
    confidence: float | None = None

    def __post_init__(self) -> None:
        self._check_task()
        self._check_shares()
        for name, choice in CHOICES.items():
            choice.checked(name, getattr(self, name))
        for name, number in NUMBERS.items():
            try:
                value = number.checked(name, getattr(self, name))
            except InputError:
                if name in self.numbers_in_use:
                    raise
                value = getattr(Settings, name)  # Unused by this kernel, so ignored.
            object.__setattr__(self, name, value)
        object.__setattr__(self, "steps", checked_steps(self.steps))
        object.__setattr__(self, "class_weight", _checked_weights(self.class_weight))
        if not isinstance(self.seed, numbers.Integral) or not 0 <= int(self.seed) < 2**64:
            raise InputError(f"seed must be a whole number from 0 to 2⁶⁴ − 1, not {self.seed!r}.")
        if self.probability not in (True, False):
            raise InputError(f"probability must be True or False, not {self.probability!r}.")
        object.__setattr__(self, "seed", int(self.seed))
        object.__setattr__(self, "probability", bool(self.probability))

    def _check_task(self) -> None:
        if not isinstance(self.task, str) or self.task not in TASKS:
            raise InputError(f"task must be one of {quoted_names(TASKS)}, not {self.task!r}.")
        if "C" not in TASKS[self.task].parameters:
            object.__setattr__(self, "C", 1.0)  # Its bounds are fixed.
        needs_classes = {
            "Probabilities need": self.probability is True,
            "Class weights need": self.class_weight is not None,
            "The hard margin needs": math.inf == self.C,
            "A class to find needs": self.positive is not None,
            "A threshold needs": self.least_share is not None,
        }
        for subject, is_set in needs_classes.items():
            if is_set and not self.has_classes:
                raise InputError(f"{subject} classes, and the task is {self.task}.")

    def _check_shares(self) -> None:
        for name, noun in SHARES.items():
            if (share := getattr(self, name)) is None:
                continue
            if isinstance(share, bool) or not (
                isinstance(share, numbers.Real) and 0 < float(share) <= 1
            ):
                raise InputError(
                    f"The {noun} must be a share between 0 and 1, such as 0.9 for 90 %, "
                    f"not {share!r}."
                )
            object.__setattr__(self, name, float(share))
        if self.min_sensitivity is not None and self.min_specificity is not None:
            raise InputError(
                "One threshold can meet only one wish, so ask for a least sensitivity or a least "
                "specificity, and read off the other."
            )
        if self.confidence is not None and not self.takes_confidence:
            raise InputError("A detector takes no confidence; ν sets the share that it may reject.")

    @property
    def takes_confidence(self) -> bool:
        return "nu" not in TASKS[self.task].parameters

    @property
    def least_share(self) -> float | None:
        """The sensitivity or the specificity that the threshold is to give."""
        return self.min_specificity if self.min_sensitivity is None else self.min_sensitivity

    @property
    def needs_held_out(self) -> bool:
        """Whether the model's answers rest on the outputs of held-out rows."""
        return self.least_share is not None or self.confidence is not None

    def deciding_as(self, other: Settings) -> Settings:
        """With the other's class to find, threshold and confidence."""
        return replace(self, **{name: getattr(other, name) for name in _DECISION})

    @property
    def has_classes(self) -> bool:
        return self.task == "classification"

    def for_task(self, task: str, normal_class: Hashable | None = None) -> Settings:
        """These settings, without whatever the task cannot take."""
        if task == self.task:
            return replace(self, normal_class=normal_class)
        return replace(
            self.deciding_as(Settings()),
            task=task,
            normal_class=normal_class,
            C=Settings.C if self.hard_margin else self.C,
            probability=False,
            class_weight=None,
            last_class=None,
        )

    def for_machines(self) -> Settings:
        """Equal for any two settings that differ only in what is made of the decision values."""
        return self._machines_only

    @cached_property
    def unseeded(self) -> Settings:
        """Equal for any two settings that differ only in the seed."""
        return replace(self, seed=0)

    @cached_property
    def _machines_only(self) -> Settings:
        unset: dict[str, Any] = dict.fromkeys(_DECISION)
        return replace(self, probability=False, calibration=Settings.calibration, **unset)

    @property
    def numbers_in_use(self) -> tuple[str, ...]:
        own = TASKS[self.task].parameters
        return (own[0], *KERNELS[self.kernel].parameters, *own[1:])

    @property
    def hard_margin(self) -> bool:
        return math.isinf(self.C)


def _checked_weights(weights: Any) -> ClassWeight:
    if weights is None:
        return None
    if isinstance(weights, str) and weights == "balanced":
        return "balanced"
    if not isinstance(weights, Mapping):
        raise InputError(
            f"class_weight must be None, “balanced” or a weight for each class, not {weights!r}."
        )
    for label, weight in weights.items():
        if not isinstance(weight, numbers.Real) or not 0 < float(weight) < math.inf:
            raise InputError(
                f"The weight of class {quoted_names([label])} must be a number above 0, "
                f"not {weight!r}."
            )
    return {label: float(weight) for label, weight in weights.items()}
