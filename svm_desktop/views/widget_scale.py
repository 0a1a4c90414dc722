"""Makes every widget larger or smaller while the window is open.

Widgets take their sizes from their font as they are made, so a new one is right by itself. Those
that exist are rescaled here. A plot keeps its font and is magnified whole (`plots.Plot`).
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QGraphicsView,
    QHeaderView,
    QProxyStyle,
    QStyle,
    QStyleOption,
    QToolBar,
    QWidget,
)

_Metric = QStyle.PixelMetric
_SCALED_METRICS = {
    _Metric.PM_IndicatorWidth,
    _Metric.PM_IndicatorHeight,
    _Metric.PM_ExclusiveIndicatorWidth,
    _Metric.PM_ExclusiveIndicatorHeight,
    _Metric.PM_SliderThickness,
    _Metric.PM_SliderLength,
    _Metric.PM_SmallIconSize,
    _Metric.PM_ButtonIconSize,
}
_NO_LIMIT = 100_000


class _ScaledStyle(QProxyStyle):
    """Fusion, with check boxes, slider handles and icons that match the text."""

    def __init__(self, scale: float) -> None:
        super().__init__("Fusion")
        self._scale = scale

    def pixelMetric(
        self, metric: _Metric, option: QStyleOption | None = None, widget: QWidget | None = None
    ) -> int:
        pixels = super().pixelMetric(metric, option, widget)
        return round(pixels * self._scale) if metric in _SCALED_METRICS else pixels


@cache
def _system_points() -> float:
    return QApplication.font().pointSizeF()


def scaled_font(scale: float) -> QFont:
    """The system's font, so many times its size."""
    font = QApplication.font()
    font.setPointSizeF(_system_points() * scale)
    return font


def scale_widgets(scale: float) -> None:
    """`scale` is the size of text, as a multiple of the system's."""
    ratio = scale * _system_points() / QApplication.font().pointSizeF()
    if abs(ratio - 1) < 1e-3:
        return
    # All are measured before any changes, since a child inherits from its parent.
    changes = [change for widget in QApplication.allWidgets() for change in _changes(widget, ratio)]
    QApplication.setStyle("Fusion" if scale == 1 else _ScaledStyle(scale))
    QApplication.setFont(scaled_font(scale))
    for change in changes:
        change()


def scale_limits(widget: QWidget, ratio: float) -> None:
    for change in _limit_changes(widget, ratio):
        change()


def _changes(widget: QWidget, ratio: float) -> list[Callable[[], None]]:
    if isinstance(widget, QGraphicsView):
        return []
    changes = _limit_changes(widget, ratio)
    if widget.testAttribute(Qt.WidgetAttribute.WA_SetFont):
        font = widget.font()
        font.setPointSizeF(font.pointSizeF() * ratio)
        changes.append(partial(widget.setFont, font))
    if isinstance(widget, QAbstractButton | QToolBar):
        side = _scaled(widget, "icon", widget.iconSize().height(), ratio)
        size = widget.iconSize().scaled(_NO_LIMIT, side, Qt.AspectRatioMode.KeepAspectRatio)
        changes.append(partial(widget.setIconSize, QSize(size)))
    if isinstance(widget, QHeaderView):
        section = _scaled(widget, "section", widget.defaultSectionSize(), ratio)
        changes.append(partial(widget.setDefaultSectionSize, section))
        if widget.orientation() == Qt.Orientation.Horizontal:
            sizes = {at: widget.sectionSize(at) for at in range(widget.count())}
            changes += [
                partial(widget.resizeSection, at, round(own * ratio))
                for at, own in sizes.items()
                if own not in (0, widget.defaultSectionSize())
            ]
    return changes


def _limit_changes(widget: QWidget, ratio: float) -> list[Callable[[], None]]:
    if widget.isWindow() and widget.isVisible():  # Its layout sets its limits.
        return []
    return [
        partial(widget.setProperty, name, _scaled(widget, name, pixels, ratio))  # type: ignore[misc]
        for name in ("minimumWidth", "minimumHeight", "maximumWidth", "maximumHeight")
        if 0 < (pixels := widget.property(name)) < _NO_LIMIT
    ]


def _scaled(widget: QWidget, name: str, pixels: int, ratio: float) -> int:
    """The unrounded size is kept, so that going back gives the first size again."""
    key = f"unrounded {name}"
    exact = widget.property(key)
    exact = ratio * (exact if exact is not None and round(exact) == pixels else pixels)
    widget.setProperty(key, exact)
    return round(exact)
