"""Keeps the canvas's layers in step with a source of fits and the view settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer, Signal

from svm_desktop.analysis.picture.rows import RowResults
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.picture.terms import CURVE
from svm_desktop.contracts.arrays import Floats
from svm_desktop.project.state import Project
from svm_desktop.project.view import SPECTRA, ViewSettings
from svm_desktop.results.fit import Fit
from svm_desktop.results.placement import feature_axes, feature_titles
from svm_desktop.results.row_labels import shows_classes
from svm_desktop.results.scene import Scene
from svm_desktop.results.scene_table import scene_table
from svm_desktop.views.canvas.category_axes import CategoryAxes
from svm_desktop.views.canvas.frame import Frame, Ranges, as_array, axes_of, ranges_around
from svm_desktop.views.canvas.geometry_layer import GeometryLayer
from svm_desktop.views.canvas.legend import ColourBar, Legend, LegendEntry, legend_entries
from svm_desktop.views.canvas.maps import ColourScale, MapStyle, maps_for, standard_maps
from svm_desktop.views.canvas.markers import markers_for
from svm_desktop.views.canvas.model_key import model_keys
from svm_desktop.views.canvas.row_colours import RowColours
from svm_desktop.views.canvas.row_layer import RowLayer
from svm_desktop.views.canvas.surface_layers import LineLayer, MapLayer
from svm_desktop.views.canvas.text_labels import StatusLayer
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.renderer import SceneRenderer
from svm_desktop.workspace.trainer import FitSource, Trainer
from svm_desktop.workspace.workspace import Workspace

_NOTICEABLE_LAG_MS = 400
_NEXT_CLASS = " Choose another above the canvas, and add its points."


class Canvas(Plot):
    """`adjust` may alter the workspace's view settings for this canvas alone.

    `changed` follows any change of rows, scene, surface or source. Each of `hover_notes` adds to
    the readout under the pointer, given the decision values there, of shape (1, machines).
    """

    changed = Signal()
    rows_erased = Signal(object)

    def __init__(
        self,
        workspace: Workspace,
        source: FitSource,
        appearance: Appearance,
        name: str = "Boundary",
        adjust: Callable[[ViewSettings], ViewSettings] | None = None,
    ) -> None:
        frame = Frame()
        super().__init__(name, appearance, viewBox=frame)
        self.frame, self.workspace, self.source = frame, workspace, source
        self.maps = standard_maps()
        self.hover_notes: list[Callable[[Fit, Floats], str]] = []
        self.renderer = SceneRenderer(workspace.jobs)
        self.map_layer, self.line_layer = MapLayer(frame, appearance), LineLayer(frame, appearance)
        self.geometry_layer = GeometryLayer(frame, appearance)
        self.status_layer, self.rows = StatusLayer(frame, appearance), RowLayer(frame, appearance)
        self.legend, self.colour_bar = Legend(appearance), ColourBar(appearance)
        self.row_colour_bar = ColourBar(appearance)
        self.categories = CategoryAxes(self, frame)
        self._by_column: tuple[Project, str | None, RowColours] | None = None
        self._map_scale: ColourScale | None = None
        self._banded = False
        self._point_entries: list[LegendEntry] = []
        self._adjust = adjust
        self._axes: object = None
        self._markers_key: object = None
        self._framed = False
        self._grid_drawn: PixelGrid | None = None
        # Not at once: recording a figure resizes the frame and puts it back.
        self._reframed = Throttle(self._redraw_if_reframed, self, 0)
        self._lag = QTimer(self, singleShot=True, interval=_NOTICEABLE_LAG_MS)
        self._lay_out()
        self._lag.timeout.connect(self._show_status)
        source.changed.connect(self.refresh)
        workspace.view_changed.connect(self._follow_view)
        workspace.selection_changed.connect(self._show_selection)
        self.renderer.scene_changed.connect(self._take_scene)
        self.renderer.rendering_changed.connect(self._take_rendering)
        frame.sigRangeChanged.connect(self._ranges_changed)
        frame.sigResized.connect(self._reframed.request)
        appearance.changed.connect(self._take_rendering)

    @property
    def view(self) -> ViewSettings:
        view = self.workspace.view
        if view.kind == SPECTRA:  # Those are drawn by a plot of their own.
            view = replace(view, kind="principal")
        return view if self._adjust is None else self._adjust(view)

    @property
    def shown(self) -> Scene | None:
        return self.renderer.scene

    @property
    def map_style(self) -> MapStyle:
        return self.maps[self.map_name(self.source.target, self.view)]

    def map_name(self, project: Project, view: ViewSettings) -> str:
        """The view's map or, if that does not serve the project's task, the first that does."""
        offered = maps_for(project.settings.task, self.maps)
        return view.map if view.map in offered else next(iter(offered))

    def results_of(self, fit: Fit) -> RowResults:
        """A finished fit's rows as this canvas shows them: by the chosen machine, if any."""
        scene = self.shown
        same = scene is not None and scene.fit.rows is fit.rows
        rows = scene.rows if scene is not None and same else fit.rows
        assert rows is not None
        return rows

    def numbers(self) -> pd.DataFrame:
        return scene_table(self.shown)

    def set_source(self, source: FitSource) -> None:
        self.source.changed.disconnect(self.refresh)
        self.source = source
        source.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        view, target = self.view, self.source.target
        axes = (self.workspace.document, axes_of(view, target))
        if axes != self._axes:
            if isinstance(self._axes, tuple) and self._axes[0] is axes[0] and self._adjust is None:
                self.workspace.remember_ranges(None)
            self._axes, self._framed = axes, False
            self.renderer.clear()
        fit = self.source.fit
        usable = fit is not None and axes_of(view, fit.project) == axes[1]
        self.renderer.follow(fit if usable else None, view)
        self._show_rows()

    def redraw_map(self) -> None:
        """Also for a MapStyle whose shading has changed."""
        grid, self._grid_drawn = self.frame.grid, None
        if self.shown is not None and self.isVisible() and min(grid.columns, grid.rows) > 1:
            self._grid_drawn = grid
            self.renderer.draw(grid, self.map_style.shading(self.shown))

    def zoom_to_rows(self) -> None:
        if self.rows.markers is not None:
            self.frame.set_ranges(self._ranges_around(self.rows.markers.positions))

    def point_of(self, position: Floats | tuple[float, float]) -> QPoint:
        """Where a position in the axes' units is in the viewport."""
        pixel = self.frame.to_pixels(np.asarray(position, dtype=float))
        return self.mapFromScene(self.frame.mapToScene(QPointF(*pixel)))

    def pixel_of(self, in_scene: QPointF) -> Floats:
        return as_array(self.frame.mapFromScene(in_scene))

    def showEvent(self, event: object) -> None:
        super().showEvent(event)
        self._redraw_unless_drawn()
        self._show_status(deferred=True)

    def _lay_out(self) -> None:
        self.set_legend(self.legend)
        self.set_colour_bar(self.colour_bar)
        self.plotItem.layout.addItem(self.row_colour_bar, 2, 4)
        self.setMinimumSize(220, 180)
        self.scene().setClickRadius(0)  # The layers pick rows; a radius would slow each move.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def _follow_view(self) -> None:
        self.refresh()
        if self._framed and self.view.ranges != self.frame.ranges:
            self._framed = False
            self._show_rows()

    def _take_scene(self) -> None:
        self._show_rows()
        self._redraw_unless_drawn()
        self._show_status(deferred=True)

    def _redraw_unless_drawn(self) -> None:
        if not self.renderer.is_drawn or self.frame.grid != self._grid_drawn:
            self.redraw_map()

    def _show_rows(self) -> None:
        view, target, scene = self.view, self.source.target, self.shown
        markers = self.rows.markers
        planar = view.along_columns
        key = (target, scene, self._axes, view.layers, view.colour)
        if markers is None or self._markers_key != key:
            self._markers_key = key
            by_column = self._colours_by(view, target)
            markers = replace(markers_for(target, view, scene), by_column=by_column)
            self.rows.show_rows(markers, self.workspace.selection)
            self._point_entries = legend_entries(target, markers, view.layers)
            self._show_legend()
            self._show_scales()
            self.categories.show_axes(feature_axes(target, view) if planar else None)
        titles = feature_titles(target, view) if planar else scene.titles if scene else ("", "")
        if titles != self.axis_titles:
            self.set_titles(*titles)
        self._lock_aspect()
        if not self._framed and (planar or scene is not None):
            self._framed = True
            self.frame.set_ranges(view.ranges or self._ranges_around(markers.positions))
            self._ranges_changed()
        self._show_status(deferred=True)
        self.changed.emit()

    def _ranges_around(self, positions: Floats) -> Ranges:
        also = None if self.shown is None else self.shown.landmarks
        return self.categories.framing(ranges_around(positions, self.view, also))

    def _show_legend(self) -> None:
        scene, markers, keys = self.shown, self.rows.markers, []
        if scene is not None and markers is not None:
            keys = model_keys(
                scene, markers, self._banded, len(self.geometry_layer.slack_lines) > 0
            )
        self.legend.show_entries(self._point_entries, keys)

    def _show_scales(self) -> None:
        """Rows and a map that both show the target share one bar."""
        markers, of_map = self.rows.markers, self._map_scale
        of_rows = markers.by_column.scale if markers and markers.by_column else None
        if of_rows and of_map and self.view.colour is None:
            of_rows, of_map = replace(of_rows, tints=of_map.colours), None
        self.row_colour_bar.show_scale(of_rows)
        self.colour_bar.show_scale(of_map)

    def _colours_by(self, view: ViewSettings, project: Project) -> RowColours | None:
        """A numeric target colours the rows, unless it is their height."""
        column = view.colour
        if column is None and (not project.has_numeric_target or view.kind == CURVE):
            return None
        kept = self._by_column
        if kept is None or kept[1] != column or not kept[0].same_data(project):
            self._by_column = kept = (project, column, RowColours(project, column))
        return kept[2]

    def _lock_aspect(self) -> None:
        plane = None if self.shown is None else self.shown.plane
        wanted = self.view.equal_axes and plane is not None and plane.scales.all()
        locked = self.frame.state["aspectLocked"]
        if wanted and plane is not None:
            ratio = float(plane.scales[0] / plane.scales[1])
            # Editing shifts the scaling a little; the axes must not slide during a drag for that.
            if not locked or not self.workspace.in_gesture or abs(locked / ratio - 1) > 0.2:
                self.frame.setAspectLocked(True, ratio)
        elif locked and (self.shown is not None or not self.view.equal_axes):
            self.frame.setAspectLocked(False)

    def _show_selection(self) -> None:
        self.rows.show_selection(self.workspace.selection)

    def _ranges_changed(self) -> None:
        if self._framed and self._adjust is None:
            self.workspace.remember_ranges(self.frame.ranges)
        self._reframed.request()

    def _redraw_if_reframed(self) -> None:
        if self.frame.grid != self._grid_drawn:
            self.redraw_map()

    def _take_rendering(self) -> None:
        rendering, self._map_scale = self.renderer.rendering, None
        self.geometry_layer.show_rendering(rendering)
        if rendering is None:
            self.map_layer.clear()
            self.line_layer.clear()
        else:
            scene, surface = rendering.scene, rendering.surface
            style = self.maps[self.map_name(scene.fit.project, scene.view)]
            colouring = style.colour(scene, surface, self.appearance.theme)
            self.map_layer.show_map(surface.grid, colouring.pixels)
            self.line_layer.show_lines(surface, scene, style.level_text)
            self._map_scale, self._banded = colouring.scale, colouring.banded
        self._show_legend()
        self._show_scales()
        self._lag.stop()
        self._show_status(deferred=True)
        self.changed.emit()

    def _show_status(self, deferred: bool = False) -> None:
        """A picture that lags for a moment is left alone; one that stays behind is marked."""
        state = _status_of(self.source, self.renderer)
        if not (state.transient and deferred):
            self.status_layer.show_state(state.faded, state.text)
        elif self.renderer.rendering is None and not self._lag.isActive():
            self.status_layer.show_state(False, "")
        self.line_layer.fade(self.status_layer.faded)
        if state.transient and not self._lag.isActive():
            self._lag.start()


