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
    if any are, and `band` the word for the strip around f, if there is one. `keys` has the legend's
    words for each thing that can be drawn, and what hovering over them adds.
    """

    views: Mapping[str, str]
    view_tip: str
    layers: Mapping[str, str]
    roles: Mapping[Role, str]
    flagged: str
    band: str
    free_tip: str
    marks_tip: str
    keys: Mapping[str, tuple[str, str]]


_PLANES = {"features": "Feature plane", "principal": "Principal plane"}
_PLANES_TIP = (
    "Every view draws the real model. The feature plane cuts it along two columns, the "
    "principal plane where the points spread most."
)
_UNUSED = ("left out", "The model was trained without this point.")

TERMS = {
    "classification": Terms(
        {**_PLANES, "margin": "Margin view", SPECTRA: "Spectra"},
        f"{_PLANES_TIP} The margin view puts f across, so each point is on its predicted side.",
        {
            "boundary": "Boundary",
            "margins": "Margin",
            "support": "Support vectors",
            "errors": "Misclassified points",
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
        "Ring the support vectors, and cross the points that the model misclassifies.",
        {
            "boundary": (
                "boundary between classes",
                "The prediction changes from one class to another at this line.",
            ),
            "machine": (
                "this machine's boundary",
                "With many classes, the model is several two-class machines. The decision value "
                "f of the chosen one is 0 on this line.",
            ),
            "threshold": ("threshold", "The prediction changes at this line, as you asked."),
            "zero": ("f = 0", "Without the threshold, the prediction would change at this line."),
            "band": (
                "margin: less sure here",
                "The paler strip along the boundary. Training makes it as wide as it can while "
                "keeping points out of it.",
            ),
            "edges": (
                "margin's edge",
                "On these lines, also called the margin planes, the decision value f is −1 or +1.",
            ),
            "support": ("support vector", "These points hold the boundary in place."),
            "free": (
                "support vector on the margin's edge",
                "Support vectors are the points that hold the boundary in place. One on the "
                "margin's edge is called free: its weight α lies between 0 and C.",
            ),
            "bounded": (
                "support vector past the margin's edge",
                "Support vectors are the points that hold the boundary in place. One inside the "
                "margin or on the wrong side is called bounded: its weight α is at the limit, C.",
            ),
            "wrong": ("misclassified", "The model predicts another class than this point's own."),
            "slack": ("slack", "How far a point lies past its own edge of the margin."),
            "unused": ("not in this machine", "The chosen machine was trained on other classes."),
        },
    ),
    "regression": Terms(
        {**_PLANES, "margin": "Residual view", SPECTRA: "Spectra", CURVE: "Curve"},
        f"{_PLANES_TIP} The curve follows one column. The residual view shows each point's true "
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
        "Ring the support vectors, and draw the errors that reach beyond the tube.",
        {
            "boundary": ("prediction", "A point on this line is predicted exactly."),
            "band": (
                "tube: close enough",
                "Training ignores errors smaller than ε, so points inside the tube cost nothing.",
            ),
            "edges": ("tube's edge", "These lines lie ε above and below the prediction."),
            "contours": (
                "line of equal prediction",
                "All along a thin line, the model predicts the number written on it.",
            ),
            "free": (
                "support vector on the tube's edge",
                "Support vectors are the points that shape the prediction. One whose error is "
                "exactly ε is called free.",
            ),
            "bounded": (
                "support vector outside the tube",
                "Support vectors are the points that shape the prediction. One whose error "
                "exceeds ε is called bounded: its weight is at the limit, C.",
            ),
            "slack": ("error beyond the tube", "This part of an error is called its slack."),
            "unused": _UNUSED,
        },
    ),
    "novelty": Terms(
        {**_PLANES, "margin": "Decision view", SPECTRA: "Spectra"},
        f"{_PLANES_TIP} The decision view puts f across, so each point is on its predicted side.",
        {
            "boundary": "Boundary",
            "margins": "Contours",
            "support": "Support vectors",
            "errors": "Unusual points",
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
        "Ring the support vectors, and cross the unusual points.",
        {
            "boundary": (
                "boundary of what is normal",
                "Points on the coloured side pass as normal, and those on the grey side do not.",
            ),
            "contours": (
                "line of equal f",
                "The decision value f is above 0 for a normal point, and lower the more unusual "
                "a point is.",
            ),
            "free": (
                "support vector on the boundary",
                "Support vectors are the points that hold the boundary in place. One that lies "
                "on it is called free.",
            ),
            "bounded": (
                "support vector outside it",
                "Support vectors are the points that hold the boundary in place. One that lies "
                "outside it is called bounded: its weight α is at the limit, 1.",
            ),
            "wrong": ("unusual", "This point lies outside the boundary."),
            "unused": _UNUSED,
        },
    ),
}


def verdicts(f: Floats, roles: Ints) -> np.ndarray:
    """A detector's word for each row. The sign of a free support vector's f is only rounding."""
    words = np.array(["unusual", "normal", "borderline"], dtype=object)
    return words[np.where(roles == Role.FREE, 2, f > 0)]
