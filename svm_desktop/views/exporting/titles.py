"""The titles of a figure that its author can replace, while the plot is being recorded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from svm_desktop.views.canvas.legend import ColourBar
from svm_desktop.views.plots import Plot

HEADING = "heading"
TITLE_FIELDS = {
    HEADING: ("Title", "Words above the figure."),
    "bottom": ("X axis", "The name of the horizontal axis."),
    "left": ("Y axis", "The name of the vertical axis."),
    "colours": ("Colour bar", "The name of the colour scale."),
}
Titles = Mapping[str, str]
"""Plain text, by the keys of TITLE_FIELDS."""


def own_titles(plot: QWidget) -> dict[str, str]:
    """Each title that this plot has a place for, as it reads in the window."""
    titles = {HEADING: ""}
    if isinstance(plot, Plot):
        for side, title in zip(("bottom", "left"), plot.axis_titles, strict=True):
            if title or plot.getAxis(side).isVisible():
                titles[side] = title
    for bar in _colour_bars(plot):
        if bar.scale_shown is not None:
            titles["colours"] = bar.scale_shown.title
    return titles


@contextmanager
def retitled(plot: QWidget, titles: Titles) -> Iterator[None]:
    with ExitStack() as restore:
        if isinstance(plot, Plot) and titles.keys() & {"bottom", "left"}:
            (across, up), axis = plot.axis_titles, plot.getAxis("left")
            restore.callback(plot.set_titles, across, up)
            plot.set_titles(titles.get("bottom", across), titles.get("left", up))
            if titles.get("left") and not up and (width := axis.fixedWidth) is not None:
                restore.callback(axis.setWidth, width)  # It had room for its labels alone.
                axis.setWidth(width + 1.5 * plot.fontMetrics().height())
        for bar in _colour_bars(plot) if "colours" in titles else ():
            if (scale := bar.scale_shown) is not None:
                restore.callback(bar.show_scale, scale)
                bar.show_scale(replace(scale, title=titles["colours"]))
        yield


def _colour_bars(plot: QWidget) -> list[ColourBar]:
    items = plot.scene().items() if isinstance(plot, Plot) else []
    return [item for item in items if isinstance(item, ColourBar)]
