"""Several models side by side on one plane. Zooming or panning one moves them all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.results.scene import Scene
from svm_desktop.results.scene_table import surface_table
from svm_desktop.views.canvas.category_axes import CategoryAxes
from svm_desktop.views.canvas.frame import Frame, as_array, axes_of, ranges_around
from svm_desktop.views.canvas.legend import Legend, legend_entries
from svm_desktop.views.canvas.maps import MapStyle
from svm_desktop.views.canvas.markers import markers_for
from svm_desktop.views.canvas.row_layer import RowLayer
from svm_desktop.views.canvas.surface_layers import LineLayer, MapLayer
from svm_desktop.views.canvas.text_labels import StatusLayer
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import ElidedLabel, emphasise
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.workspace import Workspace

_MOST_IN_A_LEGEND = 6
_GRACE_SECONDS = 0.3


@dataclass(frozen=True)
class MapContent:
    """What one map shows. `scene` places and marks the rows. Equal keys draw the same."""

    key: object
    scene: Scene = field(compare=False)
    draw: Callable[[PixelGrid, Progress], Surface] = field(compare=False)


def waiting_text(result: BackgroundResult[Any]) -> str:
    """Why a result is not there."""
    if result.problem is not None:
        return str(result.problem)
    return "Cancelled. Open the tool again to go on." if result.stopped else "Working…"


def slice_note(scene: Scene) -> str:
    if scene.exact:
        return ""
    return (
        "The maps show the Model page's slice of many features, which can misplace a row, "
        "so they leave the margins out."
    )


class SmallMap(Plot):
    """`drawn` follows a change of `surface`."""

    drawn = Signal()

    def __init__(self, appearance: Appearance) -> None:
        frame = Frame()
        super().__init__("Map", appearance, viewBox=frame)
        self.frame = frame
        self.content: MapContent | None = None
        self.surface: Surface | None = None
        self.drawn_for: tuple[MapContent, PixelGrid] | None = None
        self.status_layer, self.rows = StatusLayer(frame, appearance), RowLayer(frame, appearance)
        self.legend = Legend(appearance)
        self._map, self._lines = MapLayer(frame, appearance), LineLayer(frame, appearance)
        self.plotItem.layout.setContentsMargins(2, 2, 8, 0)
        self.set_legend(self.legend)
        self.categories = CategoryAxes(self, frame, numbers_width=3.2)
        self.setMinimumSize(130, 130)
        appearance.changed.connect(self._colour)

    @property
    def grid(self) -> PixelGrid:
        size = (max(round(side), 4) for side in (self.frame.width(), self.frame.height()))
        return PixelGrid(*self.frame.ranges, *size)

    def numbers(self) -> pd.DataFrame:
        return (
            surface_table(self.surface, self.drawn_for[0].scene)
            if self.surface and self.drawn_for
            else pd.DataFrame()
        )

    def show_surface(
        self, surface: Surface | None, made_for: tuple[MapContent, PixelGrid] | None
    ) -> None:
        self.surface, self.drawn_for = surface, made_for
        self._colour()
        self.drawn.emit()

    def _colour(self) -> None:
        if self.surface is None or self.drawn_for is None:
            self._map.clear()
            self._lines.clear()
            return
        scene, style = self.drawn_for[0].scene, MapStyle()
        pixels = style.colour(scene, self.surface, self.appearance.theme).pixels
        self._map.show_map(self.surface.grid, pixels)
        self._lines.show_lines(self.surface, scene, style.level_text)


class MapCard(QWidget):
    """A map under a title and a subtitle. Its owner may add to `header` and `column`."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.title, self.subtitle = ElidedLabel(), ElidedLabel(muted=True)
        self.map = SmallMap(appearance)
        emphasise(self.title, 1.05)
        self.column = vbox(parent=self, spacing=2)
        self.header = QGridLayout()
        self.header.setContentsMargins(2, 0, 2, 0)
        self.header.addWidget(self.title, 0, 0)
        self.header.addWidget(self.subtitle, 1, 0)
        self.header.setColumnStretch(0, 1)
        self.column.addLayout(self.header)
        self.column.addWidget(self.map, 1)

    def name(self, title: str, subtitle: str) -> None:
        self.title.set_text(title)
        self.subtitle.set_text(subtitle)
        self.map.setAccessibleName(title)


