"""The table of preparation steps, and the text that names a step wherever it is written.

The text is a name, then perhaps a colon and `key=value` pairs: `savgol:window=15,derivative=2`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_ENCODED_WIDTH
from svm_desktop.contracts.parameter_kinds import Choice, Number
from svm_desktop.contracts.wording import counted, format_value, listed, parse_number

MAX_STEPS = 20


@dataclass(frozen=True)
class ColumnName:
    """A key that names a column. It is its step's only key, and is taken letter for letter."""

    symbol: str
    help: str

    def checked(self, name: str, value: object) -> str:
        if not isinstance(value, str) or not value:
            raise InputError(f"{name} must be the name of a column.")
        return value


@dataclass(frozen=True)
class Key:
    """One setting of a step. A `default` of None means that it may be left open."""

    parameter: Number | Choice | ColumnName
    default: float | str | None


@dataclass(frozen=True)
class StepKind:
    """`summary` and `sentence` put a step's values into a few words and into a methods section.

    A step runs on the measured columns, or else `after_scaling`. One that `learns` nothing treats
    each row by itself. `check` refuses values that do not go together.
    """

    title: str
    help: str
    summary: Callable[[Step], str]
    sentence: Callable[[Step], str]
    keys: Mapping[str, Key] = field(default_factory=dict)
    after_scaling: bool = False
    learns: Callable[[Step], bool] = lambda step: False
    uses_target: bool = False
    check: Callable[[Step], None] = lambda step: None


@dataclass(frozen=True)
class Step:
    """A checked step, with a value for each of its kind's keys. `step["window"]` gives one."""

    name: str
    pairs: tuple[tuple[str, Any], ...]

    def __getitem__(self, key: str) -> Any:
        return dict(self.pairs)[key]

    @property
    def kind(self) -> StepKind:
        return STEPS[self.name]

    @property
    def text(self) -> str:
        pairs = [f"{key}={format_value(value)}" for key, value in self.pairs if value is not None]
        return f"{self.name}:{','.join(pairs)}" if pairs else self.name

    @property
    def summary(self) -> str:
        return self.kind.summary(self)

    @property
    def sentence(self) -> str:
        return self.kind.sentence(self)

    @property
    def is_row_wise(self) -> bool:
        """Whether what becomes of a training row depends on no other row."""
        return not self.kind.learns(self)

    def changed(self, **values: object) -> Step:
        return make_step(self.name, **dict(self.pairs) | values)


def make_step(name: str, /, **values: object) -> Step:
    """Keys that are not given take their defaults."""
    kind = _kind(name)
    for key in values.keys() - kind.keys.keys():
        known = _choices(key, kind.keys, "its keys are") if kind.keys else "it takes none."
        raise InputError(f"The step “{name}” has no key “{key}”; {known}")
    pairs = []
    for key, spec in kind.keys.items():
        value = values.get(key, spec.default)
        if value is not None or spec.default is not None:
            value = spec.parameter.checked(f"In the step “{name}”, {key}", value)
        pairs.append((key, value))
    step = Step(name, tuple(pairs))
    kind.check(step)
    return step


@lru_cache(maxsize=1024)
def parse_step(text: str) -> Step:
    name, _, rest = (part.strip() for part in text.partition(":"))
    kind, values = _kind(name := name.lower()), dict[str, object]()
    if "column" in kind.keys:  # A name may hold capitals, commas and digits alone.
        key, equals, column = (part.strip() for part in rest.partition("="))
        return make_step(name, **({key.lower(): column} if equals else {}))
    for pair in rest.split(",") if rest else ():
        key, equals, value = (part.strip().lower() for part in pair.partition("="))
        if not equals and kind.keys:
            raise InputError(
                f"In the step “{text}”, “{pair.strip()}” is not key=value; write it like "
                f"{name}:{_example(kind)}, with a point in decimals."
            )
        if key in values:
            raise InputError(f"The step “{text}” gives {key} twice; keep one.")
        values[key] = value or None
        with suppress(InputError):  # The key's own check says what it wants instead.
            number = parse_number(value)
            values[key] = int(number) if number.is_integer() and abs(number) < 1e15 else number
    return make_step(name, **values)


def checked_steps(texts: Any) -> tuple[str, ...]:
    """The steps with every key written out, and those that follow the scaling last."""
    texts = [] if texts is None else [texts] if isinstance(texts, str) else texts
    texts = list(texts) if isinstance(texts, Iterable) else [texts]
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"Each step must be a text such as “select:k=20”, not {text!r}.")
    if len(texts) > MAX_STEPS:
        raise InputError(f"A preparation can have at most {MAX_STEPS} steps; remove some.")
    steps = sorted(map(parse_step, texts), key=lambda step: step.kind.after_scaling)
    return tuple(step.text for step in steps)


