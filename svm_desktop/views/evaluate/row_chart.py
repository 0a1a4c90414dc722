"""A chart with a point for each held-out row, which shares the window's selection."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import counted
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.canvas.frame import Frame, Layer, Ranges, as_array, as_polygon
from svm_desktop.views.canvas.legend import Legend
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.mouse_tools import ToolOutline
from svm_desktop.views.canvas.row_layer import RowLayer
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.text import plain_label, tooltip
from svm_desktop.workspace.workspace import Workspace

_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_STEPS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}
_PADDING = 0.05
_TIP = (
    "Click a point or drag a box to select rows; the arrow keys go through them, the worst first. "
    "The wheel zooms, and a double click shows everything."
)


class Guide(NamedTuple):
    """A line through `points` (n, 2). One that is `fitted` to the rows has a colour of its own."""

    name: str
    points: Floats
    fitted: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    """Each array has an entry for each time that a row was tested. The `worst` has the most."""

    positions: Floats
    colours: Ints
    worst: Floats
    ranges: Ranges
    guides: tuple[Guide, ...]


def padded(values: Floats) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    flat = high - low <= 1e-12 * abs(high)
    padding = (abs(high) / 10 or 1.0) if flat else (high - low) * _PADDING
    return low - padding, high + padding


class _GuideLayer(Layer):
    guides: tuple[Guide, ...] = ()

    def draw(self, painter: QPainter) -> None:
        for guide in self.guides:
            colour = class_colour(1) if guide.fitted else QColor(self.theme.text)
            painter.setPen(QPen(colour, 2 if guide.fitted else 1.2))
            painter.drawPolyline(as_polygon(self.frame.to_pixels(guide.points)))


class RowChart(Plot):
    """`picked` carries the ids of the rows to select. `hint` is a label to go under the chart.

    The rows of a test file are not in the table, so the chart keeps their selection to itself.
    """

    caption = ""
    picked = Signal(object)

    def __init__(self, name: str, appearance: Appearance) -> None:
        self.frame = Frame()
        super().__init__(name, appearance, viewBox=self.frame)
        self.rows, self.legend = RowLayer(self.frame, appearance), Legend(appearance)
        self.hint = plain_label(muted=True, wrap=True)
        self.evaluation: Evaluation | None = None
        self.points: Points | None = None
        self._workspace: Workspace | None = None
        self._guides = _GuideLayer(self.frame, appearance, 5)
        self._outline = ToolOutline(self.frame, appearance, 20)
        self._ids = self._selection = np.empty(0, dtype=np.intp)
        self.set_legend(self.legend)
        self.setMinimumSize(180, 160)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setToolTip(tooltip(_TIP))
        self.frame.clicked.connect(self._click)
        self.frame.dragged.connect(self._drag)

    def points_of(self, evaluation: Evaluation) -> Points:
        """It sets the axes' titles too."""
        raise NotImplementedError

    def describe(self, held_out: HeldOut, entry: int) -> str:
        """Completes "Row 12: …"."""
        raise NotImplementedError

    def numbers(self) -> pd.DataFrame:
        if self.points is None:
            return pd.DataFrame()
        titles = [title or "place" for title in self.axis_titles]
        places = zip(titles, self.points.positions.T, strict=True)
        return named_columns(("row", self._ids + 1), *places)

    def share_selection(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.picked.connect(workspace.select)
        workspace.selection_changed.connect(self._follow_selection)

    def show_evaluation(self, evaluation: Evaluation, again: bool = False) -> None:
        held_out, old, self.evaluation = evaluation.held_out, self.evaluation, evaluation
        if again or old is None or old.held_out is not held_out:
            self.points = points = self.points_of(evaluation)
            rows, none = held_out.rows, np.zeros(len(held_out.rows), dtype=bool)
            self._ids = rows if held_out.plan.separate else evaluation.fit.project.ids[rows]
            self._selection = rows[:0]
            markers = Markers(self._ids, points.positions, points.colours, *[none] * 5)
            self.rows.show_rows(markers, self._selection)
            self._guides.guides = points.guides
            self._guides.update()
            self.frame.set_ranges(points.ranges)
            self._show_legend()
        self._follow_selection()

    def pick(self, ids: Ints) -> None:
        if self._is_separate:
            self._show_selection(np.unique(ids))
        else:
            self.picked.emit(ids)

    def pick_entries(self, entries: np.ndarray) -> None:
        self.pick(self._ids[entries])

    def sentence(self, entry: int) -> str:
        assert self.evaluation is not None
        held_out = self.evaluation.held_out
        row = f"{'Test row' if self._is_separate else 'Row'} {self._ids[entry] + 1:,}"
        return f"{row}: {self.describe(held_out, entry)}."

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if step is None or self.points is None:
            event.ignore()
            return
        ranked = pd.unique(self._ids[np.argsort(-self.points.worst, kind="stable")])
        now = np.flatnonzero(np.isin(ranked, self._selection))
        self.pick(ranked[np.clip(now + step, 0, len(ranked) - 1) if len(now) == 1 else [0]])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        if self.points is not None:
            self.frame.set_ranges(self.points.ranges)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            entry = self.rows.row_at(self._pixel(self.mapToScene(event.pos())))
            if entry is not None:
                QToolTip.showText(event.globalPos(), tooltip(self.sentence(entry)), self)
                return True
        return super().viewportEvent(event)

    @property
    def _is_separate(self) -> bool:
        return self.evaluation is not None and self.evaluation.held_out.plan.separate

    def _pixel(self, scene_position: Any) -> Floats:
        return as_array(self.frame.mapFromScene(scene_position))

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not event.double():
            ids = self.rows.ids_at(self._pixel(event.scenePos()))
            self.pick(np.setxor1d(self._selection, ids) if event.modifiers() & _ADDING else ids)

    def _drag(self, event: Any) -> None:
        ends = np.array([self._pixel(event.buttonDownScenePos()), self._pixel(event.scenePos())])
        (left, top), (right, bottom) = low, high = ends.min(axis=0), ends.max(axis=0)
        corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        self._outline.trace(None if event.isFinish() else corners)
        if event.isFinish():
            pixels = self.rows.pixels
            ids = self.rows.ids(((pixels >= low) & (pixels <= high)).all(axis=1))
            self.pick(np.union1d(self._selection, ids) if event.modifiers() & _ADDING else ids)

    def _follow_selection(self) -> None:
        if self._workspace is not None and self.isVisible():
            self._show_selection(
                self._selection if self._is_separate else self._workspace.selection
            )

    def _show_selection(self, selection: Ints) -> None:
        self._selection = selection
        self.rows.show_selection(selection)
        self.hint.setText(self._hint())

    def _hint(self) -> str:
        if self.evaluation is None:
            return ""
        held_out, entries = self.evaluation.held_out, np.isin(self._ids, self._selection)
        if entries.any() and len(self._selection) == 1:
            return self.sentence(int(entries.argmax()))
        if entries.any():
            return f"{counted(len(pd.unique(self._ids[entries])), 'held-out row')} selected."
        if self.evaluation.fit.project.final_test_is_open:
            return "These are the final test's rows, which the table does not show."
        if self._is_separate:
            return "These are the test file's rows; Predict lists them."
        repeats = "Each repeat gives a row a point. " * (len(held_out.rows) > held_out.row_count)
        return f"{repeats}Click a point or drag a box to select rows."

    def _show_legend(self) -> None:
        tones = {True: class_colour(1).name(), False: ""}
        named = [guide for guide in self._guides.guides if guide.name]
        self.legend.show_entries([(Sprite("line", fill=tones[g.fitted]), g.name) for g in named])
