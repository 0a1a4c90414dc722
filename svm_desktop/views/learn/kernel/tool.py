"""Keeps the five parts in step with the points, the chosen row and the model."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from svm_desktop.analysis.teaching.kernel_trick import (
    SortedMatrix,
    plane_coordinates,
    plane_position,
    sorted_matrix,
)
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.parameters import Number
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import as_array
from svm_desktop.views.learn.highlight import HighlightLayer
from svm_desktop.views.learn.kernel.feature_count import SIZES, FeatureCountPart
from svm_desktop.views.learn.kernel.model_kernel import KernelMap, KernelMapPart, MatrixPart
from svm_desktop.views.learn.kernel.points import (
    FARTHEST,
    TERMS,
    DotProductPart,
    PointFields,
    SeriesPart,
)
from svm_desktop.views.learn.tool import PlaneTool, as_flag, as_number, as_place, as_point
from svm_desktop.views.learn.tool_widgets import PartTabs, stacked

_PARTS = {
    "routes": ("Two routes", "The same number from the features of φ, and from the kernel."),
    "growth": ("Cost", "How the number of features grows, while the kernel's cost does not."),
    "series": ("Series", "The Gaussian kernel as a sum of every degree."),
    "map": ("Map", "The model's kernel around one point."),
    "matrix": ("Matrix", "The model's kernel for every pair of points."),
}
_WITH_POINTS = ("routes", "series")
_MODEL_FACTS = {"map": ("row", "near_share"), "matrix": ("within", "between")}
_NUMBERS = {**SIZES, "terms": TERMS, "gamma": Number("γ", "", (0, 1), "positive")}
_FIRST_PLACES = np.array([[0.72, 0.75], [0.88, 0.62]])
_MAP = "kernel"
_GRACE_SECONDS = 0.3


class KernelTool(PlaneTool):
    name = "kernel"
    title = "Kernel trick"
    tip = "See a kernel work with features that it never builds."
    share = 0.46
    FACTS: ClassVar = {
        "part": "“routes”, “growth”, “series”, “map” or “matrix”.",
        "picks": "How often u or v has been picked or typed.",
        "u1": "The first coordinate of u.",
        "u2": "The second coordinate of u.",
        "v1": "The first coordinate of v.",
        "v2": "The second coordinate of v.",
        "dot": "u·v.",
        "explicit": "φ(u)·φ(v), from the features themselves.",
        "kernel": "(u·v + 1)², or (u·v)² without the constant.",
        "features": "N on the Cost part.",
        "degree": "d on the Cost part.",
        "explicit_features": "The features of that N and d, the constant included.",
        "terms": "How many terms of the series are added up.",
        "series_sum": "Their sum.",
        "gaussian": "The Gaussian kernel of u and v.",
        "terms_needed": "The terms that it takes to stay within 1 % of that.",
        "row": "On the Map part, the number of the point at its centre.",
        "near_share": "On a Gaussian's Map, the share of other points with K above ½.",
        "within": "On the Matrix part, the mean K between points of one class.",
        "between": "On the Matrix part, the mean K between points of different classes.",
    }
    OPTIONS: ClassVar = {
        "part": "“routes”, “growth”, “series”, “map” or “matrix”.",
        "u": "The first point, as [x, y] in the units that the kernel sees.",
        "v": "The second point.",
        "picking": "Whether a click on the canvas places u or v.",
        "constant": "Whether the two routes lead to (u·v + 1)², and not to (u·v)².",
        "point": "The number of the point at the Map's centre, from 1.",
        "features": "N on the Cost part.",
        "degree": "d on the Cost part.",
        "terms": "How many terms of the series to add up.",
        "gamma": "The series' γ; without it, the model's.",
    }
    ELEMENTS: ClassVar = {
        "tabs": "The tabs that choose the part.",
        "points": "The fields of u and v.",
        "constant": "On Two routes, the switch between (u·v + 1)² and (u·v)².",
        "products": "On Two routes, the table of features and their products.",
        "long_way": "On Two routes, the card with φ(u)·φ(v).",
        "short_way": "On Two routes, the card with the kernel's value.",
        "features": "On Cost, the slider of N.",
        "degree": "On Cost, the slider of d.",
        "growth_chart": "On Cost, the chart.",
        "growth_summary": "On Cost, the card with the two counts.",
        "series_gamma": "On Series, the field of γ.",
        "terms": "On Series, the slider of terms.",
        "series_chart": "On Series, the chart.",
        "series_summary": "On Series, the formula and the card with the sum.",
        "map_chart": "On Map, the chart of K against distance.",
        "map_summary": "On Map, the card with the kernel's formula.",
        "matrix": "On Matrix, the picture.",
        "matrix_summary": "On Matrix, the card with the mean K.",
    }

    def build(self) -> QWidget:
        appearance, canvas, elements = self.shell.appearance, self.shell.canvas, self.elements
        self.tabs, self.fields = PartTabs(_PARTS), PointFields()
        self.dot_product = DotProductPart(appearance, elements)
        self.feature_count = FeatureCountPart(appearance, elements)
        self.series = SeriesPart(appearance, elements)
        self.kernel_map = KernelMapPart(appearance, elements)
        self.matrix, self.map = MatrixPart(appearance, elements), KernelMap()
        self.highlight = HighlightLayer(canvas.frame, canvas.appearance, 5)
        self._stack = QStackedWidget()
        for part in (
            self.dot_product,
            self.feature_count,
            self.series,
            self.kernel_map,
            self.matrix,
        ):
            self._stack.addWidget(part.widget)
        self._slot = self.workspace.jobs.slot(
            done=self._take_matrix, failed=self._show_matrix_problem
        )
        self.tabs.currentChanged.connect(self.request_refresh)
        self.dot_product.constant.toggled.connect(self.request_refresh)
        self.fields.changed.connect(self._count_pick)
        self.matrix.plot.picked.connect(self.workspace.select)
        for name, slider in {**self.feature_count.sliders, "terms": self.series.slider}.items():
            slider.moved.connect(lambda value, _, name=name: self.set_option(name, value))
        for name, field in {**self.feature_count.fields, "gamma": self.series.gamma_field}.items():
            field.entered.connect(partial(self._type, name))
            field.refused.connect(self.workspace.refused)
        self.fields.refused.connect(self.workspace.refused)
        canvas.frame.clicked.connect(self._click)
        canvas.frame.sigRangeChanged.connect(self.request_refresh)
        tabs, fields = elements.add("tabs", self.tabs), elements.add("points", self.fields)
        return stacked(tabs, fields, self._stack, grow=self._stack)

    def enter(self) -> None:
        self._shown: dict[str, object] = {}
        self._plain_view: dict[str, Any] | None = None
        self.reset()

    def reset(self) -> None:
        features = min(self.trainer.target.feature_count, 1000) or 1
        self._numbers: dict[str, float] = {"features": features, "degree": 2, "terms": 2}
        self._placed, self._picks, self._next = False, 0, 0
        self._picking = True
        self.dot_product.constant.setChecked(True)
        self.tabs.choose("routes")
        self.request_refresh()

    def refresh(self) -> None:
        part, scene = self.tabs.part, self.current_plane(flat=True)
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        self.fields.setVisible(part in _WITH_POINTS)
        self._colour_canvas(part == "map")
        self.highlight.show_points()
        for other, facts in _MODEL_FACTS.items():
            if other != part and self._shown.pop(other, None):
                self.report(dict.fromkeys(facts))
        if scene is not None:
            if not self._placed:
                self._place_points(scene)
            if part in _WITH_POINTS:
                self._highlight_points(scene)
            elif part == "map":
                self._show_map(scene)
            elif part == "matrix" and self._is_new("matrix", scene.fit):
                fit = scene.fit
                inputs = (fit.model.expansions.kernel, fit.x, fit.dataset.target)
                self._slot.start(lambda _: (fit, sorted_matrix(*inputs)), "", _GRACE_SECONDS)
        self._show_arithmetic()
        self.report({"part": part, "picks": self._picks})

    def leave(self) -> None:
        self._slot.cancel()
        self._shown, self.matrix.plot.shown = {}, None
        self.highlight.show_points()
        self.shell.canvas.maps.pop(_MAP, None)

    def set_option(self, name: str, value: Any) -> None:
        if name == "part":
            self.tabs.choose(value)
        elif name in ("u", "v"):
            self.fields.place("uv".index(name), as_place(name, value))
            self._placed = True
        elif name == "picking":
            self._picking = as_flag(name, value)
        elif name == "constant":
            self.dot_product.constant.setChecked(as_flag(name, value))
        elif name == "point":
            self.workspace.select(as_point(name, value, self.workspace.project))
        else:
            checked = _NUMBERS[name].checked(f"“{name}”", as_number(name, value))
            if name != "gamma" and value > (most := _NUMBERS[name].slider[1]):
                raise InputError(f"“{name}” must be at most {most:,}, not {value!r}.")
            self._numbers[name] = float(checked) if name == "gamma" else int(checked)
        self.refresh()

    def options(self) -> dict[str, Any]:
        state = {"part": self.tabs.part, "constant": self.dot_product.constant.isChecked()}
        points = zip("uv", self.fields.points.tolist(), strict=True) if self._placed else ()
        centre = {"point": self.facts["row"]} if "row" in self.facts else {}
        return {**state, "picking": self._picking, **dict(points), **self._numbers, **centre}

    def _type(self, name: str, value: float) -> None:
        try:
            self.set_option(name, value)
        except InputError as error:
            self.workspace.refused.emit(error)

    def _is_new(self, part: str, inputs: object) -> bool:
        new = self._shown.get(part) != inputs
        self._shown[part] = inputs
        return new

    def _show_arithmetic(self) -> None:
        points, numbers, fit = self.fields.points, self._numbers, self.trainer.fit
        gamma = numbers.get("gamma") or (1.0 if fit is None else fit.model.expansions.kernel.gamma)
        sizes, terms = (int(numbers["features"]), int(numbers["degree"])), int(numbers["terms"])
        if self._is_new("routes", (points.tolist(), self.dot_product.constant.isChecked())):
            self.report(dict(zip(("u1", "u2", "v1", "v2"), points.ravel().tolist(), strict=True)))
            self.report(self.dot_product.show(points))
        if self._is_new("growth", sizes):
            self.report(self.feature_count.show(*sizes))
        if self._is_new("series", (points.tolist(), gamma, terms)):
            self.report(self.series.show(points, gamma, terms))

    def _colour_canvas(self, by_kernel: bool) -> None:
        view = self.workspace.view
        if by_kernel and self._plain_view is None:
            self._plain_view = {"map": view.map, "layers": view.layers}
            self.shell.canvas.maps[_MAP] = self.map
            self.override_view(map=_MAP, layers=view.layers & {"legend"})
        elif not by_kernel and self._plain_view is not None:
            plain, self._plain_view = self._plain_view, None
            del self.shell.canvas.maps[_MAP]
            self.override_view(**plain)

    def _show_map(self, scene: Scene) -> None:
        fit = scene.fit
        if (at := self.selected_row(scene)) is None:
            assert scene.plane is not None
            offsets = scene.positions - np.median(scene.positions, axis=0)
            at = int(np.abs(offsets).dot(scene.plane.scales).argmin())
        row = int(fit.project.ids[at])
        self.highlight.show_points((scene.positions[at], f"point {row + 1}"))
        if self._is_new("map", (fit, row)):
            self.map.row = row
            self.shell.canvas.redraw_map()
            self.report(self.kernel_map.show(fit, at))

    def _take_matrix(self, found: tuple[Fit, SortedMatrix]) -> None:
        if self.tabs.part == "matrix":
            self.report(self.matrix.show(*found))

    def _show_matrix_problem(self, problem: SvmError) -> None:
        self.matrix.summary.set_text("There is no matrix to show", str(problem), warning=True)

    def _place_points(self, scene: Scene) -> None:
        low, high = scene.positions.min(axis=0), scene.positions.max(axis=0)
        for point, position in enumerate(low + _FIRST_PLACES * (high - low)):
            self._put(point, scene, position, decimals=1)

    def _put(self, point: int, scene: Scene, position: Floats, decimals: int) -> None:
        """Rounded, so that the arithmetic can be followed."""
        assert scene.plane is not None
        coordinates = plane_coordinates(scene.plane, position)
        size = np.abs(coordinates).max()
        digits = decimals - min(int(np.log10(size or 1)), 0)
        self.fields.place(point, coordinates.round(digits).clip(-FARTHEST, FARTHEST))
        self._placed = True

    def _highlight_points(self, scene: Scene) -> None:
        assert scene.plane is not None
        left, right, bottom, top = self.shell.canvas.frame.ranges
        positions = plane_position(scene.plane, self.fields.points)
        inside = ((positions >= [left, bottom]) & (positions <= [right, top])).all(axis=1)
        self.highlight.show_points(*((positions[at], "uv"[at]) for at in np.flatnonzero(inside)))
        unscaled = scene.fit.model.settings.scaling == "none" and scene.view.kind == "features"
        self.fields.note.setText(
            f"Type, or click the canvas to place {'uv'[self._next]}."
            + ("" if unscaled else " These are scaled values, as the kernel sees them.")
            + ("" if inside.all() else " A point lies outside the view.")
        )

    def _click(self, event: Any) -> None:
        wanted = self.active and self._picking and self.tabs.part in _WITH_POINTS
        if wanted and event.button() == Qt.MouseButton.LeftButton:
            canvas, pixel = self.shell.canvas, as_array(event.pos())
            scene, row = canvas.shown, canvas.rows.row_at(pixel)
            if scene is not None and scene.plane is not None:
                position = canvas.frame.to_positions(pixel)
                if row is not None and canvas.rows.markers is not None:
                    position = canvas.rows.markers.positions[row]
                self._put(self._next, scene, position, decimals=2)
                self._next = 1 - self._next
                self._count_pick()

    def _count_pick(self) -> None:
        self._placed = True
        self._picks += 1
        self.refresh()
