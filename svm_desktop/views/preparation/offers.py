"""The steps that suit a table, each with values to start from."""

from __future__ import annotations

import math
from typing import NamedTuple

from svm_desktop.contracts.steps import STEPS, Step, make_step
from svm_desktop.data.spectra import Spectrum, find_spectrum
from svm_desktop.project.state import Project
from svm_desktop.project.step_edits import unused_free_text
from svm_desktop.views.widgets.text import menu_text

_WORDS_IN_A_TEXT = 1000  # Their number is known only after training.
_FEWEST_FOR_A_CURVE = 20  # A spectrum's columns may also have names such as V1, V2 and V3.


class Offer(NamedTuple):
    title: str
    step: Step


def offers_for(project: Project) -> list[Offer]:
    features = project.single_features
    spectrum = find_spectrum(features)
    count = project.feature_count + _WORDS_IN_A_TEXT * len(project.free_text)
    offers = [] if spectrum is None else _range_offers(spectrum)
    if spectrum is not None or len(features) >= _FEWEST_FOR_A_CURVE:
        offers += [
            _offer("snv"),
            _offer("msc"),
            Offer("Smooth", make_step("savgol")),
            Offer("First derivative", make_step("savgol", derivative=1)),
            Offer("Second derivative", make_step("savgol", derivative=2)),
            _offer("baseline"),
        ]
    words = [make_step("words", column=name) for name in unused_free_text(project)]
    half = max(1, count // 2)
    return [
        *offers,
        *[_offer("normalise"), _offer("log")] * (project.feature_count > len(project.free_text)),
        *(Offer(menu_text(step.summary), step) for step in words),
        _offer("pca", components=min(make_step("pca")["components"], max(half, min(count, 2)))),
        _offer("select", k=min(make_step("select")["k"], half)),
    ]


def _offer(name: str, **values: object) -> Offer:
    return Offer(STEPS[name].title, make_step(name, **values))


def _range_offers(spectrum: Spectrum) -> list[Offer]:
    """A crop starts with the whole axis, and a cut with a little of its middle."""
    positions, middle = spectrum.positions, len(spectrum) // 2
    return [
        _offer("crop", **_rounded_outward(positions[0], positions[-1])),
        _offer("cut", **_rounded_outward(*positions[[middle, middle + len(spectrum) // 20]])),
    ]


def _rounded_outward(low: float, high: float) -> dict[str, float]:
    is_wide = high - low >= 10
    return {
        "low": math.floor(low) if is_wide else low,
        "high": math.ceil(high) if is_wide else high,
    }
