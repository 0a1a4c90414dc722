"""Shows the α of the machine in view, and follows them as points are dragged."""

from __future__ import annotations

from typing import Any, ClassVar

from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.teaching.forces import forces_of
from svm_desktop.contracts.wording import counted
from svm_desktop.results.scene import Scene
from svm_desktop.results.weights import response_sides
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.forces.figures import BalanceChart, ForceLayer, ShownForces, SumChart
from svm_desktop.views.learn.line_tool import UNTRUE_VIEW, LineTool
from svm_desktop.views.learn.tool_widgets import SummaryCard, short_number, stacked
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import shortened

_LONGEST_NAME = 16


class ForcesTool(LineTool):
    name = "forces"
    title = "Forces that balance"
    tip = "See how hard each support vector pushes on the margin."
    share = 0.46
    FACTS: ClassVar = {
        "positive_total": "Σ α over the side with y = +1.",
        "negative_total": "Σ α over the side with y = −1.",
        "positive_strongest": "The number of the point with y = +1 that has the largest α.",
        "positive_share": "Its α, over that side's total.",
    }
    OPTIONS: ClassVar = {
        "arrows": "Whether the forces are drawn on the canvas.",
        "values": "Whether α is written beside the selected point, and beside up to six others.",
    }
    ELEMENTS: ClassVar = {
        "summary": "The force of each side, in words.",
        "balance": "The α of each side, end to end in a bar.",
        "sum": "w as the sum of the arrows α y x.",
        "switches": "The check boxes of the arrows and the values.",
    }

    def build(self) -> QWidget:
        appearance, add = self.shell.appearance, self.elements.add
        self.flags = Flags(self.redraw, arrows=True, values=True)
        self.layer = ForceLayer(self.shell.canvas, self.flags)
        self.summary = SummaryCard(appearance)
        self.balance, self.sum = BalanceChart(appearance), SumChart(appearance)
        self.balance.picked.connect(lambda at: self.workspace.select(self.balance.id_at(at)))
        self.balance.setFixedHeight(9 * self.balance.fontMetrics().height())
        charts = QWidget()
        vbox(add("balance", self.balance), add("sum", self.sum), parent=charts)
        switches = add(
            "switches",
            self.flags.box("arrows", "Arrows", "Draw each α as a push on the band."),
            self.flags.box(
                "values", "Values of α", "Of a few support vectors, or the selected point."
            ),
        )
        return stacked(add("summary", self.summary), charts, switches, grow=charts)

    def set_option(self, name: str, value: Any) -> None:
        self.flags.set(name, value)

    def options(self) -> dict[str, Any]:
        return dict(self.flags.values)

    def reset(self) -> None:
        self.flags.reset()

    def show_nothing(self, trained: bool) -> None:
        self._show(None)
        self.summary.set_text(*(UNTRUE_VIEW if trained else ("", "")), warning=trained)
        self.report(dict.fromkeys(self.FACTS))

    def show_scene(self, scene: Scene) -> None:
        assert scene.machine is not None
        model = scene.fit.model
        forces = forces_of(model, scene.fit.x, scene.machine)
        if not (forces.total(1) and forces.total(-1)):
            self.show_nothing(False)
            return
        positive, negative = (
            "The rest" if colour < 0 else shortened(name, _LONGEST_NAME)
            for colour, name in response_sides(scene.fit, scene.machine)
        )
        self._show(ShownForces(scene, forces, (positive, negative), self.selected_row(scene)))
        self.summary.set_text(
            f"Each side pushes with {short_number(forces.total(1))}",
            f"{counted(len(forces.y), 'support vector')} hold the band still. Drag one, and the "
            "forces change until they balance again.",
        )
        strongest = (forces.alpha * forces.y).argmax()
        self.report(
            {
                "positive_total": forces.total(1),
                "negative_total": forces.total(-1),
                "positive_strongest": int(scene.fit.project.ids[forces.rows[strongest]]) + 1,
                "positive_share": float(forces.alpha[strongest]) / forces.total(1),
            }
        )

    def _show(self, shown: ShownForces | None) -> None:
        self.layer.shown = shown
        self.layer.update()
        self.balance.show_forces(shown)
        self.sum.show_forces(shown)
