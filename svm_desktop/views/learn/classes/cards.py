"""The maps of the Many classes tool: one for each strategy, and one for each machine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QRadioButton

from svm_desktop.analysis.picture.contours import hatching
from svm_desktop.analysis.picture.rows import Role, support_roles
from svm_desktop.analysis.picture.surface import PixelGrid, Shading, Surface, plane_surface
from svm_desktop.analysis.teaching.ambiguity import CONTESTED, UNCLAIMED, ambiguity
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_percent
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene
from svm_desktop.solver import MulticlassStrategy
from svm_desktop.views.canvas.frame import Layer
from svm_desktop.views.learn.linked_maps import MapCard, MapContent
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise

_HATCH_PIXELS = 7
_CAUSES = {
    "ovo": "the votes tie",
    "ovr": "{unclaimed} unclaimed, {contested} contested",
    "thrifty": "several machines claim it",
}


class HatchLayer(Layer):
    segments: Floats = np.empty((0, 2, 2))

    def draw(self, painter: QPainter) -> None:
        painter.setPen(QPen(mix(self.theme.base, self.theme.text, 0.62), 1))
        self.draw_segments(painter, self.segments)


class StrategyCard(MapCard):
    """`shares` are the contested and the unclaimed share of the view, once it is drawn."""

    def __init__(self, appearance: Appearance, strategy: str, use: Callable[[], object]) -> None:
        super().__init__(appearance)
        self.strategy = strategy
        self.shares: tuple[float, float] | None = None
        self.hatch = HatchLayer(self.map.frame, appearance, -35)
        self.share, self.cause, self.score = ElidedLabel(), ElidedLabel(muted=True), ElidedLabel()
        self.use = QRadioButton("Use this one")
        self.use.setAutoExclusive(False)
        self.use.clicked.connect(lambda: use())
        emphasise(self.share, 1.1)
        for part in (self.share, self.cause, self.score, self.use):
            self.column.addWidget(part)
        self.map.drawn.connect(self._show_ambiguity)

    def name(self, title: str, subtitle: str) -> None:
        super().name(title, subtitle)
        describe(self.use, f"Use {title}", "Make this the model that is scored, saved and used.")

    def _show_ambiguity(self) -> None:
        surface = self.map.surface
        if surface is None or surface.shade is None:
            self.shares, self.hatch.segments = None, HatchLayer.segments
            self.share.set_text("")
            self.cause.set_text("")
        else:
            contested, unclaimed = (
                float((surface.shade == kind).mean()) for kind in (CONTESTED, UNCLAIMED)
            )
            self.shares = contested, unclaimed
            self.hatch.segments = surface.grid.place(hatching(surface.shade > 0, _HATCH_PIXELS))
            self.share.set_text(f"{format_percent(contested + unclaimed)} of the view is ambiguous")
            cause = _CAUSES[self.strategy].format(
                contested=format_percent(contested), unclaimed=format_percent(unclaimed)
            )
            self.cause.set_text(f"Hatched: {cause}")
        self.hatch.update()


class MachineCard(MapCard):
    """Its heading takes one line, since these stand in two rows."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.header.addWidget(self.subtitle, 0, 1)
        self.header.setColumnStretch(0, 3)
        self.header.setColumnStretch(1, 2)


def strategy_content(shown: Scene, fit: Fit) -> MapContent:
    """`fit` differs from the shown one in its strategy alone, so it lies on the same plane."""
    assert fit.rows is not None
    view = replace(shown.view, layers=frozenset({"boundary", "errors", "legend"}))
    roles = fit.rows.role
    scene = replace(shown, fit=fit, view=view, machine=None, rows=fit.rows, roles=roles)
    shading = Shading(lambda values, _: ambiguity(fit.model.strategy, values))
    return MapContent((shown, fit), scene, lambda grid, step: scene.surface(grid, shading, step))


def machine_content(shown: Scene, fit: Fit, machine: int) -> MapContent:
    """The machine's own two sides; "the rest" is grey."""
    layers = frozenset({"boundary", "margins", "support", "legend"})
    view = replace(shown.view, layers=layers - {"margins"} if shown.is_slice else layers)
    roles = support_roles(fit.model, fit.x.shape[0], machine)
    expansions, pair = fit.model.expansions, MulticlassStrategy("ovo", 2)
    positive, negative = fit.model.strategy.sides[machine]
    roles[fit.model.strategy.signs[fit.dataset.target, machine] == 0] = Role.UNUSED
    scene = replace(shown, fit=fit, view=view, machine=machine, rows=None, roles=roles)

    def draw(grid: PixelGrid, progress: Progress) -> Surface:
        assert shown.slice is not None
        own = plane_surface(expansions.only(machine), pair, shown.slice, grid, 0, None, progress)
        sides = np.array([-1 if negative is None else negative, positive])
        return replace(own, classes=sides[own.classes])

    return MapContent((shown, fit, machine), scene, draw)