class _Status(NamedTuple):
    """A `transient` state ends by itself, often too soon to be worth showing."""

    text: str = ""
    faded: bool = False
    transient: bool = False


def _status_of(source: FitSource, renderer: SceneRenderer) -> _Status:
    trainer, rendering = source if isinstance(source, Trainer) else None, renderer.rendering
    training = source.busy
    if not len(source.target.table):
        first = "Choose a class, then click" if shows_classes(source.target) else "Click"
        return _Status(f"{first} or brush to add points.")
    if trainer is not None and trainer.problem is not None and not training:
        one_class = len(np.setdiff1d(source.target.colours, [-1])) == 1
        drawn = source.target.settings.has_classes and source.target.source.path is None
        return _Status(f"{trainer.problem}{_NEXT_CLASS if drawn and one_class else ''}")
    if rendering is not None and source.describes_target(rendering.scene.fit):
        return _Status()
    if trainer is not None and training and not trainer.prepared:
        return _Status("Preparing the solver. Only the first start takes long.", transient=True)
    if training or renderer.busy:
        doing = "training…" if training else "drawing…"
        text = doing.capitalize() if rendering is None else f"Out of date: {doing}"
        return _Status(text, faded=True, transient=True)
    if renderer.problem is not None:
        return _Status(f"This view cannot be drawn. {renderer.problem}")
    if source.current is not None:
        return _Status()  # Its map is about to be asked for, or the canvas is out of sight.
    waits = "Not trained yet" if rendering is None else "Out of date"
    return _Status("" if trainer is None else f"{waits}: press Train.", faded=True)