def text_columns(texts: Iterable[str]) -> tuple[str, ...]:
    """The columns that these steps read as free text."""
    return tuple(step["column"] for step in map(parse_step, texts) if step.name == "words")


def _kind(name: str) -> StepKind:
    if name not in STEPS:
        raise InputError(f"There is no step “{name}”; {_choices(name, STEPS, 'the steps are')}")
    return STEPS[name]


def _choices(misspelt: str, names: Collection[str], lead: str) -> str:
    near = "".join(f"did you mean “{name}”? " for name in get_close_matches(misspelt, names, 1))
    return near.strip() or f"{lead} {listed(list(names))}."


def _example(kind: StepKind) -> str:
    key, spec = next(iter(kind.keys.items()))
    return f"{key}={format_value(1000 if spec.default is None else spec.default)}"


def range_words(step: Step) -> str:
    """The part of the axis that `crop` or `cut` names."""
    low, high = (None if step[key] is None else format_value(step[key]) for key in ("low", "high"))
    return f"{low} to {high}" if low and high else f"{low} and above" if low else f"up to {high}"


def range_ends(step: Step) -> tuple[float, float]:
    low, high = step["low"], step["high"]
    return -math.inf if low is None else low, math.inf if high is None else high


def _check_range(step: Step) -> None:
    low, high = range_ends(step)
    if math.isinf(low) and math.isinf(high):
        raise InputError(
            f"The step “{step.name}” needs a range, as in {step.name}:low=1000,high=1800."
        )
    if low > high:
        raise InputError(
            f"In the step “{step.name}”, low is above high, so the range from "
            f"{range_words(step)} is empty; swap the two."
        )


def _check_savgol(step: Step) -> None:
    if step["order"] >= step["window"]:
        raise InputError(
            f"In the step “savgol”, a window of {step['window']} is too short for order "
            f"{step['order']}; make the window longer than the order."
        )
    if step["derivative"] > step["order"]:
        raise InputError(
            f"In the step “savgol”, derivative {step['derivative']} of a polynomial of order "
            f"{step['order']} is always 0; raise the order to {step['derivative']}."
        )


def _check_words(step: Step) -> None:
    if step["column"] is None:
        raise InputError("The step “words” needs a column of text, as in words:column=review.")


def _savgol_result(step: Step) -> str:
    names = ("smoothing", "1st derivative", "2nd derivative", "3rd derivative", "4th derivative")
    return names[step["derivative"]]


def _savgol_sentence(step: Step) -> str:
    done = f"replaced by its {_savgol_result(step)}" if step["derivative"] else "smoothed"
    return (
        f"Each row was {done} with a Savitzky–Golay filter (window of {step['window']} points, "
        f"polynomial order {step['order']})."
    )


def _log_argument(step: Step) -> str:
    offset = step["offset"]
    return f"x {'+' if offset > 0 else '−'} {format_value(abs(offset))}" if offset else "x"


def _whole(symbol: str, help: str, least: int, most: int, default: int) -> Key:
    return Key(Number(symbol, help, (least, most), "whole", most=most), default)


_RANGE = {
    "low": Key(Number("From", "The low end of the range, included.", (0, 1), "any"), None),
    "high": Key(Number("To", "The high end of the range, included.", (0, 1), "any"), None),
}
DIVISORS = {
    "sum": "the sum of its absolute values",
    "length": "its Euclidean length",
    "max": "its largest absolute value",
    "pqn": "its median quotient against the median training row (probabilistic quotient "
    "normalisation)",
}
_RANKINGS = {
    "ftest": "the largest F statistic against the target",
    "rfe": "the best rank in recursive feature elimination on a linear machine's squared weights "
    "(C = 1)",
}

