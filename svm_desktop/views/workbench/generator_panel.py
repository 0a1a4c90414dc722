"""Size, noise and seed of a generated table. It shows while such a table is open."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.workspace import new_document

_FIELDS = {
    "size": ("Points", "How many points to make."),
    "noise": ("Noise", "The standard deviation added to each point."),
    "seed": ("Seed", "Each seed gives another draw of the same shape."),
}


class GeneratorPanel(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._workspace = shell, shell.workspace
        self.fields: dict[str, NumberField] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        for column, (name, (title, tip)) in enumerate(_FIELDS.items()):
            field = self.fields[name] = NumberField(title, tip)
            field.setMinimumWidth(0)
            field.entered.connect(partial(self._change, name))
            field.refused.connect(self._workspace.refused)
            grid.addWidget(plain_label(title, muted=True), 0, column)
            grid.addWidget(field, 1, column)
        self._section = shell.window.left.add("Generator", self, 50)
        self._workspace.project_changed.connect(self._refresh)

    def open(self, shape: str) -> None:
        self._shell.documents.open(new_document(generated_project(shape)))

    def _change(self, name: str, value: float) -> None:
        self._workspace.edit("Generate points", partial(edits.regenerate, **{name: value}))

    def _refresh(self) -> None:
        recipe = self._workspace.project.source.recipe
        self._section.setVisible(recipe is not None)
        for name, field in self.fields.items():
            field.set_value(None if recipe is None else getattr(recipe, name))
