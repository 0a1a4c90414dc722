"""One model's map and scores, and the sentence that weighs the models against each other."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from svm_desktop.analysis.evaluation.held_out import FittedModel, HeldOut
from svm_desktop.analysis.evaluation.paired import paired_difference
from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.analysis.teaching.shared_plane import model_surface, shared_slice
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_percent
from svm_desktop.results.comparison import ComparedModel
from svm_desktop.results.differences import describe_difference
from svm_desktop.results.scene import Scene
from svm_desktop.views.learn.compare.charts import SHORT_NAMES
from svm_desktop.views.learn.linked_maps import MapCard, MapContent
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.text import emphasise, plain_label


class ModelCard(MapCard):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.held_out, self.training = plain_label(), plain_label(muted=True)
        emphasise(self.held_out, 1.05)
        for row, label in enumerate((self.held_out, self.training)):
            self.header.addWidget(label, row, 1, Qt.AlignmentFlag.AlignRight)

    def show_scores(self, compared: ComparedModel | None, optimistic: bool) -> None:
        if compared is None:
            self.held_out.setText("–")
            self.training.setText("")
            return
        score = format_percent(compared.held_out.accuracy)
        self.held_out.setText(f"{score} {'(optimistic)' if optimistic else 'held out'}")
        converged = compared.model.converged and compared.held_out.converged
        training = f"{format_percent(compared.training_accuracy)} on training"
        self.training.setText(training if converged else "not converged")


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
    return model_surface(model, carried, grid, progress)


def best_two_summary(scores: Mapping[str, HeldOut]) -> str:
    plan = next(iter(scores.values())).plan
    if len(scores) == 1:
        return f"Scored by {plan.title}. Keep this model, then change a setting."
    first, second = sorted(scores, key=lambda name: -scores[name].accuracy)[:2]
    difference = paired_difference(scores[first], scores[second], "accuracy")
    verdict = describe_difference(difference, SHORT_NAMES[first], SHORT_NAMES[second])
    return f"{verdict} All are scored by {plan.title}, on the same rows."
