"""Turns a fit into a scene and a scene into a surface, in the background."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.picture.slices import ColumnSlice
from svm_desktop.analysis.picture.surface import PixelGrid, Shading, Surface
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene, build_scene
from svm_desktop.workspace.jobs import Jobs

_QUICK_SECONDS = 0.008
_PAUSE_SECONDS = 0.04
_SHARP_SECONDS = 4.0
_FIRST_STEP = 10.0
_COARSEST_STEP = 24.0
_GRACE_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class Rendering:
    """`final` is false for the coarse surface that comes before the sharp one."""

    scene: Scene
    surface: Surface
    shading: Shading | None
    final: bool
    seconds_per_cell: float


class SceneRenderer(QObject):
    """`problem` says why there is no rendering: far from the rows, a kernel can overflow."""

    scene_changed = Signal()
    rendering_changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.rendering: Rendering | None = None
        self.problem: SvmError | None = None
        self._asked: tuple[Fit, ViewSettings] | None = None
        self._first_pass_due = False
        self._scenes = jobs.slot(done=self._take_scene, failed=self._lose_scene)
        self._surfaces = jobs.slot(
            done=self._take_rendering, partial=self._take_rendering, failed=self._lose_rendering
        )

    @property
    def busy(self) -> bool:
        return self._scenes.busy or self._surfaces.busy

    @property
    def is_drawn(self) -> bool:
        """Whether the rendering is the scene's sharp one, and no other is on its way."""
        rendering = self.rendering
        return (
            bool(rendering and rendering.final and rendering.scene is self.scene) and not self.busy
        )

    def follow(self, fit: Fit | None, view: ViewSettings) -> None:
        view = replace(view, ranges=None)
        if fit is None:
            self.clear()
        elif self._asked is None or self._asked[0] is not fit or self._asked[1] != view:
            same_view = self._asked is not None and self._asked[1] == view
            self._asked = (fit, view)
            if not (same_view and self._redecide(fit)):
                self._scenes.start(
                    lambda progress: build_scene(fit, view, progress), "", _GRACE_SECONDS
                )

    def _redecide(self, fit: Fit) -> bool:
        """Another threshold or confidence is read off the scene and the surface that there are."""
        scene = None if self.scene is None or self._scenes.busy else self.scene.redecided(fit)
        if scene is None:
            return False
        drawn, self.scene = self.rendering if self.is_drawn else None, scene
        if drawn is not None:
            self.rendering = replace(drawn, scene=scene, surface=scene.decided(drawn.surface))
        self.scene_changed.emit()
        if drawn is not None:
            self.rendering_changed.emit()
        return True

    def clear(self) -> None:
        self._asked = self.problem = None
        self._scenes.cancel()
        self._blank()

    def draw(self, grid: PixelGrid, shading: Shading | None) -> None:
        """Coarse first where the sharp surface would hold up a drag."""
        scene = self.scene
        if scene is None:
            return
        cells = grid.columns * grid.rows
        step = _COARSEST_STEP if isinstance(scene.slice, ColumnSlice) else _FIRST_STEP
        # A plane's cost says nothing of a slice whose every cell passes through the steps.
        if self.rendering and type(self.rendering.scene.slice) is type(scene.slice):
            seconds = self.rendering.seconds_per_cell * cells
            step = min(math.sqrt(seconds / _QUICK_SECONDS), _COARSEST_STEP)

        def work(progress: Progress) -> Rendering:
            if step < 1.2:
                return _render(scene, grid, shading, True, progress)
            quick = _render(scene, grid.coarser(step), shading, scene.fit.rows is None, progress)
            if quick.final:
                return quick
            progress.publish(quick)
            progress.stop.wait(_PAUSE_SECONDS)  # In a drag, the next frame supersedes this one.
            sharp = max(1.0, math.sqrt(quick.seconds_per_cell * cells / _SHARP_SECONDS))
            if isinstance(scene.slice, ColumnSlice):  # It bounds its own cost.
                sharp = 1.0
            return _render(scene, grid.coarser(min(sharp, step)), shading, True, progress)

        # A first pass is let finish, so that a drag keeps showing; a sharpening pass is not.
        self._surfaces.start(work, "", _GRACE_SECONDS if self._first_pass_due else 0.0)
        self._first_pass_due = True

    def _take_scene(self, scene: Scene | None) -> None:
        if scene is None:
            self._blank()
        else:
            self.scene = scene
            self.scene_changed.emit()

    def _take_rendering(self, rendering: Rendering) -> None:
        self.rendering, self.problem = rendering, None
        self._first_pass_due = self._surfaces.preempt()
        self.rendering_changed.emit()

    def _lose_scene(self, problem: SvmError) -> None:
        self._blank()
        self._lose_rendering(problem)

    def _lose_rendering(self, problem: SvmError) -> None:
        self.rendering, self.problem = None, problem
        self.rendering_changed.emit()

    def _blank(self) -> None:
        self._surfaces.cancel()
        if self.scene is not None:
            self.scene = self.rendering = None
            self.scene_changed.emit()
            self.rendering_changed.emit()


def _render(
    scene: Scene, grid: PixelGrid, shading: Shading | None, final: bool, progress: Progress
) -> Rendering:
    began = time.perf_counter()
    surface = scene.surface(grid, shading, progress.quiet())
    cost = (time.perf_counter() - began) / (grid.columns * grid.rows)
    return Rendering(scene, surface, shading, final, cost)
