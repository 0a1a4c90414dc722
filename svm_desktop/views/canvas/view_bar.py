"""The strip above the canvas that chooses what it shows, and says how far to trust it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMenu, QToolButton, QWidget

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.outputs import tube_radius
from svm_desktop.analysis.picture.terms import CURVE, TERMS, Terms
from svm_desktop.contracts.wording import format_percent, quoted_names, typeset_number
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project.state import Project
from svm_desktop.project.view import LAYERS, ViewSettings, marks_of, view_kinds
from svm_desktop.results.row_labels import shows_classes
from svm_desktop.results.scene import RegressionScene, Scene, machine_labels
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.geometry_layer import missing_geometry
from svm_desktop.views.canvas.maps import maps_for
from svm_desktop.views.widgets.buttons import check_box, text_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, captioned, hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe, plain_label
from svm_desktop.views.widgets.throttle import Throttle

_ALL_MARGINS = (None, "All margins")
_NARROW_IN_LINES = 50


class CompactChoice(ComboBox):
    """As wide as what is chosen, so that the bar stays on one line."""

    def __init__(self, name: str, tip: str, options: Iterable[tuple[Any, str]] = ()) -> None:
        super().__init__(name, tip, options)
        self.currentTextChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        metrics, hint = self.fontMetrics(), super().sizeHint()
        hint.setWidth(
            min(metrics.horizontalAdvance(self.currentText()) + 32, 14 * metrics.height())
        )
        return hint

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class ViewBar(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, self._workspace = canvas, canvas.workspace
        self._axes_listed: object = None
        self._colours_listed: tuple[pd.Index, ColumnRoles, str] | None = None
        self._component_count = 0
        self._stand_in_note: str | None = None
        self._stand_in_coloured = False
        self._machines_listed: object = ()
        self._terms: Terms | None = None
        self.kind = CompactChoice("View", "")
        self.across = CompactChoice("Across", "What the horizontal axis shows.")
        self.up = CompactChoice("Up", "What the vertical axis shows.")
        self.machine = CompactChoice("Margins", "Whose margins and support vectors are shown.")
        self.map = CompactChoice("Map", "What the background shows.")
        self.colour = CompactChoice(
            "Colour", "The column that colours the points. Their shapes still show the classes."
        )
        self.layers = QMenu("&Layers", self)
        self.note = ElidedLabel(muted=True)
        self.note_below = plain_label(muted=True, wrap=True)
        self._note_text = ""
        self._captioned = {
            choice: captioned(caption, choice)
            for choice, caption in ((self.across, "x"), (self.up, "y"), (self.colour, "colour"))
        }
        self._flow, self._foot = FlowLayout(), QHBoxLayout()
        self._first = hbox(self.kind, spacing=6)
        self._layers_button = text_button("Layers ", flat=True)
        self.marks = check_box("Marks", "")
        self.marks.clicked.connect(self._show_marks)
        self._lay_out()
        self.kind.chosen.connect(lambda kind: self._workspace.set_view(kind=kind))
        self.across.chosen.connect(partial(self._set_axis, 0))
        self.up.chosen.connect(partial(self._set_axis, 1))
        self.colour.chosen.connect(lambda column: self._workspace.set_view(colour=column))
        self.machine.chosen.connect(lambda sides: self._workspace.set_view(machine=sides))
        self.map.chosen.connect(lambda name: self._workspace.set_view(map=name))
        self._throttle = Throttle(self._refresh, self, 120)
        canvas.changed.connect(self._follow_canvas)

    def add_button(self, action: QAction) -> None:
        button = QToolButton(autoRaise=True)
        button.setDefaultAction(action)
        button.setAccessibleName(action.iconText())
        self._foot.addWidget(button)

    def add_choice(self, choice: QWidget) -> None:
        """Next to the kind of view, for a plot that stands in for the canvas."""
        self._first.addWidget(choice)

    def show_stand_in(self, note: str | None, coloured: bool) -> None:
        """With a `note`, the canvas's own controls give way, but for the colour if it applies."""
        if (note, coloured) != (self._stand_in_note, self._stand_in_coloured):
            self._stand_in_note, self._stand_in_coloured = note, coloured
            self._refresh()

    def add_tools(self, strip: QWidget) -> None:
        """At the right end of the choices, or on a line of its own where there is no room."""
        self._flow.addWidget(strip)
        self._flow.setAlignment(strip, Qt.AlignmentFlag.AlignRight)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_note(self._note_text)

    def _show_note(self, text: str) -> None:
        """In a narrow bar it gets lines of its own, where beside the buttons it would be cut."""
        self._note_text = text
        is_narrow = self.width() < _NARROW_IN_LINES * self.fontMetrics().height()
        self.note.set_text("" if is_narrow else text)
        self.note_below.setText(text)
        self.note_below.setVisible(is_narrow and bool(text))

    def _lay_out(self) -> None:
        for name, title in LAYERS.items():
            action = self.layers.addAction(title)
            action.setCheckable(True)
            action.setData(name)
            action.triggered.connect(partial(self._toggle_layer, name))
        button = self._layers_button
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(self.layers)
        describe(button, "Layers", "Choose what is drawn over the map.")
        first = QWidget()
        first.setLayout(self._first)
        for widget in (first, *self._captioned.values(), self.machine):
            self._flow.addWidget(widget)
        self._foot.addWidget(self.note, 1)
        self._foot.addWidget(self.marks)
        self._foot.addWidget(self.map)
        self._foot.addWidget(button)
        vbox(self._flow, self._foot, self.note_below, parent=self, spacing=2, margins=(4, 4, 0, 2))

    def _set_axis(self, axis: int, chosen: str | int) -> None:
        """Choosing what the other axis shows swaps the two."""
        view = self._canvas.view
        pair = list(self._axes(view))
        if pair[1 - axis] == chosen:
            pair[1 - axis] = pair[axis]
        pair[axis] = chosen
        if view.along_columns:
            self._workspace.set_view(x=pair[0], y=pair[1])
        else:
            self._workspace.set_view(components=tuple(pair))

    def _axes(self, view: ViewSettings) -> tuple[str | int | None, ...]:
        if view.along_columns:
            return view.x, view.y
        return view.components if max(view.components) < self._component_count else (0, 1)

    def _toggle_layer(self, name: str, *_: object) -> None:
        self._workspace.set_view(layers=self._workspace.view.layers ^ {name})

    def _show_marks(self, shown: bool) -> None:
        layers, marks = self._workspace.view.layers, marks_of(self._workspace.project)
        self._workspace.set_view(layers=layers | marks if shown else layers - marks)

    def _follow_canvas(self) -> None:
        """A drag changes the canvas four times in each frame, and this bar hardly at all."""
        if QApplication.mouseButtons() and self._workspace.in_gesture:
            self._throttle.request()
        else:
            self._refresh()

    def _refresh(self) -> None:
        canvas = self._canvas
        view, scene, project = canvas.view, canvas.shown, canvas.source.target
        on_canvas = self._stand_in_note is None
        view = view if on_canvas else self._workspace.view
        self.kind.set_options(view_kinds(project).items())
        self.kind.set_value(view.kind)
        self._list_axes(view, scene, project)
        self._list_colours(view, project, on_canvas or self._stand_in_coloured)
        self._layers_button.setVisible(on_canvas)
        self.marks.setVisible(on_canvas and project.is_imported)
        self.marks.setChecked(marks_of(project) <= view.layers)
        has_tube = project.has_numeric_target and view.kind in (CURVE, "margin")
        self.map.setVisible(on_canvas and not has_tube)
        maps = maps_for(project.settings.task, canvas.maps)
        self.map.set_options((name, style.title) for name, style in maps.items())
        self.map.set_value(canvas.map_name(project, view))
        self._use_terms(TERMS[project.settings.task])
        for action in self.layers.actions():
            if action.data() in LAYERS:
                action.setChecked(action.data() in view.layers)
        self.machine.setVisible(
            on_canvas and project.settings.has_classes and len(project.palette) > 2
        )
        self.machine.setEnabled(scene is not None and len(scene.fit.model.classes) > 2)
        self._list_machines(scene)
        if self._stand_in_note is not None or scene is None:
            self._show_note(self._stand_in_note or "")
        else:
            self._show_note(missing_geometry(scene) or _unused_note(scene) or _trust_note(scene))

    def _use_terms(self, terms: Terms) -> None:
        if terms is not self._terms:
            self._terms = terms
            describe(self.kind, "View", terms.view_tip)
            describe(self.marks, "Marks", terms.marks_tip)
            for action in self.layers.actions():
                if (name := action.data()) in LAYERS:
                    action.setVisible(name in terms.layers)
                    action.setText(terms.layers.get(name, LAYERS[name]))

    def _list_axes(self, view: ViewSettings, scene: Scene | None, project: Project) -> None:
        if scene is not None:
            self._component_count = scene.component_count
        features, count = project.single_features, self._component_count
        listed = features if view.along_columns else count
        if listed != self._axes_listed:
            self._axes_listed = listed
            components = [(at, f"PC {at + 1}") for at in range(count)]
            for choice in (self.across, self.up):
                named = zip(features, features, strict=True)
                choice.set_options(named if view.along_columns else components)
        has_choice = project.is_imported or len(features) > 2 or view.kind == CURVE
        offered = (view.along_columns and has_choice) or (view.kind == "principal" and count > 2)
        for choice, value in zip((self.across, self.up), self._axes(view), strict=True):
            fixed = view.kind == CURVE and (choice is self.up or len(features) == 1)
            self._captioned[choice].setVisible(offered and value is not None and not fixed)
            choice.set_value(value)

    def _list_colours(self, view: ViewSettings, project: Project, applies: bool) -> None:
        columns, roles = project.table.columns, project.roles
        listed = self._colours_listed
        plain = "class" if shows_classes(project) else "none"
        if project.has_numeric_target and view.kind != CURVE:
            plain = roles.label or plain
        if listed is None or listed[1:] != (roles, plain) or not listed[0].equals(columns):
            self._colours_listed = (columns, roles, plain)
            # What the model does not see comes first: a batch is seldom a feature.
            features = set(roles.features)
            others = [
                name for name in columns.tolist() if name not in features and name != roles.label
            ]
            names = [*others, *project.single_features]
            self.colour.set_options([(None, plain), *zip(names, names, strict=True)])
        offered = applies and (len(columns) > 3 or view.colour is not None)
        self._captioned[self.colour].setVisible(offered)
        self.colour.set_value(view.colour)

    def _list_machines(self, scene: Scene | None) -> None:
        model = None if scene is None else scene.fit.model
        listing = (model.classes.tolist(), model.strategy) if model and len(model.classes) else None
        if listing != self._machines_listed:
            self._machines_listed = listing
            names = [] if model is None else machine_titles(model)
            self.machine.set_options([_ALL_MARGINS, *names])
        chosen = None if scene is None else scene.machine
        self.machine.setCurrentIndex(
            0 if chosen is None else min(chosen + 1, self.machine.count() - 1)
        )


