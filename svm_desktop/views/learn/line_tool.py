"""What the tools have in common that draw on a straight boundary between two features."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtGui import QPainter

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import counted
from svm_desktop.project import edits
from svm_desktop.project.view import numeric_features
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Frame, as_array, as_polygon
from svm_desktop.views.learn.quick_fixes import setting_fix, subset_fix, two_clouds_fix
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.workspace import Document, new_document

UNTRUE_VIEW = (
    "Lengths are not true in this view",
    "Choose the feature plane above the canvas, with two columns that both vary.",
)
_MOST_ROWS = 100_000
_FAR_PIXELS = 5000


@dataclass(frozen=True, eq=False)
class ScreenLine:
    """In pixels. f is 0 at `foot`, which is nearest to the middle; `across` raises it by 1."""

    foot: Floats
    across: Floats

    @property
    def normal(self) -> Floats:
        return self.across / np.hypot(*self.across)

    @property
    def along(self) -> Floats:
        """Of length 1, and never to the left."""
        along = self.normal[::-1] * [1, -1]
        return along * np.copysign(1, along[0])

    def draw(self, painter: QPainter, f: float = 0) -> None:
        ends = self.foot + f * self.across + np.outer([-_FAR_PIXELS, _FAR_PIXELS], self.along)
        painter.drawPolyline(as_polygon(ends))


def screen_line(frame: Frame, slope: Floats, offset: float) -> ScreenLine | None:
    """Of f = slope · position + offset. None if f is flat."""
    gradient, centre = slope / frame.pixels_per_unit, as_array(frame.rect().center())
    if not (size := np.hypot(*gradient)) > 0:
        return None
    across = gradient / size / size
    return ScreenLine(centre - (slope @ frame.to_positions(centre) + offset) * across, across)


class LineTool(TeachingTool):
    """It holds the axes equal, so that lengths and right angles are true."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._framed = False
        shell.canvas.renderer.scene_changed.connect(self.redraw)

    def show_scene(self, scene: Scene) -> None:
        """Of a finished linear machine, on a plane that holds both features."""
        raise NotImplementedError

    def show_nothing(self, trained: bool) -> None:
        """If there is a `trained` model, the view is at fault."""
        raise NotImplementedError

    def example(self) -> QuickFix:
        return two_clouds_fix()

    def blocker(self) -> Blocker | None:
        project, view = self.trainer.target, self.workspace.view
        features, numeric = project.roles.features, numeric_features(project)
        if len(features) != 2 or len(numeric) != 2:
            text = (
                "A line on the screen is the whole boundary only with exactly two features, both "
                f"numbers. This model has {counted(project.feature_count, 'feature')}."
            )
            cut = QuickFix("Try it on the two columns in view", self._two_columns)
            return Blocker(text, (*[cut] * ({view.x, view.y} <= {*numeric}), two_clouds_fix()))
        if project.settings.steps:
            text = "With preparation steps, a line on the screen is no line to the model."
            bare = setting_fix(self.workspace, "Remove the steps", steps=())
            return Blocker(text, (bare, two_clouds_fix()))
        if project.settings.kernel != "linear":
            text = "This tool needs a straight boundary, which only a linear model has."
            linear = setting_fix(self.workspace, "Use the linear kernel", kernel="linear")
            return Blocker(text, (linear, two_clouds_fix()))
        if len(project.ids) > _MOST_ROWS:
            text = f"This tool follows your hand on up to {_MOST_ROWS:,} points."
            return Blocker(text, (subset_fix(self.workspace, 1000),))
        return None

    def enter(self) -> None:
        view = self.workspace.view
        self._framed = view.equal_axes and view.kind == "features"
        self.override_view(kind="features", equal_axes=True)
        self.reset()

    def refresh(self) -> None:
        self.choose_one_machine()
        self.redraw()

    def leave(self) -> None:
        self.show_nothing(False)

    def redraw(self) -> None:
        if not self.active:
            return
        scene = self.shell.canvas.shown
        if scene is None or not _is_measurable(scene):
            self.show_nothing(scene is not None and scene.rows is not None)
            return
        if not self._framed and scene.view.equal_axes:
            self._framed = True
            self.shell.canvas.zoom_to_rows()
        self.show_scene(scene)

    def selected_row(self, scene: Scene) -> int | None:
        """The position in the table of the one selected point."""
        selection = self.workspace.selection
        rows = scene.fit.project.positions(selection) if len(selection) == 1 else [-1]
        return None if rows[0] < 0 else int(rows[0])

    def _two_columns(self) -> Document:
        view = self.workspace.view
        project = edits.set_features(self.workspace.project, map(str, (view.x, view.y)))
        source = replace(project.source, name=f"Two columns of {project.source.name}")
        project = edits.set_settings(replace(project, source=source), kernel="linear")
        return new_document(project, replace(view, ranges=None))


def _is_measurable(scene: Scene) -> bool:
    if scene.plane is None or scene.machine is None or scene.rows is None:
        return False
    linear = scene.fit.model.settings.kernel == "linear"
    return linear and scene.fit.x.shape[1] == 2 and bool(scene.plane.scales.all())
