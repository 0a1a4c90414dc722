"""Exports several models as one figure: a tool's maps, or else the kept models."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QListWidgetItem, QWidget

from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.kept import KeptModel
from svm_desktop.project.state import Project
from svm_desktop.project.view import marks_of
from svm_desktop.results.fit import Fit, fit_project
from svm_desktop.results.kept_scores import describe_model
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.exporting.figure_export import FigureExporter
from svm_desktop.views.exporting.figure_formats import PageSetup
from svm_desktop.views.exporting.off_screen import off_screen_canvas
from svm_desktop.views.exporting.panels import Panel, PanelFigure
from svm_desktop.views.learn.linked_maps import MapCard
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import default_button, export_buttons
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import describe, plain_label

MOST_PANELS = 12
_MOST_UNASKED = 4
_PANEL = PageSetup(120, 100)


class SideBySide(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        self._training = shell.workspace.jobs.slot(done=self._draw, failed=shell.notices.problem)
        self._canvases = ExitStack()
        self._panels: list[Panel] = []
        self._drawing = QTimer(self, singleShot=True, interval=20)
        self._drawing.timeout.connect(self._offer_when_drawn)
        for signal in (shell.workspace.opened, shell.window.closing):
            signal.connect(self._give_up)
        tip = "A tool's maps, or else the kept models, as the panels of one figure."
        action = shell.commands.action(
            "Models si&de by side…", self.export, tip, icon="view-grid-outline"
        )
        shell.feature(Exporter).add_to_menu(action)

    def export(self) -> None:
        cards = [card for card in self._shell.window.findChildren(MapCard) if card.isVisible()]
        if len(cards) > 1:
            self._export_maps(cards)
        else:
            self._export_kept()

    def _export_maps(self, cards: list[MapCard]) -> None:
        if any(card.map.surface is None or card.map.status_layer.faded for card in cards):
            self._shell.notices.problem("The maps are not ready; export them once they are drawn.")
            return
        cards.sort(key=lambda card: (card.y(), card.x()))
        panels = [Panel(card.map, card.title.text(), _small_print(card)) for card in cards]
        self._offer(panels, "Each panel shows the same points on the same axes.")

    def _export_kept(self) -> None:
        project = self._workspace.project
        own = KeptModel.of(project, "This SVM")
        models = [model for model in self._workspace.kept if not model.other_target(project)]
        models += [own] * (own not in models)
        if len(models) < 2:
            text = (
                "There is only one model. Keep it (Model ▸ Keep this model) and change a setting, "
                "or open a tool with several maps, such as Compare."
            )
            self._shell.notices.problem(Notice(text, warning=False))
            return
        if len(models) > _MOST_UNASKED:
            dialog = ModelChooser(self._shell.window, models)
            models = dialog.chosen if dialog.exec() else []
            dialog.deleteLater()
        if models:
            self._give_up()
            self._training.start(partial(_trained, project, models), "Training the kept models")

    def _draw(self, trained: list[tuple[KeptModel, Fit]]) -> None:
        view, models = self._workspace.document.own_view, [model for model, _ in trained]
        # Rings and crosses would hide so small a map.
        view = replace(view, layers=view.layers - marks_of(self._workspace.project) | {"boundary"})
        if not view.along_columns:  # Each model has axes of its own.
            view = replace(view, ranges=None)
        for model, fit in trained:
            canvas = self._canvases.enter_context(off_screen_canvas(fit, view, _PANEL))
            words = describe_model(model, models) + ", not converged" * (not fit.model.converged)
            self._panels.append(Panel(canvas, model.name, "" if words == model.name else words))
        self._drawing.start()

    def _offer_when_drawn(self) -> None:
        if any(isinstance(each.plot, Canvas) and each.plot.renderer.busy for each in self._panels):
            self._drawing.start()
            return
        panels, self._panels = self._panels, []
        with self._canvases.pop_all():
            self._offer(panels, "Each model is trained on the table as it is now.")

    def _offer(self, panels: Sequence[Panel], caption: str) -> None:
        figure = PanelFigure("Models side by side", panels, caption)
        self._shell.feature(FigureExporter).export_one_of([figure])
        figure.deleteLater()

    def _give_up(self) -> None:
        self._training.cancel()
        self._drawing.stop()
        self._canvases.close()
        self._panels = []


class ModelChooser(QDialog):
    def __init__(self, parent: QWidget, models: Sequence[KeptModel]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models side by side")
        self._models, self.list = models, QListWidget()
        describe(self.list, "Models", "Each model that is ticked gets a panel.")
        for at, model in enumerate(models):
            is_recent = at >= len(models) - _MOST_UNASKED
            item = QListWidgetItem(model.name, self.list)
            item.setCheckState(Qt.CheckState.Checked if is_recent else Qt.CheckState.Unchecked)
        buttons, line = export_buttons(self), self.fontMetrics().height()
        self._go = default_button(buttons)
        ask = plain_label(f"Tick from 2 to {MOST_PANELS} models.")
        vbox(ask, self.list, buttons, parent=self, margins=(line // 2,) * 4)
        self.resize(28 * line, 20 * line)
        self.list.itemChanged.connect(self._count)

    @property
    def chosen(self) -> list[KeptModel]:
        return [
            model
            for at, model in enumerate(self._models)
            if self.list.item(at).checkState() == Qt.CheckState.Checked
        ]

    def _count(self) -> None:
        self._go.setEnabled(2 <= len(self.chosen) <= MOST_PANELS)


def _small_print(card: MapCard) -> str:
    labels = [each for each in card.findChildren(QLabel) if each.isVisible()]
    return " · ".join(each.text() for each in labels if each is not card.title and each.text())


def _trained(
    project: Project, models: Sequence[KeptModel], progress: Progress
) -> list[tuple[KeptModel, Fit]]:
    trained = []
    for done, model in enumerate(models):
        progress.report(done / len(models))
        try:
            trained.append((model, fit_project(model.applied_to(project), None, progress.quiet())))
        except SvmError as error:
            raise InputError(f"“{model.name}” cannot be drawn. {error}") from error
    return trained
