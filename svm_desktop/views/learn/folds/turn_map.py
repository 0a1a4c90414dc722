"""One turn of cross-validation as a map: its own model, with the held-out points on top."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.analysis.teaching.fold_turns import Turn
from svm_desktop.analysis.teaching.shared_plane import model_surface, shared_slice
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Layer
from svm_desktop.views.canvas.legend import legend_entries
from svm_desktop.views.canvas.markers import markers_for
from svm_desktop.views.canvas.model_key import Key
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.class_styles import class_colour, class_marker
from svm_desktop.views.learn.linked_maps import LinkedMaps, MapCard, MapContent
from svm_desktop.views.theme import Appearance
from svm_desktop.workspace.workspace import Workspace

_LAYERS = frozenset({"boundary", "legend"})
_FEW_POINTS = 50


class HeldOutLayer(Layer):
    """Large and hollow, with a cross on each that the model gets wrong."""

    points: tuple[Floats, Ints, Bools] | None = None

    def draw(self, painter: QPainter) -> None:
        if self.points is None:
            return
        positions, colours, right = self.points
        pixels = self.frame.to_pixels(positions).clip(-1e5, 1e5)
        radius = round(painter.fontMetrics().height() / (2.8 if len(pixels) < _FEW_POINTS else 5))
        painter.setBrush(QColor(self.theme.base))
        for pixel, colour in zip(pixels.tolist(), colours.tolist(), strict=True):
            painter.setPen(QPen(class_colour(colour), radius / 2.6))
            painter.drawPath(class_marker(colour, radius).translated(QPointF(*pixel)))
        draw_sprites(painter, Sprite("wrong", radius=radius + 1), pixels[~right], self.theme)


class TurnMap(LinkedMaps):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        self.card = MapCard(appearance)
        super().__init__(workspace, [self.card])
        self.card.subtitle.hide()
        self.held_out = HeldOutLayer(self.card.map.frame, appearance, 5)

    def show_turn(self, shown: Scene, turn: Turn, tested: bool) -> None:
        """Until it is `tested`, the held-out points are missing, as they are for the model."""
        scene = replace(shown, view=replace(shown.view, layers=_LAYERS), machine=None)
        project, view = shown.fit.project, self.card.map
        self.show_content(self.card, MapContent((shown, turn), scene, partial(_map, shown, turn)))
        markers = markers_for(project, scene.view, scene)
        trained = np.isin(np.arange(len(markers.ids)), turn.train)[:, None]
        positions = np.where(trained, markers.positions, np.nan)
        view.rows.show_rows(replace(markers, positions=positions), self._workspace.selection)
        points = (markers.positions[turn.test], markers.colours[turn.test], turn.right)
        self.held_out.points = points if tested else None
        self.held_out.update()
        keys = [
            Key(Sprite("line"), "boundary", "It is learned from the solid points."),
            Key(Sprite("hollow", -1), "held out", "This model never saw it.", tested),
            Key(Sprite("wrong", radius=3.5), "misclassified", "Held out, and wrong.", tested),
        ]
        view.legend.show_entries(legend_entries(project, markers, _LAYERS), keys)
        text = f"Trained on {counted(len(turn.train), 'point')}"
        if tested:
            text += f"; right on {turn.right.sum():,} of the {len(turn.test):,} held out"
        self.card.name(text + ("" if turn.model.converged else "; not converged"), "")


def _map(shown: Scene, turn: Turn, grid: PixelGrid, progress: Progress) -> Surface:
    sliced, fit = shown.columns or shown.plane, shown.fit
    assert sliced is not None
    carried = shared_slice(sliced, fit.model, turn.model, fit.dataset.features)
    surface = model_surface(turn.model, carried, grid, progress)
    # Along an order, an early turn may lack a class.
    codes = np.array(list(map(fit.model.classes.tolist().index, turn.model.classes.tolist())))
    return replace(surface, classes=codes[surface.classes])
