"""Hides the seams between the cells of a heatmap.

A viewer smooths the edge of each cell by itself, so where two cells share a pixel, some of the
paper shows through. Here each cell reaches under those neighbours that are painted after it.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainterPath, QPolygonF

from svm_desktop.views.exporting.drawing import ClipGroup, DrawPath

_Corner = tuple[float, float]
_MOST_ELEMENTS = 6
_OVERLAP = 1.5  # A longer one would tint the neighbour's own edges.


def without_seams(group: ClipGroup) -> ClipGroup:
    """The same picture: whatever a cell gains is covered by an opaque neighbour."""
    if group.opacity < 1:
        return group
    commands, later = list(group.commands), dict[_Corner, list[QRectF]]()
    for at in reversed(range(len(commands))):
        if isinstance(command := commands[at], DrawPath) and (box := _opaque_box(command)):
            path = QPainterPath()
            path.setFillRule(Qt.FillRule.WindingFill)
            for corner in _corners(box):
                for reach in _reaches(box, later.setdefault(corner, [])):
                    path.addRect(reach)
                later[corner].append(box)
            if not path.isEmpty():
                commands[at] = replace(command, path=path.simplified())
    return replace(group, commands=commands)


def _reaches(box: QRectF, neighbours: list[QRectF]) -> list[QRectF]:
    """Just into the cells at one corner. Three of them surround it; fewer must share a side."""
    outline = QPolygonF(box).toList()
    grown = box.adjusted(-_OVERLAP, -_OVERLAP, _OVERLAP, _OVERLAP)
    reaches = [QPolygonF([*outline, each.center()]).boundingRect() & grown for each in neighbours]
    own = _corners(box)
    beside = [len(own & _corners(each)) == 2 for each in neighbours]
    surrounded = len(neighbours) == 3 and sum(beside) == 2
    return [reach for reach, shares in zip(reaches, beside, strict=True) if shares or surrounded]


def _opaque_box(shape: DrawPath) -> QRectF | None:
    """None unless it is an upright rectangle of one colour, with no outline."""
    path, plain = shape.path, shape.brush.style() == Qt.BrushStyle.SolidPattern
    if not (plain and shape.brush.isOpaque() and shape.pen.style() == Qt.PenStyle.NoPen):
        return None
    if path.elementCount() > _MOST_ELEMENTS:
        return None
    box = path.boundingRect()
    points = {(round(at.x(), 3), round(at.y(), 3)) for at in path.toFillPolygon().toList()}
    return box if len(points) == 4 and points == _corners(box) else None


def _corners(box: QRectF) -> set[_Corner]:
    xs, ys = (box.left(), box.right()), (box.top(), box.bottom())
    return {(round(x, 3), round(y, 3)) for x, y in product(xs, ys)}