class LinkedMaps(QWidget):
    def __init__(self, workspace: Workspace, cards: Sequence[MapCard]) -> None:
        super().__init__()
        self.cards, self.shown = list(cards), list(cards)
        self._workspace = workspace
        self._axes: object = None
        self._columns = 0
        self._linking = False
        self._slot = workspace.jobs.slot(done=self._take)
        self._redraw = Throttle(self._draw, self, 30)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        for card in cards:
            frame = card.map.frame
            frame.sigRangeChanged.connect(self._link)
            frame.sigResized.connect(self._request_update)
            frame.clicked.connect(partial(self._pick, card.map))
            frame.dragged.connect(partial(_pan, frame))
        workspace.selection_changed.connect(self._show_selection)
        self.arrange(cards, min(len(cards), 3))

    def arrange(self, shown: Sequence[MapCard], columns: int) -> None:
        if (list(shown), columns) == (self.shown, self._columns):
            return
        self.shown, self._columns = list(shown), columns
        for card in self.cards:
            self._grid.removeWidget(card)
        for at, card in enumerate(shown):
            self._grid.addWidget(card, *divmod(at, columns))
        for at, card in enumerate(self.cards):
            self._grid.setColumnStretch(at, int(at < columns))
            self._grid.setRowStretch(at, int(at * columns < len(shown)))
            if card.parent() is self:
                card.setVisible(card in shown)
        self._request_update()

    def show_content(self, card: MapCard, content: MapContent) -> None:
        view = card.map
        if view.status_layer.faded:
            view.status_layer.show_state(False, "")
        if content == view.content:
            return
        view.content, scene = content, content.scene
        project = scene.fit.project
        markers = markers_for(project, scene.view, scene)
        view.rows.show_rows(markers, self._workspace.selection)
        entries = legend_entries(project, markers, scene.view.layers, False)
        view.legend.show_entries(entries if len(entries) <= _MOST_IN_A_LEGEND else [])
        view.set_titles(*scene.titles)
        view.categories.show_axes(None if scene.columns is None else scene.columns.axes)
        if (axes := axes_of(scene.view, project)) != self._axes:
            self._axes = axes
            ranges = ranges_around(markers.positions, scene.view)
            view.frame.set_ranges(view.categories.framing(ranges))
            self._link(view.frame)
        self._request_update()

    def show_waiting(self, card: MapCard, text: str) -> None:
        """The last picture stays, faded."""
        card.map.status_layer.show_state(True, text)

    def clear(self) -> None:
        self._slot.cancel()
        self._axes = None
        for card in self.cards:
            card.map.content = card.map.rows.markers = None
            card.map.show_surface(None, None)

    def _link(self, moved: Frame, *_: object) -> None:
        if not self._linking:
            self._linking = True
            for card in self.cards:
                if card.map.frame is not moved:
                    card.map.frame.set_ranges(moved.ranges)
            self._linking = False
            self._request_update()

    def _request_update(self) -> None:
        self._redraw.request()

    def _draw(self) -> None:
        due = [
            (view, view.content, view.grid)
            for view in (card.map for card in self.shown)
            if view.content is not None and view.drawn_for != (view.content, view.grid)
        ]

        def work(
            progress: Progress,
        ) -> list[tuple[SmallMap, MapContent, PixelGrid, Surface | SvmError]]:
            return [(*each, _surface(each[1], each[2], progress)) for each in due]

        if due:
            self._slot.start(work, "Drawing the maps", _GRACE_SECONDS)

    def _take(
        self, drawn: list[tuple[SmallMap, MapContent, PixelGrid, Surface | SvmError]]
    ) -> None:
        for view, content, grid, surface in drawn:
            if content == view.content:
                sound = surface if isinstance(surface, Surface) else None
                view.show_surface(sound, (content, grid))
                view.status_layer.show_state(False, "" if sound else str(surface))

    def _pick(self, view: SmallMap, event: Any) -> None:
        self._workspace.select(view.rows.ids_at(as_array(event.pos())))

    def _show_selection(self) -> None:
        for card in self.cards:
            card.map.rows.show_selection(self._workspace.selection)


def _pan(frame: Frame, event: Any) -> None:
    frame.pan(as_array(event.pos() - event.lastPos()))


def _surface(content: MapContent, grid: PixelGrid, progress: Progress) -> Surface | SvmError:
    try:
        return content.draw(grid, progress.quiet())
    except SvmError as problem:
        return problem  # Far from the rows, a polynomial kernel can overflow.
