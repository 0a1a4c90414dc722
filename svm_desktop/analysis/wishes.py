"""Whether a table can give the sensitivity, specificity or confidence that is asked of it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.decision_rule import (
    greatest_share,
    positive_code,
    rows_needed,
    wished_class,
)
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import SHARES, Settings
from svm_desktop.contracts.wording import counted, format_value, quoted_names

NO_THRESHOLD: dict[str, Any] = {"min_sensitivity": None, "min_specificity": None}


@dataclass(frozen=True)
class UnmetWish:
    """`changes` to the settings give what would work."""

    sentence: str
    changes: dict[str, Any]


def class_to_find(settings: Settings, dataset: Dataset) -> Hashable | None:
    code = found_class(settings, dataset)
    return None if code is None else dataset.classes.tolist()[code]


def found_class(settings: Settings, dataset: Dataset) -> int | None:
    """The place among two classes of the one named, or else of the greater number, or else of the
    rarer word."""
    if len(dataset.classes) != 2:
        return None
    if (code := positive_code(settings, dataset.classes)) is not None:
        return code
    first, second = dataset.class_sizes
    return int(second <= first or not isinstance(dataset.classes[1], str))


def checked_wishes(settings: Settings, dataset: Dataset) -> Settings:
    """With the class to find named wherever a threshold needs it. An unmet wish is refused."""
    if settings.positive is None and not settings.needs_held_out:
        return settings
    dataset.check_trainable()
    if positive_code(settings, dataset.classes) is not None or (
        settings.positive is None and settings.least_share is not None
    ):
        settings = replace(settings, positive=class_to_find(settings, dataset))
    for wish in unmet_wishes(settings, dataset):
        raise InputError(wish.sentence)
    return settings


def unmet_wishes(settings: Settings, dataset: Dataset) -> Iterator[UnmetWish]:
    classes, unset = dataset.classes, {**NO_THRESHOLD, "positive": None}
    sizes = dataset.class_sizes if len(classes) else np.array([len(dataset.labelled)])
    if settings.positive is not None or settings.least_share is not None:
        if len(classes) != 2:
            subject = "A class to find" if settings.least_share is None else "A threshold"
            yield UnmetWish(
                f"{subject} needs two classes, and there are {len(classes):,}; merge the others "
                "into one, or give the class that matters a greater weight.",
                unset,
            )
        elif positive_code(settings, classes) is None:
            yield UnmetWish(
                f"The class to find is {quoted_names([settings.positive])}, "
                f"but the classes are {quoted_names(classes)}.",
                unset,
            )
    if (code := wished_class(settings, classes)) is not None:
        name = "min_sensitivity" if settings.min_sensitivity is not None else "min_specificity"
        yield from _too_few(name, settings, int(sizes[code]), classes[code])
    if settings.confidence is not None:
        code = int(sizes.argmin())
        label = classes[code] if len(classes) else None
        yield from _too_few("confidence", settings, int(sizes[code]), label)


def format_wish(share: float) -> str:
    """As it was typed: 90 %, 97.5 %."""
    return f"{100 * share:.4g} %"


def _too_few(name: str, settings: Settings, rows: int, label: object) -> Iterator[UnmetWish]:
    share, noun = getattr(settings, name), SHARES[name]
    if rows >= max(2, needed := rows_needed(share)):
        return
    whose = "" if label is None else f" of “{format_value(label)}”"
    if rows < 2:
        sentence = f"A {noun} is set on held-out rows, so it needs more than one row{whose}."
        yield UnmetWish(sentence, {name: None})
        return
    digits = 100 if rows < 200 else 1000
    most = math.floor(greatest_share(rows) * digits) / digits
    more = "" if math.isinf(needed) else f", or collect {needed:,} such rows"
    yield UnmetWish(
        f"{counted(rows, 'row')}{whose} cannot vouch for a {noun} of {format_wish(share)}; "
        f"ask for at most {format_wish(most)}{more}.",
        {name: most},
    )
