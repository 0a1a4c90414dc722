"""What the canvas must say for its picture not to mislead."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from svm_desktop.workspace.picturing import Picture
from svm_desktop.workspace.training import FitSource, Trainer

_NEXT_CLASS = " Choose another in the toolbar, and add its rows."


class State(NamedTuple):
    """A `passing` state ends by itself, often too soon to be worth showing."""

    text: str = ""
    faded: bool = False
    passing: bool = False


def picture_state(source: FitSource, picture: Picture) -> State:
    trainer, drawing = source if isinstance(source, Trainer) else None, picture.drawing
    training = source.busy
    if not len(source.target.table):
        return State("Choose a class, then click or brush to add rows.")
    if trainer is not None and trainer.problem is not None and not training:
        one_class = len(np.setdiff1d(source.target.colours, [-1])) == 1
        drawn = one_class and source.target.source.path is None
        return State(f"{trainer.problem}{_NEXT_CLASS if drawn else ''}")
    if drawing is not None and source.describes_target(drawing.scene.fit):
        return State()
    if trainer is not None and training and not trainer.prepared:
        return State("Preparing the solver. Only the first start takes long.", passing=True)
    if training or picture.busy:
        doing = "training…" if training else "drawing…"
        text = doing.capitalize() if drawing is None else f"Out of date: {doing}"
        return State(text, faded=True, passing=True)
    if picture.problem is not None:
        return State(f"This view cannot be drawn. {picture.problem}")
    if source.current is not None:
        return State()  # Its map is about to be asked for, or the canvas is out of sight.
    waits = "Not trained yet" if drawing is None else "Out of date"
    return State("" if trainer is None else f"{waits}: press Train.", faded=True)
