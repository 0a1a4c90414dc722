"""The mouse tools. Each is a small state machine fed with pixel positions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.terms import CURVE
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted
from svm_desktop.project import edits
from svm_desktop.project.state import Project
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import Layer, as_polygon
from svm_desktop.workspace.trainer import Trainer

BRUSH_PIXELS = 22
ERASER_PIXELS = 12
_PIXELS_PER_BRUSHED_ROW = 9


class ToolOutline(Layer):
    """The box or lasso being drawn, or the reach of the brush."""

    corners: Floats | None = None
    circle: tuple[Floats, float] | None = None

    def trace(self, corners: Floats | None) -> None:
        self.corners = corners
        self.update()

    def draw(self, painter: QPainter) -> None:
        fill = QColor(self.theme.accent)
        fill.setAlphaF(0.1)
        painter.setPen(QPen(QColor(self.theme.accent), 1))
        painter.setBrush(fill)
        if self.corners is not None:
            painter.drawPolygon(as_polygon(self.corners))
        if self.circle is not None:
            painter.drawEllipse(QPointF(*self.circle[0]), self.circle[1], self.circle[1])


class MouseTool:
    """By itself, the tool that pans. `chosen_class` gives the class or the target of new rows.

    One that `skips_moves` needs only the pointer's latest place, and not its path.
    """

    edits_rows = skips_moves = False
    reach = 0.0
    cursor = Qt.CursorShape.OpenHandCursor

    def __init__(
        self, canvas: Canvas, outline: ToolOutline, chosen_class: Callable[[], object]
    ) -> None:
        self.canvas, self.workspace, self.outline = canvas, canvas.workspace, outline
        self.chosen_class = chosen_class
        self.start = self.last = np.zeros(2)
        self.adding = False
        self.gesture = object()

    def press(self, pixel: Floats, adding: bool) -> None:
        """`adding` is true while Shift or Ctrl is held."""
        self.start = self.last = pixel
        self.adding, self.gesture = adding, object()

    def drag(self, pixel: Floats) -> None:
        self.canvas.frame.pan(pixel - self.last)
        self.last = pixel

    def release(self) -> None:
        self.outline.trace(None)


class LassoTool(MouseTool):
    cursor = Qt.CursorShape.CrossCursor

    def press(self, pixel: Floats, adding: bool) -> None:
        super().press(pixel, adding)
        self.path = [pixel]

    def drag(self, pixel: Floats) -> None:
        self.path.append(pixel)
        self.outline.trace(self.corners())

    def corners(self) -> Floats:
        return np.array(self.path)

    def release(self) -> None:
        super().release()
        rows, before = self.canvas.rows, self.workspace.selection
        if len(self.path) > 1:
            ids = rows.ids(_inside(rows.pixels, self.corners()))
            self.workspace.select(np.union1d(before, ids) if self.adding else ids)
        else:
            ids = rows.ids_at(self.start)
            self.workspace.select(np.setxor1d(before, ids) if self.adding else ids)


class SelectTool(LassoTool):
    """Dragging from empty space draws a box; dragging a row moves it, with any selected with it."""

    skips_moves = True
    cursor = Qt.CursorShape.ArrowCursor

    def press(self, pixel: Floats, adding: bool) -> None:
        super().press(pixel, adding)
        rows, self.held = self.canvas.rows, None
        row = rows.row_at(pixel)
        if row is not None and rows.markers and not adding and not editing_blocker(self.canvas):
            grabbed, selection = rows.markers.ids[row], self.workspace.selection
            chosen = np.isin(rows.markers.ids, selection if grabbed in selection else grabbed)
            self.held = (rows.ids(chosen), rows.markers.positions[chosen])
            self.before = self.workspace.project

    def drag(self, pixel: Floats) -> None:
        if self.held is None:
            super().drag(pixel)
            return
        ids, positions = self.held
        if self.path:
            self.path = []
            self.workspace.select(ids)
        shift = (pixel - self.start) / self.canvas.frame.pixels_per_unit
        move = partial(_move_rows, self.canvas, ids, positions, shift, self.before)
        self.workspace.edit_table(
            f"Move {counted(len(ids), 'point')}", lambda _: move(), self.gesture
        )

    def corners(self) -> Floats:
        (x0, y0), (x1, y1) = self.start, self.path[-1]
        return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])

    def release(self) -> None:
        if self.path:
            super().release()


class AddTool(MouseTool):
    """The new row follows the pointer until the button is let go."""

    edits_rows = skips_moves = True
    cursor = Qt.CursorShape.CrossCursor

    def press(self, pixel: Floats, adding: bool) -> None:
        super().press(pixel, adding)
        self.before = self.workspace.project
        self.drag(pixel)

    def drag(self, pixel: Floats) -> None:
        add = partial(_add_at, self.canvas, pixel[None], self.chosen_class(), self.before)
        self.workspace.edit_table("Add a point", lambda _: add(), self.gesture)


class BrushTool(MouseTool):
    edits_rows = True
    reach = BRUSH_PIXELS
    cursor = Qt.CursorShape.CrossCursor

    def press(self, pixel: Floats, adding: bool) -> None:
        super().press(pixel, adding)
        self._spray(np.tile(pixel, (3, 1)))

    def drag(self, pixel: Floats) -> None:
        count = int(np.hypot(*(pixel - self.last)) / _PIXELS_PER_BRUSHED_ROW)
        if count:
            self._spray(np.linspace(self.last, pixel, count + 1)[1:])
            self.last = pixel

    def _spray(self, centres: Floats) -> None:
        random = np.random.default_rng(self.workspace.project.next_id)
        offsets = random.normal(0, self.reach / 2, centres.shape).clip(-self.reach, self.reach)
        change = partial(_add_at, self.canvas, centres + offsets, self.chosen_class())
        self.workspace.edit_table("Brush points", change, self.gesture)


class EraseTool(MouseTool):
    edits_rows = True
    reach = ERASER_PIXELS
    cursor = Qt.CursorShape.CrossCursor

    def press(self, pixel: Floats, adding: bool) -> None:
        super().press(pixel, adding)
        self.before = self.workspace.project
        self.drag(pixel)

    def drag(self, pixel: Floats) -> None:
        rows = self.canvas.rows
        stops = np.linspace(self.last, pixel, int(np.hypot(*(pixel - self.last)) / 6) + 2)
        self.last = pixel
        ids = rows.ids(np.unique(np.concatenate([rows.near(at, self.reach) for at in stops])))
        self.workspace.edit_table("Erase points", partial(edits.delete_rows, ids=ids), self.gesture)

    def release(self) -> None:
        super().release()
        erased = self.before.ids[self.workspace.project.positions(self.before.ids) < 0]
        if len(erased):
            self.canvas.rows_erased.emit(erased)


def _inside(points: Floats, corners: Floats) -> Bools:
    """A point is inside if a ray from it crosses the outline an odd number of times."""
    inside = ((points >= corners.min(axis=0)) & (points <= corners.max(axis=0))).all(axis=1)
    rows = np.flatnonzero(inside)
    rows = rows[np.argsort(points[rows, 1])]
    x, y = points[rows].T
    odd = np.zeros(len(rows), dtype=bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        level = slice(*np.searchsorted(y, sorted([y0, y1])))
        if y0 != y1:
            odd[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
    inside[rows] = odd
    return inside


def editing_blocker(canvas: Canvas) -> str:
    """Why rows cannot be placed on this canvas now, or nothing if they can."""
    if not isinstance(canvas.source, Trainer):
        return "Editing is off while the canvas shows another model than your own."
    project = canvas.source.target
    if not canvas.view.along_columns:
        views = "the feature plane" + " and around the curve" * project.has_numeric_target
        return f"Editing is off here: a position is a row only in {views}."
    if canvas.categories.shown:
        return "Editing is off here: points are placed only along numeric columns."
    if {*canvas.view.columns(project)} & project.computed:
        return "Editing is off here: an axis is computed from other columns."
    return ""


def _add_at(canvas: Canvas, pixels: Floats, label: object, project: Project) -> Project:
    """New rows lie in the plane: their other features have the values that the plane holds."""
    view, table, name = canvas.view, project.table, project.roles.label
    given = {*view.columns(project), *project.computed}
    if project.needs_label and (name is None or (label is None and view.kind != CURVE)):
        wanted = "target" if project.has_numeric_target else "class"
        raise InputError(f"Choose a {wanted} for the new points first.")
    labels = {} if name is None else {name: label}
    others = [name for name in project.roles.features if name not in given]
    held = view.held_row if view.held_row in table.index else None
    values = {
        name: _typical(project, name) if held is None else table.at[held, name] for name in others
    }
    if (weight := project.roles.weight) is not None:
        values[weight] = _typical(project, weight)
    placed = _axis_values(canvas, project, canvas.frame.to_positions(pixels))
    return edits.add_rows(project, len(pixels), {**values, **labels, **placed})


def _move_rows(
    canvas: Canvas, ids: Ints, start: Floats, shift: Floats, project: Project
) -> Project:
    """A column along which the rows have not moved keeps every digit, and its gaps."""
    values = _axis_values(canvas, project, start + shift)
    moved = zip(values.items(), shift, strict=False)
    return edits.set_cells(project, ids, {name: cells for (name, cells), by in moved if by})


def _axis_values(canvas: Canvas, project: Project, positions: Floats) -> dict[str, Any]:
    """Rounded to a tenth of a pixel or so, which keeps the table readable."""
    digits = np.ceil(np.log10(np.abs(canvas.frame.pixels_per_unit) * 3)).astype(int)
    axes = zip(canvas.view.columns(project), positions.T, digits, strict=True)
    return {
        name: values.round(min(decimals, 0) if _stays_whole(project, name) else decimals) + 0.0
        for name, values, decimals in axes
        if name is not None
    }


def _typical(project: Project, name: str) -> Any:
    present = project.table[name].dropna()
    if not len(present):
        return None
    if present.dtype.kind not in "iuf":
        return present.mode().iloc[0]
    return np.rint(present.median()) if _stays_whole(project, name) else present.median()


def _stays_whole(project: Project, name: str) -> bool:
    """Whether a numeric column is a measurement in whole numbers, such as a count or a rank."""
    if not project.is_imported:
        return False
    values = project.table[name].to_numpy(dtype=float)
    return not (np.floor(values) < values).any()
