"""Lifts the rows of the shown model, and keeps the 3-D view in step with the canvas."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.picture.planes import spread_rows
from svm_desktop.analysis.teaching.lift import lifted_plane
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Number
from svm_desktop.contracts.wording import counted, format_number
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project
from svm_desktop.project.state import Project
from svm_desktop.project.view import numeric_features
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.legend import legend_entries
from svm_desktop.views.canvas.markers import markers_for
from svm_desktop.views.learn.lift.space import Camera, FeatureSpaceView, LiftedRows
from svm_desktop.views.learn.quick_fixes import sample_fix, setting_fix
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool, as_flag, as_number
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.slider import ParameterSlider
from svm_desktop.views.widgets.text import describe, plain_label

_SQUARE: dict[str, Any] = {
    "kernel": "poly",
    "degree": 2,
    "gamma": 1.0,
    "coef0": 0.0,
    "scaling": "standard",
}
_PERCENT = Number("Rise", "From the flat picture, left, to feature space.", (0, 100), "whole")
_MOST_DRAWN = 2000
_MANY_ERRORS = 0.15
_RISE_MILLISECONDS = 2200


class LiftTool(TeachingTool):
    name = "lift"
    title = "Feature space"
    tip = "Lift a ring of points until a flat plane can cut it off."
    share = 0.58
    FACTS: ClassVar = {
        "rise": "How far the points have risen: 0 is flat, 1 is feature space.",
        "turned": "The degrees through which the view has been turned by hand.",
        "edge_on": "Whether the risen plane is seen from its edge, as a line.",
        "w1": "The plane's weight of x₁².",
        "w2": "The plane's weight of x₂².",
        "w3": "The plane's weight of √2 x₁x₂.",
        "b": "The plane's constant term.",
        "errors": "The training points on the wrong side of the plane.",
    }
    OPTIONS: ClassVar = {
        "rise": "From 0, flat, to 1, feature space.",
        "planes": "Whether the plane and its margins show.",
        "height": "Whether one upright axis, x₁² + x₂², is drawn in place of the three features.",
        "turn": "The view's angle around the upright axis, in degrees.",
        "tilt": "The view's angle above the floor, in degrees.",
    }
    ELEMENTS: ClassVar = {
        "lift": "The button that plays the rise.",
        "rise": "The slider from the flat picture to feature space.",
        "planes": "The switch for the plane and its margins.",
        "edge_on": "The button that looks along the plane.",
        "space": "The 3-D picture.",
        "summary": "The card with the plane's formula.",
    }

    def build(self) -> QWidget:
        self.view = FeatureSpaceView(self.shell.appearance)
        self.summary = SummaryCard(self.shell.appearance)
        self.layer = self.view.layer
        self.slider = ParameterSlider(_PERCENT)
        describe(self.slider, _PERCENT.symbol, _PERCENT.help)
        self.planes = check_box("Plane", "Show the model's plane and margins.", True, self._show)
        self.motion = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self.motion.setDuration(_RISE_MILLISECONDS)
        self.motion.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.motion.valueChanged.connect(self._set_rise)
        self.slider.moved.connect(lambda percent, _: self.set_option("rise", percent / 100))
        self.view.turned.connect(self._count_turn)
        self.view.picked.connect(self.workspace.select)
        self.shell.canvas.renderer.scene_changed.connect(self.refresh)
        lift = push_button("Lift", "Watch the points rise from the plane.", self.motion.start)
        edge_on = push_button("Edge on", "Look along the plane.", self._look_along)
        add, ends = self.elements.add, (plain_label("flat"), plain_label("lifted"))
        rise = add("rise", hbox(ends[0], self.slider, ends[1], grow=self.slider))
        space = add("space", self.view, grow=self.view)
        bar = hbox(
            add("lift", lift), rise, add("planes", self.planes), add("edge_on", edge_on), grow=rise
        )
        return stacked(bar, space, add("summary", self.summary), grow=space)

    def example(self) -> QuickFix:
        rings = partial(generated_project, "circles", noise=0.09)
        return sample_fix("Try it on a ring", rings, **_SQUARE)

    def blocker(self) -> Blocker | None:
        project, view = self.trainer.target, self.workspace.view
        features, settings = project.roles.features, project.settings
        fixes = [self.example()]
        if len(features) != 2 or len(numeric_features(project)) != 2:
            if view.x and view.y and {view.x, view.y} <= {*numeric_features(project)}:
                pair = partial(self._two_columns, view.x, view.y)
                title = "Try it on the two plotted columns"
                fixes.insert(0, sample_fix(title, pair, **_SQUARE, C=1.0))
            numeric = project.feature_count - len(features) + len(numeric_features(project))
            numeric += project.feature_count > len(features)  # The packed column itself.
            return Blocker(
                "Only two numeric features lift into three dimensions, which can be drawn. This "
                f"model has {counted(project.feature_count, 'feature')}, "
                f"{numeric:,} of them numeric.",
                tuple(fixes),
            )
        if settings.steps:
            bare = setting_fix(self.workspace, "Remove the steps", steps=())
            text = "The lift starts from the two columns themselves, and this model has steps."
            return Blocker(text, (bare, *fixes))
        if (settings.kernel, settings.degree, settings.coef0) != ("poly", 2, 0):
            return Blocker(
                "The feature space that can be drawn is that of the polynomial kernel with d = 2 "
                "and r = 0; this model's is another.",
                (
                    setting_fix(self.workspace, "Use that kernel, on centred data", **_SQUARE),
                    *fixes,
                ),
            )
        return None

    def enter(self) -> None:
        self._scene: Scene | None = None
        self.layer.lifted = None
        self.override_view(equal_axes=True)
        self.reset()

    def reset(self) -> None:
        self._turned, self.layer.by_height = 0.0, False
        self.motion.stop()
        self.view.reset()
        self.planes.setChecked(True)
        self._set_rise(1.0)

    def refresh(self) -> None:
        if not self.active:
            return
        self.choose_one_machine()
        scene = self.shell.canvas.shown
        if scene is not None and scene is not self._scene and self._can_lift(scene):
            self._scene = scene
            self._lift(scene)
        if (lifted := self.layer.lifted) is not None:
            self.layer.selected = np.isin(lifted.markers.ids[lifted.rows], self.workspace.selection)
        self._show()

    def leave(self) -> None:
        self.motion.stop()
        self._scene = self.layer.lifted = None

    def set_option(self, name: str, value: Any) -> None:
        if name == "planes":
            self.planes.setChecked(as_flag(name, value))
        elif name == "height":
            self.layer.by_height = as_flag(name, value)
            self._show()
        elif name == "rise":
            if not 0 <= as_number(name, value) <= 1:
                raise InputError(f"“rise” must be from 0 to 1, not {value!r}.")
            self.motion.stop()
            self._set_rise(float(value))
        else:
            angles = {name: as_number(name, value)}
            self._look(replace(self.layer.camera, **angles).moved(0, 0))

    def options(self) -> dict[str, Any]:
        camera = self.layer.camera
        angles = {"turn": round(camera.turn, 2), "tilt": round(camera.tilt, 2)}
        switches = {"planes": self.planes.isChecked(), "height": self.layer.by_height}
        return {"rise": round(self.layer.rise, 3), **switches, **angles}

    def _two_columns(self, *names: str) -> Project:
        project = edits.set_features(self.workspace.project, names)
        source = replace(project.source, name=f"two columns of {project.source.name}")
        return replace(project, source=source)

    def _can_lift(self, scene: Scene) -> bool:
        """The canvas may still show the model from before the kernel was changed."""
        kernel = scene.fit.model.expansions.kernel
        square = (kernel.name, kernel.degree, kernel.coef0) == ("poly", 2, 0)
        return square and scene.machine is not None and scene.fit.x.shape[1] == 2

    def _lift(self, scene: Scene) -> None:
        fit, machine = scene.fit, scene.machine or 0
        cut, rows = (
            lifted_plane(fit.model.expansions, machine),
            spread_rows(len(fit.x), _MOST_DRAWN),
        )
        markers = markers_for(fit.project, scene.view, scene)
        reach = float(np.hypot(*fit.x[rows].T).max()) * 1.02 or 1.0
        self.layer.lifted = LiftedRows(markers, rows, fit.x[rows], cut, reach)
        self.view.legend.show_entries(legend_entries(fit.project, markers, scene.view.layers))
        positive, negative = fit.model.strategy.sides[machine]
        codes = fit.dataset.target
        trained_on = codes >= 0 if negative is None else np.isin(codes, (positive, negative))
        errors = int(((cut.values(fit.x) > 0) != (codes == positive))[trained_on].sum())
        terms = zip([*cut.w, cut.b], (" x₁²", " x₂²", " · √2 x₁x₂", ""), strict=True)
        formula = " + ".join(f"{format_number(weight, 3)}{name}" for weight, name in terms)
        scaled = "" if fit.model.settings.scaling == "none" else ", centred and scaled"
        first, second = fit.model.preparation.schema.numeric
        named = f" x₁ and x₂ are “{first}” and “{second}”{scaled}."
        named = "" if (first, second, scaled) == ("x₁", "x₂", "") else named
        drawn = f" {len(rows):,} of the points are drawn." if len(rows) < len(fit.x) else ""
        folded = " x and −x lift to one place, so this suits rings around the origin."
        hint = folded if errors > _MANY_ERRORS * trained_on.sum() else ""
        self.summary.set_text(
            f"f = {formula}".replace("+ -", "− ").replace("= -", "= −"),
            f"The curve on the canvas is a flat plane here, with {counted(errors, 'point')} on "
            f"its wrong side.{named} Drag to turn.{hint}{drawn}",
        )
        weights = dict(zip(("w1", "w2", "w3"), cut.w.tolist(), strict=True))
        self.report({**weights, "b": float(cut.b), "errors": errors})

    def _set_rise(self, rise: float) -> None:
        self.layer.rise = rise
        self.slider.show_value(rise * 100)
        self._show()

    def _count_turn(self, degrees: float) -> None:
        self._turned += degrees
        self._show()

    def _look_along(self) -> None:
        if self.layer.lifted is not None:
            self.set_option("rise", 1.0)
            self._look(self.layer.camera.along(self.layer.lifted.normal))

    def _look(self, camera: Camera) -> None:
        self.layer.camera = camera
        self._show()

    def _show(self) -> None:
        layer = self.layer
        layer.planes = self.planes.isChecked()
        layer.update()
        risen = layer.lifted if layer.rise == 1 else None
        edge_on = risen is not None and layer.camera.sees_edge(risen.normal)
        self.report({"rise": layer.rise, "turned": self._turned, "edge_on": edge_on})
