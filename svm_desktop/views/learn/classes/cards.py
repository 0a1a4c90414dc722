"""The maps of the Many classes tool: one for each strategy, and one for each machine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QPainter, QPen, QResizeEvent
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
from svm_desktop.views.learn.highlight import HighlightLayer
from svm_desktop.views.learn.linked_maps import LinkedMaps, MapCard, MapContent
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise

_HATCH_PIXELS = 7
_TALLEST_SHARE, _LINES_OF_TEXT = 0.36, 8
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


class SquareMaps(LinkedMaps):
    """Keeps a line of three maps from being stretched to the whole height of the page."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = self.width() * _TALLEST_SHARE + _LINES_OF_TEXT * self.fontMetrics().height()
        for card in self.cards:
            card.setMaximumHeight(round(side))


class MarkedCard(MapCard):
    """`mark` rings the place whose votes are counted."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.mark = HighlightLayer(self.map.frame, appearance, 5)


class HatchedCard(MarkedCard):
    """`shares` are the contested and the unclaimed share of the view, once it is drawn."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.shares: tuple[float, float] | None = None
        self.hatch = HatchLayer(self.map.frame, appearance, -35)
        self.map.drawn.connect(self._hatch_ambiguity)

    def _hatch_ambiguity(self) -> None:
        surface = self.map.surface
        if surface is None or surface.shade is None:
            self.shares, self.hatch.segments = None, HatchLayer.segments
        else:
            contested, unclaimed = (
                float((surface.shade == kind).mean()) for kind in (CONTESTED, UNCLAIMED)
            )
            self.shares = contested, unclaimed
            self.hatch.segments = surface.grid.place(hatching(surface.shade > 0, _HATCH_PIXELS))
        self.hatch.update()


class StrategyCard(HatchedCard):
    def __init__(
        self, appearance: Appearance, elements: Elements, strategy: str, use: Callable[[], object]
    ) -> None:
        super().__init__(appearance)
        self.strategy = strategy
        self.share, self.cause, self.score = ElidedLabel(), ElidedLabel(muted=True), ElidedLabel()
        self.use = QRadioButton("Use this one")
        self.use.setAutoExclusive(False)
        self.use.clicked.connect(lambda: use())
        for figure in (self.share, self.score):
            emphasise(figure, 1.1)
        self.column.addWidget(elements.add("shares", self.share, self.cause))
        self.column.addWidget(elements.add("scores", self.score))
        self.column.addWidget(elements.add("use", self.use))
        self.map.drawn.connect(self._show_shares)

    def name(self, title: str, subtitle: str) -> None:
        super().name(title, subtitle)
        describe(self.use, f"Use {title}", "Make this the model that is scored, saved and used.")

    def _show_shares(self) -> None:
        share = cause = ""
        if self.shares is not None:
            contested, unclaimed = map(format_percent, self.shares)
            share = f"{format_percent(sum(self.shares))} of the view is ambiguous"
            cause = _CAUSES[self.strategy].format(contested=contested, unclaimed=unclaimed)
        self.share.set_text(share)
        self.cause.set_text(cause and f"Hatched: {cause}")


class MachineCard(MarkedCard):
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


def machine_content(shown: Scene, machine: int, margins: bool) -> MapContent:
    """With `margins`, also the support vectors."""
    fit, layers = shown.fit, frozenset({"boundary", "legend"})
    if margins:
        layers |= {"support"} if shown.is_slice else {"support", "margins"}
    roles = support_roles(fit.model, fit.x.shape[0], machine)
    roles[fit.model.strategy.signs[fit.dataset.target, machine] == 0] = Role.UNUSED
    view = replace(shown.view, layers=layers)
    scene = replace(shown, view=view, machine=machine, rows=None, roles=roles)
    return MapContent((shown, machine, margins), scene, partial(machine_surface, shown, machine))


def machine_surface(shown: Scene, machine: int, grid: PixelGrid, progress: Progress) -> Surface:
    """The machine's own two sides; "the rest" is grey."""
    assert shown.slice is not None
    model, pair = shown.fit.model, MulticlassStrategy("ovo", 2)
    own = plane_surface(model.expansions.only(machine), pair, shown.slice, grid, 0, None, progress)
    positive, negative = model.strategy.sides[machine]
    sides = np.array([-1 if negative is None else negative, positive])
    return replace(own, classes=sides[own.classes])