STEPS: dict[str, StepKind] = {
    "crop": StepKind(
        "Crop",
        "Keeps one range of the spectrum and drops the rest.",
        lambda step: f"Crop {range_words(step)}",
        lambda step: f"The spectra were cropped to the range {range_words(step)}.",
        _RANGE,
        check=_check_range,
    ),
    "cut": StepKind(
        "Cut out",
        "Drops one range of the spectrum, such as a band of water or CO₂.",
        lambda step: f"Cut {range_words(step)}",
        lambda step: f"The range {range_words(step)} was cut out of the spectra.",
        _RANGE,
        check=_check_range,
    ),
    "snv": StepKind(
        "Standard normal variate (SNV)",
        "Gives each row mean 0 and standard deviation 1, which removes offsets and scatter.",
        lambda step: "SNV",
        lambda step: (
            "Each row was centred on its own mean and divided by its own standard deviation "
            "(standard normal variate)."
        ),
    ),
    "msc": StepKind(
        "Scatter correction (MSC)",
        "Removes each row's offset and slope against the mean training spectrum.",
        lambda step: "MSC",
        lambda step: (
            "Each row was corrected for multiplicative scatter against the mean training row."
        ),
        learns=lambda step: True,
    ),
    "savgol": StepKind(
        "Smooth or differentiate",
        "The Savitzky–Golay filter. Smoothing removes noise; a derivative removes the baseline "
        "and sharpens peaks.",
        lambda step: f"{_savgol_result(step).capitalize()}, {step['window']} points",
        _savgol_sentence,
        {
            "window": _whole("Window", "How many neighbouring points are fitted.", 2, 1001, 15),
            "order": _whole("Order", "The order of the fitted polynomial.", 0, 10, 2),
            "derivative": _whole("Derivative", "0 smooths; 1 and 2 differentiate.", 0, 4, 0),
        },
        check=_check_savgol,
    ),
    "baseline": StepKind(
        "Subtract baseline",
        "Subtracts a smooth curve under the peaks, found by arPLS.",
        lambda step: "Baseline removed",
        lambda step: (
            "Each row's baseline was estimated by asymmetrically reweighted penalised least "
            f"squares (arPLS, λ = {format_value(step['smoothness'])}) and subtracted."
        ),
        {
            "smoothness": Key(
                Number("Smoothness", "Larger makes the baseline stiffer.", (1e2, 1e9), "positive"),
                1e5,
            )
        },
    ),
    "normalise": StepKind(
        "Normalise rows",
        "Divides each row by its own size, which removes differences in amount or dilution.",
        lambda step: f"Normalise by {'PQN' if step['by'] == 'pqn' else step['by']}",
        lambda step: f"Each row was divided by {DIVISORS[step['by']]}.",
        {
            "by": Key(
                Choice(
                    "By",
                    "What each row is divided by. PQN is its median quotient against the median "
                    "training row.",
                    {"sum": "Sum", "length": "Length", "max": "Maximum", "pqn": "PQN"},
                ),
                "sum",
            )
        },
        learns=lambda step: step["by"] == "pqn",
    ),
    "log": StepKind(
        "Logarithm",
        "Takes log₂ of each value, which evens out skewed amounts and counts.",
        lambda step: f"log₂({_log_argument(step)})",
        lambda step: f"Each value x was replaced by log₂({_log_argument(step)}).",
        {"offset": Key(Number("Offset", "Added first; 1 suits counts.", (0, 1), "any"), 0.0)},
    ),
    "words": StepKind(
        "Words of a text",
        "Makes a feature of each word in a column of free text, weighted by TF-IDF. Scaling "
        "leaves these features alone.",
        lambda step: f"Words of {step['column']}",
        lambda step: (
            f"The text in “{step['column']}” was put in lower case and split into words of two or "
            "more letters or digits. Each word's count was multiplied by 1 + ln((1 + n)/(1 + d)), "
            "where d of the n training rows hold the word, and each row of these values was "
            "brought to length 1 (TF-IDF) and not scaled further."
        ),
        {"column": Key(ColumnName("Column", "The column that holds the text."), None)},
        learns=lambda step: True,
        check=_check_words,
    ),
    "pca": StepKind(
        "Principal components (PCA)",
        "Replaces the columns by the few directions along which the rows vary most.",
        lambda step: f"PCA, {counted(step['components'], 'component')}",
        lambda step: (
            "The features were replaced by their leading "
            f"{counted(step['components'], 'principal component')}, not whitened."
        ),
        {"components": _whole("Components", "How many are kept.", 1, MAX_ENCODED_WIDTH, 10)},
        after_scaling=True,
        learns=lambda step: True,
    ),
    "select": StepKind(
        "Select features",
        "Keeps the columns that say most about what is predicted. Each fold chooses its own.",
        lambda step: f"Best {step['k']:,} by {'F test' if step['by'] == 'ftest' else 'RFE'}",
        lambda step: (
            f"The {counted(step['k'], 'feature')} with {_RANKINGS[step['by']]} "
            f"{'was' if step['k'] == 1 else 'were'} kept."
        ),
        {
            "k": _whole("Keep", "How many columns are kept.", 1, MAX_ENCODED_WIDTH, 20),
            "by": Key(
                Choice(
                    "By",
                    "The F test judges each column alone. Recursive feature elimination (RFE) "
                    "trains a linear machine again and again, and drops the least used columns.",
                    {"ftest": "F test", "rfe": "RFE"},
                ),
                "ftest",
            ),
        },
        after_scaling=True,
        learns=lambda step: True,
        uses_target=True,
    ),
}
