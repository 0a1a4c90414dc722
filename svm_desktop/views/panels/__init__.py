"""The side panels: data and model on the left; result, selected row and solver on the right."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.panels.data_panel import DataPanel
from svm_desktop.views.panels.model_panel import ModelPanel
from svm_desktop.views.panels.result_panel import ResultPanel
from svm_desktop.views.panels.row_panel import RowPanel
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.side_column import Fold, SideColumn
from svm_desktop.workspace.trainer import Trainer


class Panels:
    def __init__(
        self, left: SideColumn, right: SideColumn, canvas: Canvas, trainer: Trainer
    ) -> None:
        workspace = canvas.workspace
        self.data = DataPanel(workspace)
        self.model = ModelPanel(workspace, trainer)
        self.result = ResultPanel(workspace, trainer)
        self.row = RowPanel(canvas, trainer)
        figures = QWidget()
        vbox(self.result.solver_facts, self.row.solver_facts, parent=figures, spacing=10)
        self.solver = Fold("Solver details", figures, folded=True)
        left.add("", self.data, 100)
        left.add("Model", self.model, 200)
        right.add("Result", self.result, 100)
        right.add("Selected row", self.row, 300)
        right.add("", self.solver, 400)
