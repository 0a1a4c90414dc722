"""The side panels: data, model, result and the selected row."""

from __future__ import annotations

from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.panels.data_panel import DataPanel
from svm_desktop.views.panels.model_panel import ModelPanel
from svm_desktop.views.panels.result_panel import ResultPanel
from svm_desktop.views.panels.row_panel import RowPanel
from svm_desktop.views.widgets.side_column import SideColumn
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
        left.add("Data", self.data, 100)
        left.add("Model", self.model, 200)
        right.add("Result", self.result, 100)
        right.add("Selected row", self.row, 300)
