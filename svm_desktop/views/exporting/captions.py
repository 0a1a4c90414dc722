"""What a reader needs to be told under a picture of the canvas."""

from svm_desktop.contracts.wording import format_percent
from svm_desktop.results.scene import Scene


def caption(scene: Scene) -> str:
    if scene.plane is None:
        model, machine = scene.fit.model, scene.machine or 0
        pairwise = len(model.classes) > 2 and model.strategy.sides[machine][1] is not None
        others = " Rows of other classes took no part in its training." if pairwise else ""
        return (
            f"The decision value of {model.machine_name(machine)}. "
            "The boundary is the line f = 0 and the margin planes are f = ±1. Every row is on the "
            f"side where this machine puts it, whatever the number of features.{others}"
        )
    lines = "Solid lines are the boundary and dashed ones the margin planes."
    lines = lines if {"boundary", "margins"} <= scene.view.layers else ""
    if scene.exact or scene.agreement is None:
        return f"The trained model, in a plane that holds every feature. {lines}"
    held = "the first two principal components"
    if scene.view.kind == "features":
        row = scene.view.held_row
        rest = "at typical values" if row is None else f"as in row {row + 1}"
        held = f"the features on the axes, with the others held {rest}"
    return (
        f"A slice of the trained model along {held}. {lines} The rows lie off this slice; "
        f"{format_percent(scene.agreement)} of them are drawn in the region of "
        "their predicted class."
    )