def machine_titles(model: Model) -> list[tuple[object, str]]:
    return [(sides, model.machine_name(at)) for at, sides in enumerate(machine_labels(model))]


def _unused_note(scene: Scene) -> str:
    preparation = scene.fit.model.preparation
    if scene.columns is None or not scene.fit.model.settings.steps:
        return ""
    names = [axis.name for axis in scene.columns.axes if axis.name is not None]
    unused = [name for name in names if name not in preparation.needed]
    return f"After its steps, the model does not use {quoted_names(unused)}." if unused else ""


def _trust_note(scene: Scene) -> str:
    if isinstance(scene, RegressionScene):
        return _regression_note(scene)
    if scene.slice is None:
        return "This view is exact: each point is drawn on the side where the model puts it."
    if scene.exact or scene.agreement is None:
        return ""
    share = format_percent(scene.agreement)
    note = f"{share} of points lie in their predicted region."
    return _with_hint(scene, note, scene.misleads)


def _regression_note(scene: RegressionScene) -> str:
    model = scene.fit.model
    if not scene.is_slice and not scene.has_band:
        return ""
    if not scene.is_slice:
        tube = f"The tube is the prediction ± {typeset_number(tube_radius(model), 3)}."
        if not len(model.support):
            return f"{tube} It holds every point, so the model is flat. Lower ε."
        return tube + " Residuals of training points are not held out." * (scene.slice is None)
    if scene.misplacement is None or scene.rows is None:
        return ""
    gap = typeset_number(float(f"{scene.misplacement:.2g}"))
    note = f"This slice misses real predictions by about {gap}."
    return _with_hint(scene, note, scene.misleads)


def _with_hint(scene: Scene, note: str, misleading: bool) -> str:
    if scene.view.kind == "principal":
        return f"{note} Try the {scene.terms.views['margin'].lower()}." if misleading else note
    held = scene.view.held_row
    return f"{note} Other features {'are typical' if held is None else f'as in row {held + 1}'}."
