"""One model's map and scores, and the sentence that weighs the models against each other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from svm_desktop.analysis.evaluation.cross_validation import FittedModel
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.paired import paired_difference
from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.analysis.teaching.outlines import Outline, outlines
from svm_desktop.analysis.teaching.shared_plane import model_surface, shared_slice
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_percent, format_seconds
from svm_desktop.results.comparison import ComparedModel
from svm_desktop.results.differences import describe_difference
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Layer, as_polygon
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.compare.charts import SHORT_NAMES
from svm_desktop.views.learn.linked_maps import MapCard, MapContent, SmallMap
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import STRETCH, hbox
from svm_desktop.views.widgets.text import emphasise, plain_label, tooltip

_UNDER_THE_BOUNDARY, _OVER_THE_POINTS = -35, 5
_TIME_TIP = "The quickest of a few fits to all the points, from scratch, on this computer."


@dataclass(frozen=True, eq=False)
class OutlinedSurface(Surface):
    outlines: Sequence[Outline] = ()


class OutlineLayer(Layer):
    """A Gaussian's ellipses, in its class's colour, or a tree's cuts."""

    def __init__(self, view: SmallMap) -> None:
        super().__init__(view.frame, view.appearance, _UNDER_THE_BOUNDARY)
        self._view = view
        view.drawn.connect(self._follow)

    @property
    def outlines(self) -> Sequence[Outline]:
        surface = self._view.surface
        return surface.outlines if isinstance(surface, OutlinedSurface) else ()

    def draw(self, painter: QPainter) -> None:
        if self._view.drawn_for is None:
            return
        theme, colours = self.theme, self._view.drawn_for[0].scene.fit.class_colours
        for outline in self.outlines:
            if outline.code is None:
                painter.setPen(QPen(mix(theme.base, theme.text, 0.45), 1))
            else:
                painter.setPen(QPen(mix(class_colour(colours[outline.code]), theme.text, 0.35), 2))
            painter.drawPolyline(as_polygon(self.frame.to_pixels(outline.points)))

    def _follow(self) -> None:
        of_classes = any(outline.code is not None for outline in self.outlines)
        self.setZValue(_OVER_THE_POINTS if of_classes else _UNDER_THE_BOUNDARY)
        self.update()


class ModelCard(MapCard):
    def __init__(self, appearance: Appearance, elements: Elements) -> None:
        super().__init__(appearance)
        self.held_out, self.training = plain_label(), plain_label(muted=True)
        self.time = plain_label(muted=True)
        self.time.setToolTip(tooltip(_TIME_TIP))
        self.outline_layer = OutlineLayer(self.map)
        emphasise(self.held_out, 1.05)
        self.header.addWidget(elements.add("scores", self.held_out), 0, 1)
        self.header.addWidget(self.subtitle, 1, 0, 1, 2)
        self.held_out.setAlignment(Qt.AlignmentFlag.AlignRight)
        training, time = elements.add("training", self.training), elements.add("times", self.time)
        self.header.addLayout(hbox(training, STRETCH, time), 2, 0, 1, 2)

    def show_scores(self, compared: ComparedModel | None, optimistic: bool) -> None:
        if compared is None:
            self.held_out.setText("–")
            self.training.setText("")
            self.time.setText("")
            return
        score = format_percent(compared.held_out.accuracy)
        converged = compared.model.converged and compared.held_out.converged
        kind = "(optimistic)" if optimistic else "held out"
        self.held_out.setText(f"{score} {kind if converged else '(not converged)'}")
        self.training.setText(f"{format_percent(compared.training_accuracy)} on training")
        self.time.setText(f"trains in {format_seconds(compared.seconds)}")


def model_content(shown: Scene, compared: ComparedModel) -> MapContent:
    model, fit = compared.model, shown.fit
    assert fit.rows is not None
    roles = np.full(fit.x.shape[0], Role.OUTSIDE, dtype=np.intp)  # Rings would hide so small a map.
    scene = replace(shown, rows=replace(fit.rows, wrong=compared.wrong), roles=roles)
    if shown.is_slice:
        scene = replace(scene, view=replace(shown.view, layers=shown.view.layers - {"margins"}))
    return MapContent((shown, compared), scene, partial(_draw, shown, model))


def _draw(shown: Scene, model: FittedModel, grid: PixelGrid, progress: Progress) -> Surface:
    sliced, fit = shown.columns or shown.plane, shown.fit
    assert sliced is not None
    carried = shared_slice(sliced, fit.model, model, fit.dataset.features)
    surface = model_surface(model, carried, grid, progress)
    parts = {field.name: getattr(surface, field.name) for field in fields(Surface)}
    return OutlinedSurface(**parts, outlines=outlines(model, carried, grid))


def best_two_summary(scores: Mapping[str, HeldOut]) -> str:
    plan = next(iter(scores.values())).plan
    if len(scores) == 1:
        return f"Scored by {plan.title}. Keep this model, then change a setting."
    first, second = sorted(scores, key=lambda name: -scores[name].accuracy)[:2]
    difference = paired_difference(scores[first], scores[second], "accuracy")
    verdict = describe_difference(difference, SHORT_NAMES[first], SHORT_NAMES[second])
    return f"{verdict} All are scored by {plan.title}, on the same points."
