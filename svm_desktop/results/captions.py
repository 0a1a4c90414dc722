"""What an exported picture of a model shows, and how far it can be trusted."""

from __future__ import annotations

from collections.abc import Iterator

from svm_desktop.analysis.picture.outputs import tube_radius
from svm_desktop.analysis.picture.overplotting import find_jitter
from svm_desktop.analysis.picture.terms import CURVE
from svm_desktop.contracts.wording import format_percent, typeset_number
from svm_desktop.results.row_labels import shows_classes
from svm_desktop.results.scene import Scene


def caption(scene: Scene) -> str:
    """What a reader needs to be told under a picture of the canvas."""
    coincide = find_jitter(scene.positions, scene.fit.project.ids) is not None
    jitter = "Coinciding points are spread out around their true position." if coincide else ""
    parts = [_VIEW_CAPTIONS[scene.fit.model.task.name](scene), *_column_captions(scene), jitter]
    if threshold := scene.fit.model.rule.threshold:
        parts.insert(1, f"The classes part at the threshold, f = {typeset_number(threshold, 3)}.")
    return " ".join(filter(None, parts))


def _column_captions(scene: Scene) -> Iterator[str]:
    if scene.columns is not None and any(axis.categories for axis in scene.columns.axes):
        yield "Points are spread out within their category, where the model is the same throughout."
    if scene.view.colour is not None:
        shape = ", and its shape its class" * shows_classes(scene.fit.project)
        yield f"A point's colour shows its “{scene.view.colour}”{shape}."


def _margin_caption(scene: Scene) -> str:
    if scene.margin_agreement is None or "margins" not in scene.view.layers:
        return ""
    if "margins" in scene.layers:
        return (
            f"The margin is approximate: at least {format_percent(scene.margin_agreement)} of "
            "each class is drawn on its true side of the margin planes."
        )
    return (
        "The margin is not drawn, because this slice would put "
        f"{format_percent(1 - scene.margin_agreement)} of one class on the wrong side of its edge."
    )


def _class_caption(scene: Scene) -> str:
    if scene.slice is None:
        model, machine = scene.fit.model, scene.machine or 0
        pairwise = len(model.classes) > 2 and model.strategy.sides[machine][1] is not None
        others = " Points of other classes took no part in its training." if pairwise else ""
        return (
            f"The decision value of {model.machine_name(machine)}. "
            "The boundary is the line f = 0 and the margin's edges are f = ±1. Every point is on "
            f"the side where this machine puts it, whatever the number of features.{others}"
        )
    dashed = " and dashed ones the margin's edges" if "margins" in scene.layers else ""
    lines = f" Solid lines are the boundary{dashed}." if "boundary" in scene.layers else ""
    return f"{_plane_caption(scene, lines)} {_margin_caption(scene)}".strip()


def _regression_caption(scene: Scene) -> str:
    target, radius = scene.fit.project.roles.label, typeset_number(tube_radius(scene.fit.model), 3)
    tube = f" The band is the tube, ± {radius}." * ("margins" in scene.layers)
    if scene.slice is None:
        return (
            f"Each point's residual, which is measured minus predicted “{target}”, against its "
            f"prediction.{tube} The residuals of training points are not held out."
        )
    if scene.view.kind == CURVE:
        return _plane_caption(scene, f" The curve is the predicted “{target}”.{tube}")
    contours = " and its contours" * ("margins" in scene.layers)
    rows = " A point's colour shows its measured value, on the same scale." * (
        not scene.view.colour
    )
    return _plane_caption(scene, f" The map shows the predicted “{target}”{contours}.{rows}")


def _novelty_caption(scene: Scene) -> str:
    crosses = " Crossed points are unusual." * ("errors" in scene.layers)
    if scene.slice is None:
        return (
            "The detector's decision value f, which is above 0 for a normal point. Every point is "
            f"on the side where the detector puts it, whatever the number of features.{crosses}"
        )
    line = " The heavy line encloses the points that pass as normal." * ("boundary" in scene.layers)
    contours = " Thin lines are contours of f." * ("margins" in scene.layers)
    return _plane_caption(scene, line + contours + crosses)


def _plane_caption(scene: Scene, lines: str) -> str:
    if scene.exact:
        return f"The trained model, in a plane that holds every feature.{lines}"
    across, up = (component + 1 for component in scene.view.components)
    held = f"principal components {across} and {up}"
    if scene.view.along_columns:
        row = scene.view.held_row
        rest = "at typical values" if row is None else f"as in row {row + 1}"
        axes = f"“{scene.view.x}”" if scene.view.kind == CURVE else "the features on the axes"
        held = f"{axes}, with the others held {rest}"
    text = f"A slice of the trained model along {held}.{lines} The points lie off this slice"
    if scene.misplacement is not None:
        gap = typeset_number(scene.misplacement, 2)
        return f"{text}, which misses their real predictions by {gap} (root mean square)."
    if scene.agreement is None:
        return f"{text}."
    return (
        f"{text}; {format_percent(scene.agreement)} of them are drawn in the region of "
        "their prediction."
    )


_VIEW_CAPTIONS = {
    "classification": _class_caption,
    "regression": _regression_caption,
    "novelty": _novelty_caption,
}
