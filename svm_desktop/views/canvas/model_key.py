"""The legend's entries for what a model adds to the canvas: its lines, its band and its marks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svm_desktop.analysis.wishes import format_wish
from svm_desktop.results.scene import RegressionScene, Scene
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.sprites import THRESHOLD_COLOUR, Sprite
from svm_desktop.views.class_styles import class_colour

_SLACK_COLOUR = "#cc8b26"  # Between the two themes' colours for those lines.


class Key(NamedTuple):
    """One that is not `drawn` may appear at any moment, so the legend keeps room for it.

    One without a sprite is a remark.
    """

    sprite: Sprite | None
    text: str
    tip: str
    drawn: bool | np.bool_ = True


def model_keys(scene: Scene, markers: Markers, banded: bool, slack_lines: bool) -> list[Key]:
    """`banded` says that the map fills the band. What comes and goes stands last."""
    if "legend" not in scene.layers:
        return []
    keys = [*_line_keys(scene, banded), *_slice_remarks(scene), *_confidence_keys(scene)]
    words, layers = scene.terms.keys, scene.layers
    if markers.faint.any():
        keys.append(Key(Sprite("faint", -1), *words["unused"]))
    if "support" in layers and scene.fit.model.settings.hard_margin and "support" in words:
        keys.append(Key(Sprite("free", radius=3), *words["support"], markers.free.any()))
    elif "support" in layers:
        keys.append(Key(Sprite("free", radius=3), *words["free"], markers.free.any()))
        keys.append(Key(Sprite("bounded", radius=3), *words["bounded"], markers.bounded.any()))
    if "errors" in layers and scene.terms.flagged:
        keys.append(Key(Sprite("wrong", radius=3.5), *words["wrong"], markers.wrong.any()))
    around_a_curve = isinstance(scene, RegressionScene) and scene.has_band and not scene.is_slice
    if "slack" in layers or ("errors" in layers and around_a_curve):
        keys.append(Key(Sprite("line", fill=_SLACK_COLOUR), *words["slack"], slack_lines))
    return keys


def _line_keys(scene: Scene, banded: bool) -> Iterator[Key]:
    words, layers, model = scene.terms.keys, scene.layers, scene.fit.model
    is_number = isinstance(scene, RegressionScene)
    if "boundary" in layers and model.rule.threshold:
        yield Key(Sprite("line", fill=THRESHOLD_COLOUR), *words["threshold"])
        yield Key(Sprite("thin"), *words["zero"])
    elif "boundary" in layers and len(model.classes) > 2 and scene.machine is not None:
        if scene.slice is not None:
            yield Key(Sprite("thin"), *words["boundary"])
        yield Key(Sprite("line"), *words["machine"])
    elif "boundary" in layers and (scene.has_band or not is_number):
        yield Key(Sprite("line"), *words["boundary"])
    if "margins" in layers and scene.has_band:
        tube = Sprite("swatch", fill=class_colour(0).name(), pale=True)
        yield Key(tube if is_number else Sprite("band"), *words["band"], banded)
        yield Key(Sprite("dashed"), *words["edges"])
    elif "margins" in layers and scene.slice is not None:
        yield Key(Sprite("thin", pale=True), *words["contours"])


def _slice_remarks(scene: Scene) -> Iterator[Key]:
    if scene.is_slice and scene.has_band and "margins" in scene.view.layers:
        band, exact = scene.terms.band, scene.terms.views["margin"].lower()
        tip = f"The picture is a slice through many features. The {exact} shows the {band} exactly."
        if "margins" in scene.layers:
            yield Key(None, f"(on this slice the {band} is approximate)", tip)
        else:
            yield Key(None, f"(this slice cannot show the {band})", tip)


def _confidence_keys(scene: Scene) -> Iterator[Key]:
    model = scene.fit.model
    if scene.shows_confidence and model.settings.confidence is not None:
        share = format_wish(model.settings.confidence)
        if model.task.is_numeric:
            tip = f"About {share} of new points should fall in the hatched strip."
            yield Key(Sprite("hatch"), f"{share} interval", tip)
        else:
            tip = f"In the hatched zone the model cannot name one class with {share} confidence."
            yield Key(Sprite("hatch"), f"uncertain at {share}", tip)
