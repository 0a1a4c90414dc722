"""The View menu."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence

from svm_desktop.analysis.picture.terms import CURVE
from svm_desktop.project.view import VIEW_KINDS, view_kinds
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.spectra.spectrum_plot import SpectrumPlot
from svm_desktop.views.theme import COLOUR_SCHEMES
from svm_desktop.views.workbench.edit_menu import EditMenu

_ZOOM = 1.25


class ViewMenu(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        add, workspace = partial(shell.commands.add, "View"), shell.workspace
        self._kinds: dict[str, QAction] = {}
        group = QActionGroup(self)
        for number, (kind, title) in enumerate(VIEW_KINDS.items(), 1):
            choose, tip = partial(workspace.set_view, kind=kind), f"Show the {title.lower()}."
            self._kinds[kind] = add(100 + number, title, choose, tip, shortcut=f"Ctrl+{number}")
            self._kinds[kind].setCheckable(True)
            group.addAction(self._kinds[kind])
        self._held = add(
            200,
            "&Slice through the selected row",
            self._hold,
            "Hold the features that are not on the axes at this row's values, not typical ones.",
            shortcut="H",
        )
        self._equal = add(
            201,
            "&Equal, scaled axes",
            lambda: workspace.set_view(equal_axes=not workspace.view.equal_axes),
            "Make lengths and right angles on the canvas true.",
        )
        for action in (self._held, self._equal):
            action.setCheckable(True)
        shell.feature(EditMenu).row_menu.addAction(self._held)
        shell.pages.view_bar.layers.addSeparator()
        shell.pages.view_bar.layers.addActions([self._held, self._equal])
        shell.commands.place("View", 202, shell.pages.view_bar.layers.menuAction())
        self._add_zoom()
        self._add_colour_schemes()
        workspace.view_changed.connect(self._refresh)
        workspace.project_changed.connect(self._refresh)
        workspace.selection_changed.connect(self._refresh)

    def _add_zoom(self) -> None:
        commands, key = self._shell.commands, QKeySequence.StandardKey
        for order, (text, factor, shortcut) in enumerate(
            [("Zoom &in", 1 / _ZOOM, key.ZoomIn), ("Zoom &out", _ZOOM, key.ZoomOut)], 300
        ):
            zoom = partial(self._zoom, factor)
            commands.add("View", order, text, zoom, "The wheel zooms too.", shortcut=shortcut)
        reset = commands.add(
            "View",
            302,
            "&Reset view",
            lambda: self._plot_in_view().zoom_to_rows(),
            "Bring every point into view.",
            shortcut="Ctrl+0",
            icon="fit-to-screen-outline",
        )
        self._shell.pages.view_bar.add_button(reset)

    def _plot_in_view(self) -> Canvas | SpectrumPlot:
        stand_in = self._shell.pages.stand_in
        return stand_in if isinstance(stand_in, SpectrumPlot) else self._shell.canvas

    def _zoom(self, factor: float) -> None:
        self._plot_in_view().frame.zoom(factor)

    def _add_colour_schemes(self) -> None:
        shell, group = self._shell, QActionGroup(self)
        menu = shell.commands.submenu("View", 500, "&Appearance", "Light or dark.")
        for colour_scheme, title in COLOUR_SCHEMES.items():
            action = shell.commands.action(
                title, partial(self._set_colour_scheme, colour_scheme), f"{title}."
            )
            action.setCheckable(True)
            action.setChecked(colour_scheme == shell.appearance.colour_scheme)
            group.addAction(action)
            menu.addAction(action)

    def _set_colour_scheme(self, colour_scheme: str) -> None:
        self._shell.preferences.setValue("look", colour_scheme)
        self._shell.appearance.set_colour_scheme(colour_scheme)

    def _hold(self) -> None:
        selection, held = self._workspace.selection, self._workspace.view.held_row
        row = int(selection[0]) if len(selection) == 1 else None
        self._workspace.set_view(held_row=None if row == held else row)
        self._refresh()

    def _refresh(self) -> None:
        view, selection = self._workspace.view, self._workspace.selection
        offered = view_kinds(self._workspace.project)
        for kind, action in self._kinds.items():
            action.setVisible(kind in offered)
            if kind in offered:
                action.setText(offered[kind])
                action.setStatusTip(f"Show the {offered[kind].lower()}.")
        self._kinds[view.kind].setChecked(True)
        self._equal.setChecked(view.equal_axes)
        self._equal.setEnabled(view.kind not in ("margin", CURVE))
        holding = view.held_row is not None
        self._held.setChecked(holding and (len(selection) != 1 or view.held_row in selection))
        self._held.setEnabled(view.along_columns and (holding or len(selection) == 1))
