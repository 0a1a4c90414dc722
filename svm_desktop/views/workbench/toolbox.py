"""The mouse tools, where each applies, and the class or the target that new rows get."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from itertools import count
from string import ascii_uppercase

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QInputDialog, QWidget

from svm_desktop.analysis.picture.terms import CURVE
from svm_desktop.contracts.wording import format_value
from svm_desktop.project import edits
from svm_desktop.project.state import Project
from svm_desktop.results.row_labels import normal_colour, shows_classes, target_span
from svm_desktop.views.canvas import mouse_tools
from svm_desktop.views.canvas.mouse_tools import editing_blocker
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import captioned
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import tooltip
from svm_desktop.views.workbench.tool_strip import ToolStrip

_TOOLS = {
    "Select": (
        mouse_tools.SelectTool,
        "S",
        "cursor-default-outline",
        "Click or box points; drag them.",
    ),
    "Lasso": (mouse_tools.LassoTool, "L", "lasso", "Select points by drawing around them."),
    "Pan": (
        mouse_tools.MouseTool,
        "P",
        "hand-back-right-outline",
        "Drag the view. The wheel zooms.",
    ),
    "Add": (
        mouse_tools.AddTool,
        "A",
        "plus-circle-outline",
        "Click to add a point.",
    ),
    "Brush": (mouse_tools.BrushTool, "B", "brush", "Paint many points."),
    "Erase": (mouse_tools.EraseTool, "E", "eraser", "Rub points out."),
}
_NEW_CLASS = object()


class Toolbox(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        self._chosen: Hashable = None
        self._target_name: str | None = None
        self._blocker = ""
        self.actions: dict[str, QAction] = {}
        self._tips: dict[str, str] = {}
        self._tools: dict[str, mouse_tools.MouseTool] = {}
        self._add_tools()
        self.classes = ComboBox(
            "Class", "The class of new points. Keys 1 to 9 choose one.", letters=7
        )
        self.classes.chosen.connect(self._choose)
        self.target = NumberField(
            "Target of new points", "The number that new points get as their target."
        )
        self.target.entered.connect(self.target.set_value)
        self.target.refused.connect(self._workspace.refused)
        self._target_picker = captioned("target", self.target)
        drawing = [self.actions[name] for name, tool in self._tools.items() if tool.edits_rows]
        looking = [action for action in self.actions.values() if action not in drawing]
        self.strip = ToolStrip(looking, drawing, [self.classes, self._target_picker])
        shell.pages.view_bar.add_tools(self.strip)
        for number in range(1, 10):
            choose = partial(self._choose_by_index, number - 1)
            shell.canvas.addAction(shell.commands.action("", choose, "", shortcut=str(number)))
        self._new_class = shell.commands.add(
            "Data", 100, "New &class…", self._ask_for_class, "Add a class to draw with."
        )
        shell.canvas.changed.connect(self._refresh_tools)
        shell.pages.stand_in_changed.connect(self._refresh_strip)
        self._workspace.lock_changed.connect(self._follow_lock)
        self._workspace.project_changed.connect(self._refresh_classes)
        self._workspace.project_changed.connect(self._refresh_target)
        self._workspace.view_changed.connect(self._refresh_strip)
        self._workspace.opened.connect(self._reset_for_document)

    @property
    def chosen_class(self) -> Hashable:
        palette = self._workspace.project.palette
        if self._chosen in palette:
            return self._chosen
        return palette[normal_colour(self._workspace.project) or 0] if palette else None

    def _new_label(self) -> Hashable:
        numeric = self._workspace.project.has_numeric_target
        return self.target.value if numeric else self.chosen_class

    def use(self, name: str) -> None:
        self.actions[name].setChecked(True)
        self._shell.pointer.use(self._tools[name])
        self._refresh_strip()

    def _add_tools(self) -> None:
        shell, group = self._shell, QActionGroup(self)
        menu = shell.commands.submenu("Edit", 400, "&Tool", "What the mouse does on the canvas.")
        for name, (kind, key, icon, tip) in _TOOLS.items():
            action = shell.commands.action(
                name, partial(self.use, name), tip, shortcut=key, icon=icon
            )
            action.setCheckable(True)
            group.addAction(action)
            menu.addAction(action)
            self.actions[name], self._tips[name] = action, action.toolTip()
            self._tools[name] = kind(shell.canvas, shell.pointer.outline, self._new_label)

    def _reset_for_document(self) -> None:
        self._chosen = self._target_name = None
        self.use("Select" if len(self._workspace.project.table) else "Brush")

    def _refresh_tools(self) -> None:
        blocker = editing_blocker(self._shell.canvas)
        if blocker == self._blocker:
            return
        self._blocker = blocker
        for name, tool in self._tools.items():
            if tool.edits_rows:
                self.actions[name].setEnabled(not blocker)
                self.actions[name].setToolTip(tooltip(blocker) or self._tips[name])
        if blocker and self._shell.pointer.tool.edits_rows:
            self.use("Select")
        self._refresh_strip()

    def _follow_lock(self) -> None:
        if self._workspace.locked and self._shell.pointer.tool.edits_rows:
            self.use("Select")
        self._refresh_strip()

    def _refresh_strip(self) -> None:
        """A drawing tool that was chosen by its key shows even on a locked table."""
        wanted = not self._workspace.locked or self._shell.pointer.tool.edits_rows
        project = self._workspace.project
        picker: QWidget | None = self.classes if shows_classes(project) else None
        if project.has_numeric_target and self._workspace.view.kind != CURVE:
            picker = self._target_picker  # Around the curve, a row's height is its target.
        self.strip.show_drawing(wanted and not self._blocker, picker)
        self.strip.setVisible(self._shell.pages.stand_in is None)

    def _refresh_target(self) -> None:
        """New rows start in the middle of a target's range."""
        project = self._workspace.project
        name = project.roles.label if project.has_numeric_target else None
        if name is not None and name != self._target_name:
            self.target.set_value(float(f"{sum(target_span(project)) / 2:.3g}"))
        self._target_name = name

    def _refresh_classes(self) -> None:
        self._new_class.setVisible(shows_classes(self._workspace.project))
        self._refresh_strip()
        palette = self._workspace.project.palette
        options = [(label, format_value(label)) for label in palette]
        self.classes.set_options(
            [*options, (_NEW_CLASS, "New class…")], [*map(class_icon, range(len(palette)))]
        )
        self.classes.set_value(self.chosen_class)

    def _choose(self, label: Hashable) -> None:
        if label is _NEW_CLASS:
            self._ask_for_class()
        else:
            self._chosen = label
        self._refresh_classes()

    def _choose_by_index(self, colour_index: int) -> None:
        for label in self._workspace.project.palette[colour_index : colour_index + 1]:
            self._choose(label)

    def _ask_for_class(self) -> None:
        dialog = QInputDialog(self._shell.window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("New class")
        dialog.setLabelText("Name of the new class:")
        dialog.setTextValue(_unused_name(self._workspace.project))
        dialog.textValueSelected.connect(self._add_class)
        dialog.open()

    def _add_class(self, text: str) -> None:
        def add(project: Project) -> Project:
            name = project.roles.label
            self._chosen = None if name is None else edits.typed_value(project, name, text)
            return project if self._chosen is None else edits.add_class(project, self._chosen)

        self._workspace.edit("Add a class", add)
        self._refresh_classes()


def _unused_name(project: Project) -> str:
    taken = set(map(format_value, project.palette))
    lettered = all(isinstance(label, str) for label in project.palette)
    letters = [letter for letter in ascii_uppercase if lettered and letter not in taken]
    return letters[0] if letters else next(str(n) for n in count(1) if str(n) not in taken)
