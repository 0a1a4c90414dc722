"""The views and layers that each task has, and its words for what they show."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.contracts.arrays import Floats, Ints

SPECTRA = "spectra"
CURVE = "curve"


@dataclass(frozen=True)
class Terms:
    """`views` and `layers` give titles by the names that a project saves.

    The view "margin" has f itself as an axis. `flagged` is the word for the rows that are crossed,
    if any are, and `band` the word for the strip around f, if there is one.
    """

    views: Mapping[str, str]
    view_tip: str
    layers: Mapping[str, str]
    roles: Mapping[Role, str]
    flagged: str
    band: str
    free_tip: str


_PLANES = {"features": "Feature plane", "principal": "Principal plane"}
_PLANES_TIP = (
    "Every view draws the real model. The feature plane cuts it along two columns, the "
    "principal plane where the rows spread most."
)

TERMS = {
    "classification": Terms(
        {**_PLANES, "margin": "Margin view", SPECTRA: "Spectra"},
        f"{_PLANES_TIP} The margin view puts f across, so that each row is on its true side.",
        {
            "boundary": "Boundary",
            "margins": "Margin planes and band",
            "support": "Support vectors",
            "errors": "Misclassified rows",
            "slack": "Slack lines",
            "weights": "w and the margin's width",
            "legend": "Legend",
        },
        {
            Role.UNUSED: "not trained on",
            Role.OUTSIDE: "outside the margin",
            Role.FREE: "free support vector",
            Role.INSIDE: "bounded, inside the margin",
            Role.WRONG_SIDE: "bounded, on the wrong side",
        },
        "misclassified",
        "margin",
        "Free ones lie on a margin plane. Bounded ones have α = C, in at least one machine.",
    ),
    "regression": Terms(
        {**_PLANES, "margin": "Residual view", SPECTRA: "Spectra", CURVE: "Curve"},
        f"{_PLANES_TIP} The curve follows one column. The residual view shows each row's true "
        "error against the tube.",
        {
            "boundary": "Curve",
            "margins": "Tube and contours",
            "support": "Support vectors",
            "errors": "Slack lines",
            "legend": "Legend",
        },
        {
            Role.UNUSED: "not trained on",
            Role.OUTSIDE: "inside the tube",
            Role.FREE: "free, on the tube's edge",
            Role.INSIDE: "bounded, outside the tube",
        },
        "",
        "tube",
        "Free ones lie on the tube's edge. Bounded ones lie outside it, and have |β| = C.",
    ),
    "novelty": Terms(
        {**_PLANES, "margin": "Decision view", SPECTRA: "Spectra"},
        f"{_PLANES_TIP} The decision view puts f across, so that each row is on its true side.",
        {
            "boundary": "Boundary",
            "margins": "Contours",
            "support": "Support vectors",
            "errors": "Unusual rows",
            "legend": "Legend",
        },
        {
            Role.UNUSED: "not trained on",
            Role.OUTSIDE: "inside the region",
            Role.FREE: "free, on the boundary",
            Role.INSIDE: "bounded, outside the region",
        },
        "unusual",
        "",
        "Free ones lie on the boundary. Bounded ones lie outside it, and have α = 1.",
    ),
}


def verdicts(f: Floats, roles: Ints) -> np.ndarray:
    """A detector's word for each row. The sign of a free support vector's f is only rounding."""
    words = np.array(["unusual", "normal", "borderline"], dtype=object)
    return words[np.where(roles == Role.FREE, 2, f > 0)]
