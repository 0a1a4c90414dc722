"""The strip above the canvas that chooses what it shows, and says how far to trust it."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.wording import format_percent
from svm_desktop.project.view import LAYERS, VIEW_KINDS, numeric_features
from svm_desktop.results.scene import Scene, machine_labels
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.geometry_layer import missing_geometry
from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, captioned, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe

_MISLEADING = 0.8
_ALL_MARGINS = (None, "All margins")


class ViewBar(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, self._workspace = canvas, canvas.workspace
        self._listed: object = None
        self._machines_listed: object = ()
        self.kind = ComboBox(
            "View",
            "Every view draws the real model. The feature plane cuts it along two columns, the "
            "principal plane where the rows spread most. The margin view puts f across, so that "
            "each row is on its true side.",
            VIEW_KINDS.items(),
        )
        self.across = ComboBox("Across", "The column on the horizontal axis.")
        self.up = ComboBox("Up", "The column on the vertical axis.")
        self.machine = ComboBox("Margins", "Whose margins and support vectors are shown.")
        self.map = ComboBox("Map", "What the background shows.")
        self.layers = QMenu("&Layers", self)
        self.note = ElidedLabel(muted=True)
        self._captioned = {
            choice: captioned(caption, choice)
            for choice, caption in ((self.across, "x"), (self.up, "y"))
        }
        for choice in (self.kind, self.across, self.up, self.machine, self.map):
            choice.fit_to_contents()
        self._flow, self._foot = FlowLayout(), QHBoxLayout()
        self._lay_out()
        self.kind.chosen.connect(lambda kind: self._workspace.set_view(kind=kind))
        self.across.chosen.connect(partial(self._set_axis, "x", "y"))
        self.up.chosen.connect(partial(self._set_axis, "y", "x"))
        self.machine.chosen.connect(lambda sides: self._workspace.set_view(machine=sides))
        self.map.chosen.connect(lambda name: self._workspace.set_view(map=name))
        canvas.changed.connect(self._refresh)

    def add_button(self, action: QAction) -> None:
        button = QToolButton(autoRaise=True)
        button.setDefaultAction(action)
        button.setAccessibleName(action.iconText())
        self._foot.addWidget(button)

    def add_tools(self, strip: QWidget) -> None:
        """At the right end of the choices, or on a line of its own where there is no room."""
        self._flow.addWidget(strip)
        self._flow.setAlignment(strip, Qt.AlignmentFlag.AlignRight)

    def _lay_out(self) -> None:
        for name, title in LAYERS.items():
            action = self.layers.addAction(title)
            action.setCheckable(True)
            action.setData(name)
            action.triggered.connect(partial(self._toggle_layer, name))
        button = text_button("Layers ", flat=True)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(self.layers)
        describe(button, "Layers", "Choose what is drawn over the map.")
        for widget in (self.kind, *self._captioned.values(), self.machine, self.map):
            self._flow.addWidget(widget)
        self._foot.addWidget(self.note, 1)
        self._foot.addWidget(button)
        vbox(self._flow, self._foot, parent=self, spacing=0, margins=(4, 4, 0, 0))

    def _set_axis(self, axis: str, other: str, column: str) -> None:
        view, changes = self._workspace.view, {axis: column}
        if getattr(view, other) == column:
            changes[other] = getattr(view, axis)
        self._workspace.set_view(**changes)

    def _toggle_layer(self, name: str, *_: object) -> None:
        self._workspace.set_view(layers=self._workspace.view.layers ^ {name})

    def _refresh(self) -> None:
        canvas = self._canvas
        view, scene, project = canvas.view, canvas.shown, canvas.source.target
        if self._listed != (self._workspace.document, project.roles):
            self._listed = (self._workspace.document, project.roles)
            for choice in self._captioned:
                choice.set_options((name, name) for name in numeric_features(project))
        for (choice, holder), column in zip(self._captioned.items(), (view.x, view.y), strict=True):
            holder.setVisible(view.kind == "features" and column is not None)
            choice.set_value(column)
        self.kind.set_value(view.kind)
        self.map.set_options((name, style.title) for name, style in canvas.maps.items())
        self.map.set_value(view.map if view.map in canvas.maps else "regions")
        for action in self.layers.actions():
            if action.data() in LAYERS:
                action.setChecked(action.data() in view.layers)
        self.machine.setVisible(len(project.palette) > 2)
        self.machine.setEnabled(scene is not None and len(scene.fit.model.classes) > 2)
        self._list_machines(scene)
        self.note.set_text("" if scene is None else missing_geometry(scene) or _trust_note(scene))

    def _list_machines(self, scene: Scene | None) -> None:
        model = None if scene is None else scene.fit.model
        listing = None if model is None else (model.classes.tolist(), model.strategy)
        if listing != self._machines_listed:
            self._machines_listed = listing
            names = [] if model is None else _machine_titles(model)
            self.machine.set_options([_ALL_MARGINS, *names])
        chosen = None if scene is None else scene.machine
        self.machine.setCurrentIndex(0 if chosen is None else chosen + 1)


def _machine_titles(model: Model) -> list[tuple[object, str]]:
    return [(sides, model.machine_name(at)) for at, sides in enumerate(machine_labels(model))]


def _trust_note(scene: Scene) -> str:
    if scene.plane is None:
        return "Every row is on the side where this machine puts it, whatever the dimension."
    if scene.exact:
        return "This plane holds every feature, so the picture is exact."
    if scene.agreement is None:
        return ""
    share = format_percent(scene.agreement)
    note = f"A slice of the model: {share} of rows lie on their predicted colour."
    if scene.view.kind == "principal":
        return f"{note} Try the margin view." if scene.agreement < _MISLEADING else note
    held = scene.view.held_row
    return f"{note} Other features {'are typical' if held is None else f'as in row {held + 1}'}."
